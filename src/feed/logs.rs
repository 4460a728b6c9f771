//! Posting to logs and removing from them. An activity exists while a log holds it.

use super::activity::{Activity, Tail};
use super::entities::LONGEST_CHAIN;
use super::{MOST_NUMBERED, Network};
use crate::collections::{Place, Sorted};
use crate::error::{Result, fail, quoted};
use crate::time::MOST_MILLIS_AHEAD;
use smallvec::SmallVec;

pub type Holders = SmallVec<[u32; 8]>;

#[derive(Clone, Copy)]
pub struct Triple<'a> {
    pub subject: &'a [u8],
    pub verb: &'a str,
    pub object: &'a [u8],
}

pub struct Post<'a> {
    pub triple: Triple<'a>,
    pub at: Option<i64>,
    pub to: Vec<&'a [u8]>,
    pub is_private: bool,
    pub data: Option<&'a [u8]>,
}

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

    /// The activities of one triple, oldest first, from a time on.
    fn of_triple(&self, subject: u32, verb: u16, object: u32, from: i64) -> impl Iterator<Item = u32> {
        let (Ok(place) | Err(place)) = self.place_by_triple(subject, (object, verb, from));
        let is_same = move |&number: &u32| {
            (self.activities[number].object, self.activities[number].verb) == (object, verb)
        };
        self.entities[subject].links().authored.iter_from(place).take_while(is_same)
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
        self.tally.tail_bytes += activity.tail.bytes();
        self.tally.listed_bytes += 4 * (1 + holders.len());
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
        self.tally.listed_bytes -= 4;
        self.tally.tail_bytes -= self.activities[number].tail.bytes();
        self.activities.take(number)
    }

    fn unlog(&mut self, holder: u32, place: Result<Place, Place>) -> Option<u32> {
        self.tally.listed_bytes -= 4;
        self.entities.note_loss(holder);
        self.entities[holder].log.remove_at(place)
    }

    /// Gives the activity's time.
    fn delete(&mut self, number: u32) -> i64 {
        let activity = self.take_out(number);
        self.verbs.count_activities(activity.verb, -1);
        activity.time
    }

    fn set_tail(&mut self, number: u32, tail: Tail) {
        self.tally.tail_bytes += tail.bytes();
        self.tally.tail_bytes -= std::mem::replace(&mut self.activities[number].tail, tail).bytes();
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
        (!is_held).then(|| self.delete(number))
    }

    pub(super) fn trim(&mut self, holder: u32) {
        while self.entities[holder].log.len() > self.settings.keep {
            self.drop_oldest(holder);
        }
    }

    /// A burst of one triple runs ahead of the clock. It goes on from its newest time, also once the
    /// trim has freed its earliest, where a post would be trimmed at once.
    fn free_time(&self, subject: u32, verb: u16, object: u32, now: i64) -> i64 {
        let (log, authored) = (&self.entities[subject].log, &self.entities[subject].links().authored);
        let (Ok(end) | Err(end)) = self.place_by_triple(subject, (object, verb, i64::MAX));
        let newest = authored.before(end).map(|number| &self.activities[number]);
        let is_in_burst = || {
            self.place_by_triple(subject, (object, verb, now)).is_ok()
                || log.len() >= self.settings.keep && self.activities[log.get(Place::default())].time > now
        };
        match newest {
            Some(newest)
                if (newest.object, newest.verb) == (object, verb) && newest.time >= now && is_in_burst() =>
            {
                newest.time + 1
            }
            _ => now,
        }
    }

    /// Gives the activity's time.
    pub fn post(&mut self, post: &Post, now: i64) -> Result<i64> {
        let Triple { subject, verb, object } = post.triple;
        self.entities.require_room(2 + post.to.len())?;
        if self.activities.len() == MOST_NUMBERED {
            fail!("the network is full; lower KEEP, or set MAXAGE");
        }
        let known = self.entities.find(object);
        let mut others: Holders = known.into_iter().flat_map(|object| self.entities.chain(object)).collect();
        if others.len() > LONGEST_CHAIN {
            fail!("the object {} has a chain of more than {LONGEST_CHAIN} owners", quoted(object));
        }
        let verb = self.verbs.intern(verb)?;
        let object = known.unwrap_or_else(|| self.entities.intern(object));
        let subject = self.entities.intern(subject);
        self.cache.discard(subject);

        let time = post.at.unwrap_or_else(|| self.free_time(subject, verb, object, now));
        if time > now + MOST_MILLIS_AHEAD && post.at.is_none() {
            fail!("this activity was posted more than 1,000 times a second, and its times are 60 s ahead");
        }
        if let Ok(place) = self.place_by_triple(subject, (object, verb, time)) {
            let same = self.entities[subject].links().authored.get(place);
            let others: Holders = self.activities[same].tail.other_holders().collect();
            self.set_tail(same, Tail::new(&others, post.data));
            return Ok(time);
        }

        others.extend(post.to.iter().map(|owner| self.entities.intern(owner)));
        others.retain(|other| *other != subject && *other != object);
        others.sort_unstable();
        others.dedup();
        self.last_post += 1;
        let holders = self.insert(Activity {
            time,
            sequence: self.last_post,
            subject,
            object,
            verb,
            is_private: post.is_private,
            in_subject_log: true,
            in_object_log: object != subject,
            tail: Tail::new(&others, post.data),
        });
        holders.into_iter().for_each(|holder| self.trim(holder));
        self.tidy();
        Ok(time)
    }

    /// Removes the triple's activity of that time, or all of them. If there were any, gives how
    /// many were still within `MAXAGE`.
    pub fn retract(&mut self, triple: Triple, at: Option<i64>, now: i64) -> Option<usize> {
        let (subject, object) = (self.entities.find(triple.subject)?, self.entities.find(triple.object)?);
        let matching = self.of_triple(subject, self.verbs.find(triple.verb)?, object, at.unwrap_or(0));
        let matching: Vec<_> =
            matching.take_while(|&number| at.is_none_or(|at| at == self.activities[number].time)).collect();
        matching.first()?;
        let oldest = self.settings.oldest(now);
        let removed = matching.into_iter().filter(|&number| self.delete(number) >= oldest).count();
        self.cache.discard(subject);
        self.tidy();
        Some(removed)
    }

    /// Removes the entity's log and every activity by or on it, counting those from `oldest` on.
    pub(super) fn erase_activities(&mut self, entity: u32, oldest: i64) -> usize {
        let (log, links) = (&self.entities[entity].log, self.entities[entity].links());
        let logged = log.iter().filter(|&number| self.activities[number].object == entity);
        let involved: Vec<_> = links.authored.iter().chain(links.outlived.iter()).chain(logged).collect();
        let mut removed = 0;
        for number in involved {
            // An activity on oneself is met twice.
            removed += usize::from(self.activities.get(number).is_some() && self.delete(number) >= oldest);
        }
        while !self.entities[entity].log.is_empty() {
            removed += usize::from(self.drop_oldest(entity).is_some_and(|time| time >= oldest));
        }
        removed
    }

    /// How many activities are past `MAXAGE`, counting no further than `most`.
    pub fn count_expired(&self, now: i64, most: usize) -> usize {
        let oldest = self.settings.oldest(now);
        self.by_age.iter().take(most).take_while(|&number| self.activities[number].time < oldest).count()
    }

    /// Removes the oldest activities. Replicas are told the number, so their clocks do not matter.
    pub fn expire(&mut self, count: usize) {
        for number in self.by_age.iter().take(count).collect::<Vec<_>>() {
            self.delete(number);
        }
        self.tidy();
    }

    /// Moves the highest numbers into the gaps once a third of the slots are free, so that memory
    /// returns wherever the survivors lie.
    pub(super) fn close_gaps(&mut self) {
        const FEW: usize = if cfg!(test) { 2 } else { 256 };
        let is_sparse = |this: &Self| this.activities.span() as usize > this.activities.len() * 3 / 2 + FEW;
        while is_sparse(self) {
            let activity = self.take_out(self.activities.span() - 1);
            self.put_in(activity);
        }
    }
}
