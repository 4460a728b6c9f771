//! Writes a new log from the old one, and applies the bounds as it goes.
//!
//! An event changes only a few entries. The others are copied in runs, as the bytes that they already are.

use super::log::{EVENT_NUMBERS, Entry, Heading, read_log, start_of_day};
use super::sections::{Section, Sections};
use crate::expression::DAY_MILLIS;
use std::ops::Range;

/// How many hidden entries are kept only so that an event which is sent again is known.
const MOST_HIDDEN: usize = 50;

/// The most items in the history of each event, by the event's number.
pub type Room = [usize; EVENT_NUMBERS];
pub const UNBOUNDED: Room = [usize::MAX; EVENT_NUMBERS];

/// Where an entry is to be in the new log.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    InHistory,
    Hidden,
    Dropped,
}

impl Standing {
    #[inline]
    pub fn of(entry: &Entry) -> Self {
        if entry.is_hidden { Self::Hidden } else { Self::InHistory }
    }
}

/// A log that is being written, newest entry first.
pub struct LogWriter<'a> {
    heading: Heading<'a>,
    old: &'a [u8],
    new: Vec<u8>,
    /// The bytes of `old` that are to follow `new`. It is `None` unless the last entry so far came from `old`, since an
    /// entry's bytes hold only after the one that they followed before.
    run: Option<Range<usize>>,
    /// The time of the last entry so far.
    newer: Option<i64>,
    /// From this time on, the daily limits need every entry that has counted.
    yesterday: i64,
    room: Room,
    room_for_hidden: usize,
}

/// A finished log and its heading, which no longer borrow the old ones.
pub struct WrittenLog {
    heading: Vec<u8>,
    log: Vec<u8>,
}

impl WrittenLog {
    pub fn store(self, sections: &mut Sections) {
        sections.set(Section::Heading, &self.heading);
        sections.set(Section::Log, &self.log);
    }
}

impl<'a> LogWriter<'a> {
    /// `newest` is the time of the first entry that will be written. Items beyond an event's `room` are hidden.
    pub fn new(heading: Heading<'a>, old: &'a [u8], newest: i64, room: Room) -> Self {
        const SPARE_BYTES: usize = 64;
        let (new, yesterday) =
            (Vec::with_capacity(old.len() + SPARE_BYTES), start_of_day(newest) - DAY_MILLIS);
        Self { heading, old, new, run: None, newer: None, yesterday, room, room_for_hidden: MOST_HIDDEN }
    }

    /// Gives the standing that the bounds leave the next entry, which is at best the `wanted` one. A hidden entry is
    /// kept if the daily limits of the last two days need it, or if it is among the newest of the others.
    #[inline(always)]
    fn bound(&mut self, entry: &Entry, wanted: Standing) -> Standing {
        let room = &mut self.room[usize::from(entry.event) % EVENT_NUMBERS];
        if wanted == Standing::InHistory && *room > 0 {
            *room -= 1;
            Standing::InHistory
        } else if wanted == Standing::Dropped {
            Standing::Dropped
        } else if entry.has_counted && entry.time >= self.yesterday {
            Standing::Hidden
        } else if self.room_for_hidden > 0 {
            self.room_for_hidden -= 1;
            Standing::Hidden
        } else {
            if entry.has_counted {
                self.heading.horizon = self.heading.horizon.max(start_of_day(entry.time) + DAY_MILLIS);
            }
            Standing::Dropped
        }
    }

    fn end_run(&mut self) {
        if let Some(run) = self.run.take() {
            self.new.extend_from_slice(&self.old[run]);
        }
    }

    #[inline(never)]
    fn write(&mut self, entry: Entry, standing: Standing) {
        self.end_run();
        if standing != Standing::Dropped {
            Entry { is_hidden: standing == Standing::Hidden, ..entry }.put(self.newer, &mut self.new);
            self.newer = Some(entry.time);
        }
    }

    /// Appends an entry that is not from the old log.
    pub fn add(&mut self, entry: Entry) {
        let standing = self.bound(&entry, Standing::of(&entry));
        self.write(entry, standing);
    }

    /// Appends the entries of the old log, each with the standing that is `wanted` for it. `added` are put in before
    /// the first that is not newer. They must all have the same time, and their last becomes the newest.
    #[inline]
    pub fn copy_old(&mut self, mut added: &[Entry], wanted: impl Fn(&Entry) -> Standing) {
        let mut entries = read_log(self.old);
        while let Some(entry) = entries.next() {
            if added.first().is_some_and(|first| first.time >= entry.time) {
                std::mem::take(&mut added).iter().rev().for_each(|&entry| self.add(entry));
            }
            let (standing, end) = (self.bound(&entry, wanted(&entry)), self.old.len() - entries.bytes_left());
            match &mut self.run {
                Some(run) if standing == Standing::of(&entry) => {
                    (run.end, self.newer) = (end, Some(entry.time))
                }
                _ => {
                    self.write(entry, standing);
                    self.run = (standing != Standing::Dropped).then_some(end..end);
                }
            }
        }
        added.iter().rev().for_each(|&entry| self.add(entry));
    }

    pub fn finish(mut self) -> WrittenLog {
        self.end_run();
        WrittenLog { heading: self.heading.bytes(), log: self.new }
    }
}
