//! The log of a shopper's events, newest first, and the bounds that are applied as it is written.
//!
//! An entry is one byte with the number of its event and its flags, then by how many milliseconds it is older than the
//! entry before, and then its id. The first entry has its whole time.

use super::id::Id;
use super::sections::{check_entries, entries};
use crate::expression::DAY_MILLIS;
use reco_base::error::Result;
use reco_base::record::{Put, Reader, require};
use reco_base::time::END_OF_TIME;
use smallvec::SmallVec;

/// How many kinds of event one log can tell apart. It is more than a shop can have, which leaves room for old names.
pub const EVENT_NUMBERS: usize = 32;
const HIDDEN: u8 = 0x20;
const COUNTED: u8 = 0x40;
const KNOWN: u8 = 0x80;
/// How many hidden entries are kept only so that an event which is sent again is known.
const MOST_HIDDEN: usize = 50;

/// One event on one item.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub time: i64,
    pub id: Id<'a>,
    /// The number of the event's name in the [`Heading`].
    pub event: u8,
    /// True if the entry is no longer part of the history: it has been repeated, undone or pushed out.
    pub is_hidden: bool,
    /// True if the event was within the daily limits, and so taught or counted.
    pub has_counted: bool,
    /// True if the catalogue had the item, so that it may be a seed.
    pub is_known: bool,
}

/// The start of the day, in UTC, that has this time.
pub fn start_of_day(time: i64) -> i64 {
    time - time.rem_euclid(DAY_MILLIS)
}

/// Gives the function that reads a log's next entry.
#[inline]
fn entry_reader<'a>() -> impl FnMut(&mut Reader<'a>) -> Result<Entry<'a>> {
    let mut newer = None;
    #[inline(always)]
    move |reader| {
        let (flags, millis): (u8, i64) = (reader.byte()?, reader.uint()?);
        let time = newer.map_or(millis, |newer: i64| newer - millis);
        newer = Some(time);
        Ok(Entry {
            time,
            id: Id::read(reader)?,
            event: flags % EVENT_NUMBERS as u8,
            is_hidden: flags & HIDDEN != 0,
            has_counted: flags & COUNTED != 0,
            is_known: flags & KNOWN != 0,
        })
    }
}

#[inline]
pub fn read_log(section: &[u8]) -> impl Iterator<Item = Entry<'_>> {
    entries(section, entry_reader())
}

/// Fails if a log that is being loaded is damaged.
pub fn check_log(section: &[u8], heading: &Heading) -> Result<()> {
    let mut read = entry_reader();
    check_entries(section, |reader| {
        let entry = read(reader)?;
        require((0..END_OF_TIME).contains(&entry.time), "a time in a history")?;
        require(usize::from(entry.event) < heading.events.len(), "an event in a history")?;
        entry.id.check()
    })
}

/// What a log's entries have in common.
#[derive(Default)]
pub struct Heading<'a> {
    /// The time of the first event of the latest visit.
    pub visit_start: i64,
    /// No event before this time teaches or counts. The log has dropped an entry that counted on the day before it, so
    /// the daily limits cannot be checked that far back.
    pub horizon: i64,
    /// The name of each event, by its number.
    pub events: SmallVec<[&'a [u8]; 8]>,
}

impl<'a> Heading<'a> {
    #[inline]
    pub fn read(section: &'a [u8]) -> Result<Self> {
        if section.is_empty() {
            return Ok(Self::default());
        }
        let mut reader = Reader::new(section);
        let (visit_start, days): (i64, u32) = (reader.uint()?, reader.uint()?);
        let mut heading =
            Self { visit_start, horizon: i64::from(days) * DAY_MILLIS, events: SmallVec::new() };
        while !reader.rest.is_empty() {
            require(heading.events.len() < EVENT_NUMBERS, "a history has too many events")?;
            heading.events.push(reader.bytes()?);
        }
        Ok(heading)
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(64);
        bytes.put_uint(self.visit_start as u64);
        bytes.put_uint((self.horizon / DAY_MILLIS) as u64);
        self.events.iter().for_each(|name| bytes.put_bytes(name));
        bytes
    }

    #[inline]
    pub fn number_of(&self, event: &[u8]) -> Option<u8> {
        self.events.iter().position(|&name| name == event).map(|number| number as u8)
    }

    /// Gives an event's number, which it gets now if it has none. If all numbers are taken, the event that has gone
    /// longest without an entry loses its number, and its entries are removed from `log`.
    pub fn admit(&mut self, event: &'a [u8], log: &mut Vec<Entry>) -> u8 {
        if let Some(number) = self.number_of(event) {
            return number;
        }
        if self.events.len() < EVENT_NUMBERS {
            self.events.push(event);
            return self.events.len() as u8 - 1;
        }
        let last_use = |&number: &u8| log.iter().find(|entry| entry.event == number).map(|entry| entry.time);
        let idlest = (0..EVENT_NUMBERS as u8).min_by_key(last_use).unwrap_or(0);
        log.retain(|entry| entry.event != idlest);
        self.events[usize::from(idlest)] = event;
        idlest
    }
}

/// Writes entries, which must be newest first, as a log. `room` has the most items of each event, by its number, and any
/// further ones are hidden.
///
/// A hidden entry is kept if the daily limits of the last two days need it, or if it is among the newest of the others.
pub fn write_log(log: &[Entry], mut room: [usize; EVENT_NUMBERS], heading: &mut Heading) -> Vec<u8> {
    const USUAL_ENTRY_BYTES: usize = 16;
    let mut bytes = Vec::with_capacity(USUAL_ENTRY_BYTES * log.len());
    let yesterday = log.first().map_or(0, |newest| start_of_day(newest.time) - DAY_MILLIS);
    let (mut newer, mut room_for_hidden) = (None, MOST_HIDDEN);
    for entry in log {
        let room = &mut room[usize::from(entry.event) % EVENT_NUMBERS];
        let is_hidden = entry.is_hidden || *room == 0;
        if !is_hidden {
            *room -= 1;
        } else if entry.has_counted && entry.time >= yesterday {
            // The daily limits need this entry.
        } else if room_for_hidden > 0 {
            room_for_hidden -= 1;
        } else {
            if entry.has_counted {
                heading.horizon = heading.horizon.max(start_of_day(entry.time) + DAY_MILLIS);
            }
            continue;
        }
        let flag = |is_set, flag| if is_set { flag } else { 0 };
        bytes.push(
            entry.event
                | flag(is_hidden, HIDDEN)
                | flag(entry.has_counted, COUNTED)
                | flag(entry.is_known, KNOWN),
        );
        bytes.put_uint(newer.map_or(entry.time, |newer| newer - entry.time) as u64);
        entry.id.put(&mut bytes);
        newer = Some(entry.time);
    }
    bytes
}
