//! Posting activities, editing them and retracting them.

use super::activity::{Activity, Tail};
use super::holdings::Holdings;
use super::limits::{LONGEST_CHAIN, MOST_NUMBERED};
use super::logs::Holders;
use super::network::Network;
use reco_base::error::{Result, fail, quoted};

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

/// A change to the activity that has this triple and this time.
pub struct Edit<'a> {
    pub triple: Triple<'a>,
    pub time: i64,
    pub makes_private: bool,
    pub data: DataEdit<'a>,
}

/// What an edit does with the activity's data.
#[derive(Clone, Copy)]
pub enum DataEdit<'a> {
    Keep,
    Remove,
    Replace(&'a [u8]),
}

/// An activity as an edit has left it.
pub struct Edited<'a> {
    pub data: Option<&'a [u8]>,
}

impl Network {
    /// The numbers of the subject, the verb and the object, if all are known.
    fn find_triple(&self, triple: Triple) -> Option<(u32, u16, u32)> {
        let subject = self.entities.find(triple.subject)?;
        Some((subject, self.verbs.find(triple.verb)?, self.entities.find(triple.object)?))
    }

    /// The activity that is in memory, whether it still exists or not.
    fn stored_at(&self, (subject, verb, object): (u32, u16, u32), time: i64) -> Option<u32> {
        let place = self.place_by_triple(subject, (object, verb, time)).ok()?;
        Some(self.entities[subject].links().authored.get(place))
    }

    /// Gives `None` if there is no such activity.
    pub fn edit(&mut self, edit: &Edit) -> Option<Edited<'_>> {
        let number = self.stored_at(self.find_triple(edit.triple)?, edit.time)?;
        if !Holdings::of(self).exists(number) {
            return None;
        }
        self.cache.discard(self.activities[number].subject);
        if edit.makes_private {
            self.make_private(number);
        }
        match edit.data {
            DataEdit::Keep => {}
            DataEdit::Remove => self.set_data(number, None),
            DataEdit::Replace(data) => self.set_data(number, Some(data)),
        }
        Some(Edited { data: self.activities[number].tail.data() })
    }

    fn set_data(&mut self, number: u32, data: Option<&[u8]>) {
        let others: Holders = self.activities[number].tail.other_holders().collect();
        self.set_tail(number, Tail::new(&others, data));
    }

    /// Adds an activity, for which `edit` has found none. Gives its time.
    pub fn post(&mut self, post: &Post, now: i64) -> Result<i64> {
        self.make_room_for_verb(post.triple.verb);
        self.entities.require_room(2 + post.to.len())?;
        if self.activities.len() == MOST_NUMBERED {
            fail!("the network is full; lower KEEP, or set MAXAGE");
        }
        let subject = self.entities.find(post.triple.subject);
        let object = self.entities.find(post.triple.object);
        let mut others: Holders = object.into_iter().flat_map(|object| self.entities.chain(object)).collect();
        if others.len() > LONGEST_CHAIN {
            fail!(
                "the object {} has a chain of more than {LONGEST_CHAIN} owners",
                quoted(post.triple.object)
            );
        }
        let known_triple = match (subject, self.verbs.find(post.triple.verb), object) {
            (Some(subject), Some(verb), Some(object)) => Some((subject, verb, object)),
            _ => None,
        };
        let time = match post.at {
            Some(time) => time,
            None => {
                let named = post.to.iter().filter_map(|holder| self.entities.find(holder));
                let known: Holders =
                    others.iter().copied().chain(subject).chain(object).chain(named).collect();
                self.free_time(&known, known_triple, now)?
            }
        };
        if self.backlog.hides_something()
            && let Some(ended) = known_triple.and_then(|triple| self.stored_at(triple, time))
        {
            self.delete(ended);
        }

        let verb = self.verbs.intern(post.triple.verb)?;
        let object = object.unwrap_or_else(|| self.entities.intern(post.triple.object));
        let subject = subject.unwrap_or_else(|| self.entities.intern(post.triple.subject));
        others.extend(post.to.iter().map(|holder| self.entities.intern(holder)));
        others.retain(|other| *other != subject && *other != object);
        others.sort_unstable();
        others.dedup();
        self.last_post += 1;
        self.add(Activity {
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
        Ok(time)
    }

    fn add(&mut self, activity: Activity) {
        self.backlog.note_post(activity.time);
        self.cache.discard(activity.subject);
        let holders: Holders = activity.holders().collect();
        let number = self.insert(activity);
        for holder in holders {
            self.trim(holder, number);
        }
        self.tidy();
    }

    /// Removes the triple's activity of that time, or all of them. If there were any, gives how
    /// many were still within `MAXAGE`.
    pub fn retract(&mut self, triple: Triple, at: Option<i64>, now: i64) -> Option<usize> {
        let (subject, verb, object) = self.find_triple(triple)?;
        let has_the_time = |&number: &u32| at.is_none_or(|at| at == self.activities[number].time);
        let stored = self.of_triple(subject, (object, verb, at.unwrap_or(0))).take_while(has_the_time);
        let mut holdings = Holdings::of(self);
        let matching: Vec<_> = stored.filter(|&number| holdings.exists(number)).collect();
        if matching.is_empty() {
            return None;
        }
        let oldest = self.settings.oldest(now);
        let removed = matching.iter().filter(|&&number| self.activities[number].time >= oldest).count();
        for number in matching {
            self.delete(number);
        }
        self.cache.discard(subject);
        self.tidy();
        Some(removed)
    }
}
