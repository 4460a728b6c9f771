//! Finds activities in the entities' lists, puts them there and takes them out.
//!
//! Each function here makes one change, and keeps the counters and the other lists in step with it. None
//! decides what a log should hold: `removal::log_writer` does that.

use super::activity::{Activity, Extras, Holders, NumberedTriple, Recency};
use super::entity::LogEntry;
use super::store::Store;
use super::summary::{Epoch, LogSummary};
use crate::collections::{Place, Sorted};
use std::cmp::Ordering;

/// The bytes that an activity's number takes in a list.
const LISTED_BYTES: usize = size_of::<u32>();

impl Store {
    /// The key by which logs are sorted. The number breaks ties, which only damaged data can have.
    #[inline]
    pub fn log_order(&self, number: u32) -> (Recency, u32) {
        (self.activities[number].recency(), number)
    }

    /// Searches the holder's log: `Ok` with the activity's place, or `Err` with the place where it belongs.
    pub fn place_in_log(&self, holder: u32, number: u32) -> Result<Place, Place> {
        let wanted = self.log_order(number);
        self.entities[holder].log.search(|entry| self.log_order(entry.number()).cmp(&wanted))
    }

    /// The place in the holder's log that has `depth` newer activities after it, if the log is that long.
    pub fn place_at_depth(&self, holder: u32, depth: usize) -> Option<Place> {
        let log = &self.entities[holder].log;
        log.len().checked_sub(depth + 1).map(|index| log.place_at(index))
    }

    /// How many activities in the holder's log are from before this time.
    pub fn count_logged_before(&self, holder: u32, time: i64) -> usize {
        let log = &self.entities[holder].log;
        let order = |entry: LogEntry| {
            if self.activities[entry.number()].time < time { Ordering::Less } else { Ordering::Greater }
        };
        let (Ok(first) | Err(first)) = log.search(order);
        log.index_of(first)
    }

    /// Searches the subject's `authored` list for the activity of this triple and time.
    fn place_in_authored(&self, triple: NumberedTriple, time: i64) -> Result<Place, Place> {
        let wanted = (triple.object, triple.verb, time);
        self.entities[triple.subject].links().authored.search(|other| {
            let other = &self.activities[other];
            (other.object, other.verb, other.time).cmp(&wanted)
        })
    }

    /// The number of the activity that has this triple and this time. There is never more than one.
    #[inline]
    pub fn find_activity(&self, triple: NumberedTriple, time: i64) -> Option<u32> {
        let place = self.place_in_authored(triple, time).ok()?;
        Some(self.entities[triple.subject].links().authored.get(place))
    }

    /// The numbers of the triple's activities whose time is `from` or later, oldest first.
    pub fn activities_from(&self, triple: NumberedTriple, from: i64) -> impl Iterator<Item = u32> {
        let (Ok(place) | Err(place)) = self.place_in_authored(triple, from);
        let authored = self.entities[triple.subject].links().authored.iter_from(place);
        authored.take_while(move |&number| self.activities[number].triple() == triple)
    }

    /// The time of the triple's newest activity, if it has any.
    pub fn newest_time(&self, triple: NumberedTriple) -> Option<i64> {
        let (Ok(end) | Err(end)) = self.place_in_authored(triple, i64::MAX);
        let last = &self.activities[self.entities[triple.subject].links().authored.before(end)?];
        if last.triple() == triple { Some(last.time) } else { None }
    }

    /// Stores an activity, enters it in every list but the logs, and returns its number. The caller then
    /// calls `insert_into_log` for each of its holders, and keeps the count of its verb.
    pub fn add_activity(&mut self, activity: Activity) -> u32 {
        let Activity { subject, object, in_object_log, .. } = activity;
        let place = self.place_in_authored(activity.triple(), activity.time);
        self.counters.extras_bytes += activity.extras.bytes();
        self.counters.listed_bytes += LISTED_BYTES;
        let recency = activity.recency();
        let number = self.activities.add(activity);
        self.oldest.note_added(number, recency, self.tuning.block_bits);

        let longest_run = self.longest_run();
        self.entities.links_mut(subject).authored.insert_at(place, number, longest_run);
        if !in_object_log {
            self.entities.links_mut(object).outlived.add(number, longest_run);
        }
        self.entities[object].acted_on += u32::from(object != subject);
        number
    }

    /// Undoes `add_activity`, and returns the activity. No log may list it any longer.
    pub fn take_activity(&mut self, number: u32) -> Activity {
        let activity = &self.activities[number];
        let Activity { subject, object, is_private, in_object_log, .. } = *activity;
        if is_private {
            for holder in activity.holders() {
                self.entities[holder].private_held -= 1;
            }
        }
        let place = self.place_in_authored(activity.triple(), activity.time);
        self.entities.links_mut(subject).authored.remove_at(place);
        if !in_object_log {
            self.entities.links_mut(object).outlived.discard(number);
        }
        self.entities[object].acted_on -= u32::from(object != subject);
        self.entities.note_maybe_unused(subject);
        self.entities.note_maybe_unused(object);
        self.counters.listed_bytes -= LISTED_BYTES;
        self.counters.extras_bytes -= activity.extras.bytes();
        self.activities.vacate(number)
    }

    /// Lists a stored activity in the log of one of its holders.
    pub fn insert_into_log(&mut self, holder: u32, number: u32) {
        let (Ok(place) | Err(place)) = self.place_in_log(holder, number);
        let activity = &self.activities[number];
        let backdated = self.backdated_post_at(holder, place, activity.sequence).unwrap_or(0);
        let is_own = activity.subject == holder;

        let longest_run = self.longest_run();
        let entity = &mut self.entities[holder];
        entity.log.insert(place, LogEntry::new(number, is_own), longest_run);
        entity.last_backdated = entity.last_backdated.max(backdated);
        entity.private_held += u32::from(activity.is_private);
        if is_own {
            self.entities.links_mut(holder).own_in_log += 1;
        }
        self.entities.summary_mut(holder).include(activity, self.config.verbs[activity.verb].head_start);
        self.counters.listed_bytes += LISTED_BYTES;
    }

    /// Tells whether the post `sequence`, put at this place in the log, would be out of posting order with a
    /// neighbour. If so, returns the sequence number of the backdated post, which is the higher of the two.
    ///
    /// A new post is always the higher. Loading enters activities in any order, so there the backdated post
    /// can be the older neighbour.
    fn backdated_post_at(&self, holder: u32, place: Place, sequence: u64) -> Option<u64> {
        let log = &self.entities[holder].log;
        let sequence_of = |entry: LogEntry| self.activities[entry.number()].sequence;
        if let Some(older) = log.before(place).map(sequence_of)
            && older > sequence
        {
            return Some(older);
        }
        let newer = log.iter_from(place).next().map(sequence_of)?;
        if newer < sequence { Some(sequence) } else { None }
    }

    /// Takes the entry at this place out of the holder's log, and returns the activity's number. The
    /// activity still names the holder, until `remove_holder` or `take_activity` is called.
    pub fn remove_from_log(&mut self, holder: u32, place: Place) -> u32 {
        let entry = self.entities[holder].log.remove(place);
        if entry.is_own() {
            self.entities.links_mut(holder).own_in_log -= 1;
        }
        self.counters.listed_bytes -= LISTED_BYTES;
        self.entities.note_maybe_unused(holder);
        entry.number()
    }

    /// Strikes an entity from the holders of an activity that its log has stopped listing.
    pub fn remove_holder(&mut self, holder: u32, number: u32) {
        let longest_run = self.longest_run();
        let activity = &mut self.activities[number];
        self.entities[holder].private_held -= u32::from(activity.is_private);
        if holder == activity.subject {
            activity.in_subject_log = false;
        } else if holder == activity.object {
            activity.in_object_log = false;
            self.entities.links_mut(holder).outlived.add(number, longest_run);
        } else {
            let others: Holders = activity.extras.other_holders().filter(|&other| other != holder).collect();
            let extras = Extras::new(&others, activity.extras.data());
            self.set_extras(number, extras);
        }
    }

    /// Takes the holder's whole log out, for the caller to cut down and give back with `put_log_back`.
    pub fn take_log(&mut self, holder: u32) -> Sorted<LogEntry> {
        let log = std::mem::take(&mut self.entities[holder].log);
        self.counters.listed_bytes -= LISTED_BYTES * log.len();
        log
    }

    /// Gives an entity back its log, which the caller took with `take_log` to drop the removed activities from it. The
    /// log gets a new [`LogSummary`], which records that it holds nothing that was removed before `settled_at`.
    pub fn put_log_back(&mut self, holder: u32, log: Sorted<LogEntry>, settled_at: Epoch) {
        *self.entities.summary_mut(holder) = self.summarise(holder, &log, settled_at);
        self.counters.listed_bytes += LISTED_BYTES * log.len();
        let entity = &mut self.entities[holder];
        if let Some(links) = &mut entity.links {
            links.own_in_log = log.iter().filter(|entry| entry.is_own()).count() as u32;
        }
        entity.log = log;
    }

    /// Works out the bounds of the holder's log under the present weights.
    fn summarise(&self, holder: u32, log: &Sorted<LogEntry>, settled_at: Epoch) -> LogSummary {
        let mut summary = LogSummary::of_empty_log(settled_at);
        if log.len() > self.tuning.longest_log_read_for_summary.into()
            && let Some(newest) = log.last()
        {
            // The log is too long to read. No activity in it can beat the newest, if the newest is taken to
            // have the heaviest verb of the network.
            summary.include(&self.activities[newest.number()], self.config.weights.greatest_of_verbs);
            summary.last_post = self.entities.summary(holder).last_post;
            return summary;
        }
        for entry in log.iter() {
            let activity = &self.activities[entry.number()];
            summary.include(activity, self.config.verbs[activity.verb].head_start);
        }
        summary
    }

    pub fn make_private(&mut self, number: u32) {
        let activity = &mut self.activities[number];
        if !activity.is_private {
            activity.is_private = true;
            for holder in activity.holders() {
                self.entities[holder].private_held += 1;
            }
        }
    }

    /// Replaces the activity's data, or removes it if `data` is `None`.
    pub fn set_activity_data(&mut self, number: u32, data: Option<&[u8]>) {
        let others: Holders = self.activities[number].extras.other_holders().collect();
        self.set_extras(number, Extras::new(&others, data));
    }

    fn set_extras(&mut self, number: u32, extras: Extras) {
        self.counters.extras_bytes += extras.bytes();
        let former = std::mem::replace(&mut self.activities[number].extras, extras);
        self.counters.extras_bytes -= former.bytes();
    }
}
