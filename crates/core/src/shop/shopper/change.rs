//! What one `RECO.TRACK` does to a shopper, as a value and as a record, and what follows from it for the shop.

use super::trials::Trial;
use crate::list::{IdList, LONGEST_ID};
use crate::shop::definition::{Learner, RestRule};
use reco_base::error::Result;
use reco_base::record::{Put, Reader, damaged, require};
use reco_base::time::END_OF_TIME;
use smallvec::SmallVec;

/// One of the ids of an event.
#[derive(Clone, Copy)]
pub struct TrackedId<'a> {
    pub id: &'a [u8],
    /// False if the shop has a catalogue, and that lacks the id.
    pub is_known: bool,
}

/// One of the shop's own events, with the bounds that hold for it.
pub struct Action<'a> {
    pub event: &'a [u8],
    pub most_items: usize,
    /// How many events may count on one day. It is 0 if this event has nothing to teach or to count.
    pub daily: usize,
    pub visit_millis: i64,
}

impl<'a> Action<'a> {
    fn put(&self, letter: u8, record: &mut Vec<u8>) {
        record.push(letter);
        record.put_bytes(self.event);
        for bound in [self.most_items as u64, self.daily as u64, self.visit_millis as u64] {
            record.put_uint(bound);
        }
    }

    fn read(event: &'a [u8], reader: &mut Reader) -> Result<Self> {
        Ok(Self { event, most_items: reader.uint()?, daily: reader.uint()?, visit_millis: reader.uint()? })
    }
}

/// The three things that can be tracked.
pub enum Happening<'a> {
    Action(Action<'a>),
    /// The items leave the history of the event.
    Undo(Action<'a>),
    /// The items were shown on this page. The number is the most impressions that are kept for each rule.
    Shown(&'a [u8], usize),
}

/// A write to a shopper. The same change gives the same bytes on any server.
pub struct Change<'a> {
    pub happening: Happening<'a>,
    /// The ids, which are distinct. The last is the newest.
    pub ids: SmallVec<[TrackedId<'a>; 2]>,
    /// The time in Unix milliseconds.
    pub time: i64,
    /// True if the caller gave the time, so that the change may be one that was sent before.
    pub is_timed: bool,
    pub rest_rules: SmallVec<[RestRule; 1]>,
    /// The experiments that the shopper enters, or converts in, unless the change was sent before.
    pub trials: SmallVec<[Trial<'a>; 1]>,
}

fn read_time(reader: &mut Reader) -> Result<i64> {
    let time = reader.uint()?;
    require(time < END_OF_TIME, "a time in a shopper's change").map(|()| time)
}

impl<'a> Change<'a> {
    pub fn record(&self) -> Vec<u8> {
        let mut record = Vec::with_capacity(64 + 16 * self.ids.len());
        match &self.happening {
            Happening::Action(action) => action.put(b'A', &mut record),
            Happening::Undo(action) => action.put(b'U', &mut record),
            &Happening::Shown(page, most) => {
                record.push(b'S');
                record.put_bytes(page);
                record.put_uint(most as u64);
            }
        }
        record.put_uint(self.time as u64);
        record.push(self.is_timed.into());
        record.put_uint(self.ids.len() as u64);
        for tracked in &self.ids {
            record.put_bytes(tracked.id);
            record.push(tracked.is_known.into());
        }
        record.put_uint(self.rest_rules.len() as u64);
        for rule in &self.rest_rules {
            [rule.tag.into(), rule.max_shown as u64, rule.rest_millis as u64]
                .into_iter()
                .for_each(|part| record.put_uint(part));
        }
        self.trials.iter().for_each(|trial| trial.put(&mut record));
        record
    }

    pub(super) fn from_record(record: &'a [u8]) -> Result<Self> {
        let reader = &mut Reader::new(record);
        let happening = match (reader.byte()?, reader.bytes()?) {
            (b'A', event) => Happening::Action(Action::read(event, reader)?),
            (b'U', event) => Happening::Undo(Action::read(event, reader)?),
            (b'S', page) => Happening::Shown(page, reader.uint::<u16>()?.into()),
            _ => return Err(damaged("an unknown record of a shopper")),
        };
        let (time, is_timed) = (read_time(reader)?, reader.byte()? != 0);
        let mut change = Self {
            happening,
            time,
            is_timed,
            ids: SmallVec::new(),
            rest_rules: SmallVec::new(),
            trials: SmallVec::new(),
        };
        for _ in 0..reader.uint::<u16>()? {
            let id = reader.bytes()?;
            require((1..=LONGEST_ID).contains(&id.len()), "an id in a shopper's change")?;
            change.ids.push(TrackedId { id, is_known: reader.byte()? != 0 });
        }
        for _ in 0..reader.uint::<u8>()? {
            change.rest_rules.push(RestRule {
                tag: reader.uint()?,
                max_shown: reader.uint()?,
                rest_millis: read_time(reader)?,
            });
        }
        while !reader.rest.is_empty() {
            change.trials.push(Trial::read(reader)?);
        }
        Ok(change)
    }
}

/// What a change has turned out to mean, given the shopper's history.
#[derive(Default)]
pub struct Effects<'a> {
    /// False if the shopper is as it was, because the change was sent before.
    pub has_changed: bool,
    /// How many of the change's ids had not been sent before.
    pub fresh_ids: usize,
    /// Those of them that the catalogue has, each with whether it is within the daily limits.
    pub(super) known: SmallVec<[(&'a [u8], bool); 2]>,
    /// The other items of the visit, nearest to this change first.
    pub(super) visit: IdList,
    /// For each of those items, the position of its event among the shop's.
    pub(super) visit_events: SmallVec<[u8; 32]>,
}

impl<'a> Effects<'a> {
    /// The ids that teach and count.
    pub fn counted(&self) -> impl Iterator<Item = &'a [u8]> {
        self.known.iter().filter(|(_, counts)| *counts).map(|(id, _)| *id)
    }

    /// Each id that teaches, with its seeds for this live index, newest first. The change's ids are taught as if they
    /// had been sent one by one, which pairs them with each other. `event` is the position of the change's event.
    pub fn lessons<'s>(
        &'s self,
        learner: &'s Learner,
        event: usize,
    ) -> impl Iterator<Item = (&'s [u8], impl Iterator<Item = &'s [u8]>)> {
        let counting = self.known.iter().enumerate().filter(|(_, (_, counts))| *counts);
        counting.map(move |(at, &(item, _))| {
            let earlier = if learner.is_seed[event] { &self.known[..at] } else { &[] };
            let visit = self.visit.iter().zip(&self.visit_events);
            let of_visit = visit.filter(|(_, event)| learner.is_seed[usize::from(**event)]).map(|(id, _)| id);
            (item, earlier.iter().rev().take(MOST_SEEDS_OF_AN_EVENT).map(|(id, _)| *id).chain(of_visit))
        })
    }
}

/// How many items of one kind of event are offered as seeds. A live index learns from ten, and skips removed ones.
pub(super) const MOST_SEEDS_OF_AN_EVENT: usize = crate::live::SEEDS_LEARNED + 2;
