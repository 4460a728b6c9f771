//! Reads the log of a shopper's events, which is newest first.
//!
//! An entry is one byte with the number of its event and its flags, then by how many milliseconds it is older than the
//! entry before, and then its id. The first entry has its whole time.

use super::id::Id;
use super::sections::{Section, Sections};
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

impl Entry<'_> {
    /// Appends the entry to a log. `newer` is the time of the entry before it, if there is one.
    #[inline]
    pub fn put(&self, newer: Option<i64>, log: &mut Vec<u8>) {
        let flag = |is_set, flag| if is_set { flag } else { 0 };
        log.push(
            self.event
                | flag(self.is_hidden, HIDDEN)
                | flag(self.has_counted, COUNTED)
                | flag(self.is_known, KNOWN),
        );
        log.put_uint(newer.map_or(self.time, |newer| newer - self.time) as u64);
        self.id.put(log);
    }
}

/// The entries of a log. A shopper is checked when it is loaded, so none can be damaged.
pub struct LogReader<'a> {
    reader: Reader<'a>,
    /// The time of the entry that was read last.
    newer: Option<i64>,
}

pub fn read_log(section: &[u8]) -> LogReader<'_> {
    LogReader { reader: Reader::new(section), newer: None }
}

impl<'a> LogReader<'a> {
    /// How many bytes have not been read yet.
    #[inline]
    pub fn bytes_left(&self) -> usize {
        self.reader.rest.len()
    }

    #[inline(always)]
    fn read(&mut self) -> Result<Entry<'a>> {
        let (flags, millis): (u8, i64) = (self.reader.byte()?, self.reader.uint()?);
        let time = self.newer.map_or(millis, |newer| newer - millis);
        self.newer = Some(time);
        Ok(Entry {
            time,
            id: Id::read(&mut self.reader)?,
            event: flags % EVENT_NUMBERS as u8,
            is_hidden: flags & HIDDEN != 0,
            has_counted: flags & COUNTED != 0,
            is_known: flags & KNOWN != 0,
        })
    }

    /// Fails if a log that is being loaded is damaged.
    pub fn check(mut self, heading: &Heading) -> Result<()> {
        while self.bytes_left() > 0 {
            let entry = self.read()?;
            require((0..END_OF_TIME).contains(&entry.time), "a time in a history")?;
            require(usize::from(entry.event) < heading.events.len(), "an event in a history")?;
            entry.id.check()?;
        }
        Ok(())
    }
}

impl<'a> Iterator for LogReader<'a> {
    type Item = Entry<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Entry<'a>> {
        if self.bytes_left() == 0 { None } else { self.read().ok() }
    }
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

    /// The heading of a shopper that has been checked.
    #[inline]
    pub fn of(sections: &'a Sections) -> Self {
        Self::read(sections.get(Section::Heading)).unwrap_or_default()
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
}
