//! Makes the board, or leaderboard, a data type. Only a periodic board needs upkeep: it prepares the next window, tells
//! client-side caches of each turn of the period, and on a primary removes the periods that are past `HISTORY`.

use super::model::{CreatedByWrites, Creation, Hooks, Model, Tended, TypeOf, UpkeepTurn};
use reco_core::board::{AnyBoard, Board, Settings};
use reco_server::{Context, Text, TypeHandle, unix_millis};
use std::ffi::CStr;
use std::time::{Duration, Instant};

/// The data type of keys that hold a leaderboard.
pub type BoardType = TypeOf<AnyBoard>;

impl Model for AnyBoard {
    const NAME: &CStr = c"recoboard";
    const DESCRIPTION: &str = "a board";

    fn handle() -> &'static TypeHandle<BoardType> {
        static HANDLE: TypeHandle<BoardType> = TypeHandle::unregistered();
        &HANDLE
    }
}

impl Hooks for AnyBoard {
    fn found_under(&self, _key: &[u8]) {
        if let Some(board) = self.periodic() {
            board.prepare(unix_millis());
        }
    }

    /// The write is about to be announced, so client-side caches need not be told of a turn before it.
    #[inline]
    fn after_write(&mut self, _context: &Context, _key: &Text, _time_allowed: Duration) {
        if let Some(board) = self.periodic() {
            board.announce(unix_millis());
        }
    }

    #[inline]
    fn wait_before_upkeep(&self) -> Option<Duration> {
        let (board, now) = (self.periodic()?, unix_millis());
        Some(Duration::from_millis((board.next_upkeep(now)? - now).max(0) as u64))
    }

    fn has_write_due(&self, now: i64) -> bool {
        self.periodic().is_some_and(|board| board.has_periods_to_remove(now))
    }

    fn upkeep(&mut self, turn: &UpkeepTurn) -> Tended {
        let Self::Periodic(board) = self else { return Tended::Unseen };
        let mut tended = if board.announce(turn.now) { Tended::RepliesChanged } else { Tended::Unseen };
        if turn.may_write {
            turn.context.replicate_record::<BoardType>(turn.key, &board.remove_old_periods(turn.now));
            tended = Tended::ValueChanged;
        }
        board.plan_upkeep(turn.now);
        while board.upkeep_step() && Instant::now() < turn.deadline {}
        tended
    }
}

impl CreatedByWrites for AnyBoard {
    const CREATION: Creation = Creation::ByReplay;

    fn blank(_is_replayed: bool) -> Self {
        Self::Plain(Board::new(Settings::default()).expect("the default settings are valid"))
    }
}
