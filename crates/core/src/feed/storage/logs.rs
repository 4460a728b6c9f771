//! Finds activities in the entities' lists, puts them there and takes them out.
//!
//! Each function here makes one change, and keeps the counters and the other lists in step with it. None
//! decides what a log should hold: `removal::log_writer` does that.

use super::activity::{Activity, Extras, Holders, NumberedTriple, Recency};
use super::config::Config;
use super::entity::LogEntry;
use super::remote::is_activity;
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

    /// The activity's place in the holder's log, if it is there.
    pub fn find_in_log(&self, holder: u32, number: u32) -> Option<Place> {
        let log = &self.entities[holder].log;
        log.find(|entry| entry.number() == number, || self.place_in_log(holder, number))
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

    /// The key by which `authored` lists are sorted, and the activities that mention a remote entity.
    #[inline]
    pub fn authored_order(&self, number: u32) -> (u32, u32, u16, i64) {
        let activity = &self.activities[number];
        (activity.subject, activity.object, activity.verb, activity.time)
    }

    /// The list in which the entity's own activities are found: its `authored` list or, if it is remote, its mentions.
    #[inline]
    fn authored(&self, entity: u32) -> &Sorted<u32> {
        self.entities
            .remote(entity)
            .map_or(&self.entities[entity].links().authored, |remote| &remote.mentions)
    }

    #[inline]
    fn authored_mut(&mut self, entity: u32) -> &mut Sorted<u32> {
        if self.entities.remote(entity).is_none() {
            return &mut self.entities.links_mut(entity).authored;
        }
        &mut self.entities.remote_mut(entity).expect("it is remote").mentions
    }

    /// The numbers of the activities whose subject is this entity.
    pub fn authored_by(&self, subject: u32) -> impl Iterator<Item = u32> {
        let is_remote = self.entities.remote(subject).is_some();
        let listed = self.authored(subject).iter().take_while(|&mention| is_activity(mention));
        listed.filter(move |&number| !is_remote || self.activities[number].subject == subject)
    }

    /// Searches the list that `authored` gives for this entity, for the activity of this triple and time.
    #[inline]
    fn place_in_list_of(&self, entity: u32, triple: NumberedTriple, time: i64) -> Result<Place, Place> {
        let wanted = (triple.subject, triple.object, triple.verb, time);
        let order = |other| {
            if is_activity(other) { self.authored_order(other).cmp(&wanted) } else { Ordering::Greater }
        };
        self.authored(entity).search(order)
    }

    /// Searches the subject's list for the activity of this triple and time.
    fn place_in_authored(&self, triple: NumberedTriple, time: i64) -> Result<Place, Place> {
        self.place_in_list_of(triple.subject, triple, time)
    }

    /// The number of the activity that has this triple and this time. There is never more than one.
    #[inline]
    pub fn find_activity(&self, triple: NumberedTriple, time: i64) -> Option<u32> {
        let place = self.place_in_authored(triple, time).ok()?;
        Some(self.authored(triple.subject).get(place))
    }

    /// The numbers of the triple's activities whose time is `from` or later, oldest first.
    pub fn activities_from(&self, triple: NumberedTriple, from: i64) -> impl Iterator<Item = u32> {
        let (Ok(place) | Err(place)) = self.place_in_authored(triple, from);
        let authored = self.authored(triple.subject).iter_from(place);
        authored.take_while(move |&number| is_activity(number) && self.activities[number].triple() == triple)
    }

    /// The time of the triple's newest activity, if it has any.
    pub fn newest_time(&self, triple: NumberedTriple) -> Option<i64> {
        let (Ok(end) | Err(end)) = self.place_in_authored(triple, i64::MAX);
        let last = &self.activities[self.authored(triple.subject).before(end)?];
        if last.triple() == triple { Some(last.time) } else { None }
    }

    /// Stores an activity, enters it in every list but the logs, and returns its number. The caller then
    /// calls `insert_into_log` for each of its holders, and keeps the count of its verb.
    pub fn add_activity(&mut self, activity: Activity) -> u32 {
        let number = self.keep_activity(activity);
        assert!(self.list_as_authored(number), "no other activity has the same triple and time");
        self.list_under_object(number);
        number
    }

    /// Stores an activity without entering it in any list, and returns its number.
    pub fn keep_activity(&mut self, activity: Activity) -> u32 {
        self.counters.extras_bytes += activity.extras.bytes();
        self.counters.listed_bytes += LISTED_BYTES;
        let recency = activity.recency();
        let number = self.activities.add(activity);
        self.oldest.note_added(number, recency, self.tuning.block_bits);
        number
    }

    /// Undoes `keep_activity`, and returns the activity.
    pub fn give_up_activity(&mut self, number: u32) -> Activity {
        let activity = self.activities.vacate(number);
        self.counters.listed_bytes -= LISTED_BYTES;
        self.counters.extras_bytes -= activity.extras.bytes();
        activity
    }

    /// Enters a stored activity in its subject's `authored` list, and returns true. If another activity there has the
    /// same triple and time, it returns false instead.
    pub fn list_as_authored(&mut self, number: u32) -> bool {
        let (activity, longest_run) = (&self.activities[number], self.longest_run());
        let Err(place) = self.place_in_authored(activity.triple(), activity.time) else { return false };
        self.authored_mut(activity.subject).insert(place, number, longest_run);
        true
    }

    /// Notes a stored activity with its object, apart from the object's log.
    pub fn list_under_object(&mut self, number: u32) {
        let (activity, longest_run) = (&self.activities[number], self.longest_run());
        let Activity { subject, object, in_object_log, .. } = *activity;
        if self.entities.remote(object).is_some() {
            // If the object is also the subject, it has this mention already.
            if let Err(place) = self.place_in_list_of(object, activity.triple(), activity.time) {
                self.authored_mut(object).insert(place, number, longest_run);
            }
            return;
        }
        if !in_object_log {
            self.entities.links_mut(object).outlived.add(number, longest_run);
        }
        self.entities[object].acted_on += u32::from(object != subject);
    }

    /// Undoes `list_under_object`. The activity must have left its subject's list.
    fn unlist_under_object(&mut self, number: u32) {
        let activity = &self.activities[number];
        let Activity { subject, object, in_object_log, .. } = *activity;
        if self.entities.remote(object).is_some() {
            let found = self.place_in_list_of(object, activity.triple(), activity.time);
            self.authored_mut(object).remove_at(found);
            return;
        }
        if !in_object_log {
            self.entities.links_mut(object).outlived.discard(number);
        }
        self.entities[object].acted_on -= u32::from(object != subject);
    }

    pub fn reserve_authored(&mut self, subject: u32, more: usize) {
        let longest_run = self.longest_run();
        self.authored_mut(subject).reserve(more, longest_run);
    }

    pub fn reserve_log(&mut self, holder: u32, more: usize) {
        let longest_run = self.longest_run();
        self.entities[holder].log.reserve(more, longest_run);
    }

    /// Undoes `add_activity`, and returns the activity. No log may list it any longer.
    pub fn take_activity(&mut self, number: u32) -> Activity {
        let activity = &self.activities[number];
        let Activity { subject, object, is_private, .. } = *activity;
        if is_private {
            for holder in activity.holders() {
                self.entities[holder].private_held -= 1;
            }
        }
        let search = || self.place_in_authored(activity.triple(), activity.time);
        let place = self.authored(subject).find(|other| other == number, search);
        self.authored_mut(subject).remove(place.expect("its subject lists it"));
        self.unlist_under_object(number);
        self.entities.note_maybe_unused(subject);
        self.entities.note_maybe_unused(object);
        self.give_up_activity(number)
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
        let mut summary = LogSummary::of_empty_log(settled_at, self.config.weights_version);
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

    /// The summary of the holder's log, with bounds that hold under the present weights.
    #[inline]
    pub fn weighed_summary(&self, holder: u32) -> LogSummary {
        let summary = self.entities.summary(holder);
        if summary.weights_version == self.config.weights_version {
            summary
        } else {
            self.weigh_newest(holder)
        }
    }

    /// Gives the holder's log bounds under the present weights, and returns its summary. It reads the log only as far
    /// back as an activity could still raise the peak. All the rest are taken to have the network's heaviest verb.
    #[cold]
    fn weigh_newest(&self, holder: u32) -> LogSummary {
        const AHEAD: usize = 16;
        let (Config { verbs, weights, weights_version, .. }, log) =
            (&self.config, &self.entities[holder].log);
        let LogSummary { last_post, settled_at, .. } = self.entities.summary(holder);
        let mut summary = LogSummary::of_empty_log(settled_at, *weights_version);
        let newest_first = || log.iter().rev().map(LogEntry::number);
        let mut coming = newest_first();
        self.activities.prefetch_all(coming.by_ref().take(AHEAD));
        for (depth, number) in newest_first().enumerate() {
            self.activities.prefetch_all(coming.next().into_iter());
            let activity = &self.activities[number];
            let is_too_deep = depth == usize::from(self.tuning.longest_log_read_for_summary);
            if is_too_deep || activity.time + weights.greatest_of_verbs <= summary.peak {
                summary.include(activity, weights.greatest_of_verbs);
                break;
            }
            summary.include(activity, verbs[activity.verb].head_start);
        }
        summary.last_post = last_post;
        self.entities.set_summary(holder, summary);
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
