//! Putting activities into logs, and taking them out. An activity exists while a log holds it.
//!
//! A log is its newest `KEEP` activities and, before those, what `RESERVE` keeps of its entity's own.
//! Trims count places, so a log is settled before it changes.

use super::activity::{Activity, Age, Tail};
use super::entity::Logged;
use super::network::Network;
use crate::collections::Place;
use reco_base::error::Result;
use smallvec::SmallVec;

pub type Holders = SmallVec<[u32; 8]>;

impl Network {
    /// The order of logs. The number makes it total, even in damaged data.
    #[inline]
    fn age_order(&self, number: u32) -> (Age, u32) {
        (self.activities[number].age(), number)
    }

    pub(super) fn place_in_log(&self, holder: u32, number: u32) -> Result<Place, Place> {
        let wanted = self.age_order(number);
        self.entities[holder].log.search(|other| self.age_order(other.number()).cmp(&wanted))
    }

    /// The place among what the subject has authored.
    pub(super) fn place_by_triple(&self, subject: u32, wanted: (u32, u16, i64)) -> Result<Place, Place> {
        self.entities[subject].links().authored.search(|other| {
            let other = &self.activities[other];
            (other.object, other.verb, other.time).cmp(&wanted)
        })
    }

    /// The activities of one triple, oldest first, from a time on.
    pub(super) fn of_triple(
        &self,
        subject: u32,
        (object, verb, from): (u32, u16, i64),
    ) -> impl Iterator<Item = u32> {
        let (Ok(place) | Err(place)) = self.place_by_triple(subject, (object, verb, from));
        let is_same = move |&number: &u32| {
            (self.activities[number].object, self.activities[number].verb) == (object, verb)
        };
        self.entities[subject].links().authored.iter_from(place).take_while(is_same)
    }

    /// Stores an activity that is new, in every list that it belongs in. Trims nothing.
    pub(super) fn insert(&mut self, activity: Activity) -> u32 {
        self.verbs.count_activities(activity.verb, 1);
        self.put_in(activity)
    }

    /// The same, but for the verb's count.
    pub(super) fn put_in(&mut self, activity: Activity) -> u32 {
        let Activity { subject, object, verb, time, is_private, in_object_log, .. } = activity;
        let holders: Holders = activity.holders().collect();
        let place = self.place_by_triple(subject, (object, verb, time));
        self.counters.tail_bytes += activity.tail.bytes();
        self.counters.listed_bytes += 4;
        let age = activity.age();
        let number = self.activities.add(activity);
        self.ages.note(number, age);
        self.entities.links_mut(subject).authored.insert_at(place, number);
        if !in_object_log {
            self.entities.links_mut(object).outlived.add(number);
        }
        self.entities[object].acted_on += u32::from(object != subject);
        for holder in holders {
            self.entities[holder].private_held += u32::from(is_private);
            self.log(holder, number);
        }
        number
    }

    fn log(&mut self, holder: u32, number: u32) {
        self.settle(holder);
        let (Ok(place) | Err(place)) = self.place_in_log(holder, number);
        let activity = &self.activities[number];
        let backdated = self.backdated_around(holder, place, activity.sequence).unwrap_or(0);

        let entity = &mut self.entities[holder];
        entity.log.insert(place, Logged::new(number, activity.subject == holder));
        entity.last_backdated = entity.last_backdated.max(backdated);
        if activity.subject == holder {
            self.entities.links_mut(holder).own_logged += 1;
        }
        self.entities.summary_mut(holder).include(activity, self.verbs[activity.verb].head_start);
        self.counters.listed_bytes += 4;
    }

    /// The later post of two that would lie out of their order, if this one entered the log here. Loading
    /// enters posts in any order, so that can be its older neighbour.
    fn backdated_around(&self, holder: u32, place: Place, sequence: u64) -> Option<u64> {
        let log = &self.entities[holder].log;
        let sequence_of = |entry: Logged| self.activities[entry.number()].sequence;
        if let Some(older) = log.before(place).map(sequence_of)
            && older > sequence
        {
            return Some(older);
        }
        let newer = log.iter_from(place).next().map(sequence_of)?;
        if newer < sequence { Some(sequence) } else { None }
    }

    /// The reverse of `put_in`.
    pub(super) fn take_out(&mut self, number: u32) -> Activity {
        let Activity { subject, object, verb, time, is_private, in_object_log, .. } = self.activities[number];
        for holder in self.activities[number].holders().collect::<Holders>() {
            self.entities[holder].private_held -= u32::from(is_private);
            if !self.backlog.trims.is_empty() {
                self.settle(holder);
            }
            if let Ok(place) = self.place_in_log(holder, number) {
                self.unlog(holder, place);
            }
        }
        let place = self.place_by_triple(subject, (object, verb, time));
        self.entities.links_mut(subject).authored.remove_at(place);
        if !in_object_log {
            self.entities.links_mut(object).outlived.discard(number);
        }
        self.entities[object].acted_on -= u32::from(object != subject);
        self.entities.note_loss(subject);
        self.entities.note_loss(object);
        self.counters.listed_bytes -= 4;
        self.counters.tail_bytes -= self.activities[number].tail.bytes();
        self.activities.vacate(number)
    }

    fn unlog(&mut self, holder: u32, place: Place) -> u32 {
        let entry = self.entities[holder].log.remove(place);
        if entry.is_own() {
            self.entities.links_mut(holder).own_logged -= 1;
        }
        self.counters.listed_bytes -= 4;
        self.entities.note_loss(holder);
        entry.number()
    }

    pub(super) fn delete(&mut self, number: u32) {
        let activity = self.take_out(number);
        self.verbs.count_activities(activity.verb, -1);
    }

    pub(super) fn make_private(&mut self, number: u32) {
        let activity = &mut self.activities[number];
        if !activity.is_private {
            activity.is_private = true;
            for holder in activity.holders() {
                self.entities[holder].private_held += 1;
            }
        }
    }

    pub(super) fn set_tail(&mut self, number: u32, tail: Tail) {
        self.counters.tail_bytes += tail.bytes();
        self.counters.tail_bytes -= std::mem::replace(&mut self.activities[number].tail, tail).bytes();
    }

    /// Takes an activity from one log.
    pub(super) fn drop_from(&mut self, holder: u32, place: Place) {
        let number = self.unlog(holder, place);
        self.let_go(holder, number);
    }

    /// For an activity that has left this log. It goes if no other holds it.
    pub(super) fn let_go(&mut self, holder: u32, number: u32) {
        let activity = &mut self.activities[number];
        self.entities[holder].private_held -= u32::from(activity.is_private);
        if holder == activity.subject {
            activity.in_subject_log = false;
        } else if holder == activity.object {
            activity.in_object_log = false;
            self.entities.links_mut(holder).outlived.add(number);
        } else {
            let others: Holders = activity.tail.other_holders().filter(|&other| other != holder).collect();
            let tail = Tail::new(&others, activity.tail.data());
            self.set_tail(number, tail);
        }
        if self.activities[number].holders().next().is_none() {
            self.delete(number);
        }
    }

    /// The place of the newest activity that is not among the log's newest `count`.
    pub(super) fn place_beyond(&self, holder: u32, count: usize) -> Option<Place> {
        let log = &self.entities[holder].log;
        log.len().checked_sub(count + 1).map(|index| log.place_at(index))
    }

    /// Makes room for an activity that has just entered the log.
    pub(super) fn trim(&mut self, holder: u32, posted: u32) {
        let keep = self.settings.keep;
        self.settle_if_longer(holder, keep);
        let Some(mut leaving) = self.place_beyond(holder, keep) else { return };
        if self.age_order(posted) < self.age_order(self.entities[holder].log.get(leaving).number()) {
            leaving = self.place_in_log(holder, posted).expect("it is in the log");
        }
        if !self.entities[holder].log.get(leaving).is_own() {
            self.drop_from(holder, leaving);
        }
        let entity = &self.entities[holder];
        if entity.log.len() > keep && entity.links().own_logged as usize > self.settings.reserve() {
            self.drop_from(holder, Place::default());
        }
    }
}
