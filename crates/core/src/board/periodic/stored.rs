//! Saves and replicates a periodic board as records: a JSON object with the settings, and then those of `records`.

use super::board::Periodic;
use super::calendar::{LAST_TIME, Period};
use super::records::{CLEARING, MEMBERS, REMOVAL, members_record};
use super::schedule::Schedule;
use crate::board::leaderboard::Board;
use crate::board::settings::Settings;
use reco_base::error::Result;
use reco_base::mover::Mover;
use reco_base::record::{Reader, Stored, damaged, require};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// The first record.
#[derive(Serialize, Deserialize)]
struct Heading {
    settings: Settings,
    schedule: Schedule,
    next_sequence: u64,
    latest: Period,
}

impl Periodic {
    /// Fails for the number of a period that no time is in.
    fn require_possible(&self, period: Period) -> Result<Period> {
        let is_possible =
            period >= -1 && (period <= self.latest || period <= self.calendar.period_of(LAST_TIME));
        require(is_possible, "a board's period").map(|()| period)
    }

    /// Lends `visit` each board that takes memory: the periods and the windows.
    fn each_board(&self, mut visit: impl FnMut(&Board)) {
        self.periods.values().for_each(&mut visit);
        if let Some(windows) = &self.windows {
            windows.borrow().all().for_each(|window| visit(&window.board));
        }
    }
}

impl Stored for Periodic {
    const FORMAT: u32 = Board::FORMAT;

    fn records(&self, emit: &mut dyn FnMut(&[u8])) {
        let heading = Heading {
            settings: self.settings().clone(),
            schedule: self.schedule.clone(),
            next_sequence: self.blank.next_sequence,
            latest: self.latest,
        };
        emit(&serde_json::to_vec(&heading).expect("settings are plain data"));
        for (&period, board) in self.periods.range(self.schedule.oldest_at(self.latest)..) {
            board.emit_members(members_record(self.latest, period), emit);
        }
    }

    fn from_record(record: &[u8]) -> Result<Self> {
        let heading: Heading = serde_json::from_slice(record).map_err(|_| damaged("a board's settings"))?;
        let mut board = Self::new(heading.settings, heading.schedule)?;
        board.blank.next_sequence = heading.next_sequence;
        board.reach(board.require_possible(heading.latest)?);
        Ok(board)
    }

    fn apply(&mut self, record: &[u8]) -> Result<()> {
        let mut reader = Reader::new(record);
        let (kind, latest) = (reader.byte()?, self.require_possible(reader.int()?)?);
        if kind == CLEARING {
            require(reader.rest.is_empty(), "a board's record")?;
            self.clear_span_at(latest);
            return Ok(());
        }
        let mut names = SmallVec::<[_; 4]>::new();
        if kind == REMOVAL {
            while !reader.rest.is_empty() {
                names.push(reader.bytes()?);
            }
            self.remove_from_span_at(latest, &names);
            return Ok(());
        }
        let period = self.require_possible(reader.int()?)?;
        self.reach(latest);
        require(kind == MEMBERS && period >= self.schedule.oldest_at(self.latest), "a board's record")?;
        let applied =
            self.change_period(period, |board| board.put_members(reader.rest, |name| names.push(name)));
        self.refresh(&names, period..period + 1);
        applied
    }

    fn duplicate(&self) -> Self {
        self.clone()
    }

    fn bytes(&self) -> usize {
        let mut bytes = size_of::<Self>();
        self.each_board(|board| bytes += board.bytes());
        bytes
    }

    fn allocations(&self) -> usize {
        let mut allocations = 1;
        self.each_board(|board| allocations += board.allocations());
        allocations
    }

    fn defragment(&mut self, step: u32, mover: &mut impl Mover) -> bool {
        let windows = self.windows.iter_mut().flat_map(|windows| windows.get_mut().all_mut());
        let boards = self.periods.values_mut().chain(windows.map(|window| &mut window.board));
        boards.fold(false, |has_more, board| board.defragment(step, mover) | has_more)
    }
}
