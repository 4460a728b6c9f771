//! Putting activities into logs, and taking them out. An activity exists while a log holds it.

use super::activity::{Activity, Tail};
use super::network::Network;
use crate::collections::{Place, Sorted};
use reco_base::error::Result;
use smallvec::SmallVec;

pub type Holders = SmallVec<[u32; 8]>;

impl Network {
    /// The order of logs. The number makes it total, even in damaged data.
    #[inline]
    pub(super) fn age_order(&self, number: u32) -> (i64, u64, u32) {
        (self.activities[number].time, self.activities[number].sequence, number)
    }

    fn place_by_age(&self, list: &Sorted<u32>, number: u32) -> Result<Place, Place> {
        let wanted = self.age_order(number);
        list.search(|other| self.age_order(other).cmp(&wanted))
    }

    /// The place among what the subject has authored.
    pub(super) fn place_by_triple(&self, subject: u32, wanted: (u32, u16, i64)) -> Result<Place, Place> {
        self.entities[subject].links().authored.search(|other| {
            let other = &self.activities[other];
            (other.object, other.verb, other.time).cmp(&wanted)
        })
    }

    /// Stores an activity that is new, in every list that it belongs in. Trims nothing.
    pub(super) fn insert(&mut self, activity: Activity) -> Holders {
        self.verbs.count_activities(activity.verb, 1);
        self.put_in(activity)
    }

    /// The same, but for the verb's count.
    fn put_in(&mut self, activity: Activity) -> Holders {
        let Activity { subject, object, verb, time, in_object_log, .. } = activity;
        let holders: Holders = activity.holders().collect();
        let place = self.place_by_triple(subject, (object, verb, time));
        self.counters.tail_bytes += activity.tail.bytes();
        self.counters.listed_bytes += 4 * (1 + holders.len());
        let number = self.activities.add(activity);
        self.entities.links_mut(subject).authored.insert_at(place, number);
        if !in_object_log {
            self.entities.links_mut(object).outlived.add(number);
        }
        for &holder in &holders {
            let place = self.place_by_age(&self.entities[holder].log, number);
            self.entities[holder].log.insert_at(place, number);
            self.entities.note_logged(holder, time);
        }
        if self.settings.max_age_millis > 0 {
            self.by_age.insert_at(self.place_by_age(&self.by_age, number), number);
        }
        holders
    }

    /// The reverse of `put_in`.
    fn take_out(&mut self, number: u32) -> Activity {
        let Activity { subject, object, verb, time, in_object_log, .. } = self.activities[number];
        for holder in self.activities[number].holders().collect::<Holders>() {
            self.unlog(holder, self.place_by_age(&self.entities[holder].log, number));
        }
        let place = self.place_by_triple(subject, (object, verb, time));
        self.entities.links_mut(subject).authored.remove_at(place);
        if !in_object_log {
            self.entities.links_mut(object).outlived.discard(number);
        }
        self.by_age.remove_at(self.place_by_age(&self.by_age, number));
        self.entities.note_loss(subject);
        self.entities.note_loss(object);
        self.counters.listed_bytes -= 4;
        self.counters.tail_bytes -= self.activities[number].tail.bytes();
        self.activities.take(number)
    }

    fn unlog(&mut self, holder: u32, place: Result<Place, Place>) -> Option<u32> {
        self.counters.listed_bytes -= 4;
        self.entities.note_loss(holder);
        self.entities[holder].log.remove_at(place)
    }

    /// Gives the activity's time.
    pub(super) fn delete(&mut self, number: u32) -> i64 {
        let activity = self.take_out(number);
        self.verbs.count_activities(activity.verb, -1);
        activity.time
    }

    pub(super) fn set_tail(&mut self, number: u32, tail: Tail) {
        self.counters.tail_bytes += tail.bytes();
        self.counters.tail_bytes -= std::mem::replace(&mut self.activities[number].tail, tail).bytes();
    }

    /// Drops the oldest of a log that is not empty. Gives its time if no other log held it.
    fn drop_oldest(&mut self, holder: u32) -> Option<i64> {
        let number = self.unlog(holder, Ok(Place::default()))?;
        let activity = &mut self.activities[number];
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
        let is_held = self.activities[number].holders().next().is_some();
        if is_held { None } else { Some(self.delete(number)) }
    }

    pub(super) fn trim(&mut self, holder: u32) {
        while self.entities[holder].log.len() > self.settings.keep {
            self.drop_oldest(holder);
        }
    }

    /// Removes the entity's log and every activity by or on it, counting those from `oldest` on.
    pub(super) fn erase_activities(&mut self, entity: u32, oldest: i64) -> usize {
        let (log, links) = (&self.entities[entity].log, self.entities[entity].links());
        let logged = log.iter().filter(|&number| self.activities[number].object == entity);
        let involved: Vec<_> = links.authored.iter().chain(links.outlived.iter()).chain(logged).collect();
        let mut removed = 0;
        for number in involved {
            // An activity on oneself is met twice.
            let is_still_there = self.activities.get(number).is_some();
            if is_still_there && self.delete(number) >= oldest {
                removed += 1;
            }
        }
        while !self.entities[entity].log.is_empty() {
            if let Some(time) = self.drop_oldest(entity)
                && time >= oldest
            {
                removed += 1;
            }
        }
        removed
    }

    /// Ends every write that can remove something. Until then, no number changes its meaning.
    pub(super) fn tidy(&mut self) {
        self.close_gaps();
        self.entities.release_unused(|entity| self.cache.discard(entity));
    }

    /// Moves the highest numbers into the gaps once a third of the numbers are free, so that memory
    /// returns wherever the survivors lie.
    fn close_gaps(&mut self) {
        const FEW: usize = if cfg!(test) { 2 } else { 256 };
        let is_sparse = |this: &Self| this.activities.span() as usize > this.activities.len() * 3 / 2 + FEW;
        while is_sparse(self) {
            let activity = self.take_out(self.activities.span() - 1);
            self.put_in(activity);
        }
    }
}
