//! Posting activities, retracting them, and removing those past `MAXAGE`.

use super::activity::{Activity, Tail};
use super::limits::{LONGEST_CHAIN, MOST_NUMBERED};
use super::logs::Holders;
use super::network::Network;
use crate::collections::Place;
use reco_base::error::{Result, fail, quoted};
use reco_base::time::MOST_MILLIS_AHEAD;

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
    /// The activities of one triple, oldest first, from a time on.
    fn of_triple(&self, subject: u32, verb: u16, object: u32, from: i64) -> impl Iterator<Item = u32> {
        let (Ok(place) | Err(place)) = self.place_by_triple(subject, (object, verb, from));
        let is_same = move |&number: &u32| {
            (self.activities[number].object, self.activities[number].verb) == (object, verb)
        };
        self.entities[subject].links().authored.iter_from(place).take_while(is_same)
    }

    /// A burst of one triple runs ahead of the clock. It goes on from its newest time, also once the
    /// trim has freed its earliest, where a post would be trimmed at once.
    fn free_time(&self, subject: u32, verb: u16, object: u32, now: i64) -> i64 {
        let (Ok(end) | Err(end)) = self.place_by_triple(subject, (object, verb, i64::MAX));
        let Some(newest) = self.entities[subject].links().authored.before(end) else { return now };
        let newest = &self.activities[newest];
        if (newest.object, newest.verb) != (object, verb) || newest.time < now {
            return now;
        }
        let is_now_taken = self.place_by_triple(subject, (object, verb, now)).is_ok();
        let log = &self.entities[subject].log;
        let would_be_trimmed =
            log.len() >= self.settings.keep && self.activities[log.get(Place::default())].time > now;
        if is_now_taken || would_be_trimmed { newest.time + 1 } else { now }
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

        others.extend(post.to.iter().map(|holder| self.entities.intern(holder)));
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
        for holder in holders {
            self.trim(holder);
        }
        self.tidy();
        Ok(time)
    }

    /// Removes the triple's activity of that time, or all of them. If there were any, gives how
    /// many were still within `MAXAGE`.
    pub fn retract(&mut self, triple: Triple, at: Option<i64>, now: i64) -> Option<usize> {
        let subject = self.entities.find(triple.subject)?;
        let object = self.entities.find(triple.object)?;
        let verb = self.verbs.find(triple.verb)?;
        let has_the_time = |&number: &u32| at.is_none_or(|at| at == self.activities[number].time);
        let matching: Vec<_> =
            self.of_triple(subject, verb, object, at.unwrap_or(0)).take_while(has_the_time).collect();
        if matching.is_empty() {
            return None;
        }
        let oldest = self.settings.oldest(now);
        let mut removed = 0;
        for number in matching {
            if self.delete(number) >= oldest {
                removed += 1;
            }
        }
        self.cache.discard(subject);
        self.tidy();
        Some(removed)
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
}
