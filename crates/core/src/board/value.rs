//! The value of a board's key, which is a plain or a periodic board.

use super::leaderboard::{Added, Board, Mode, Only};
use super::periodic::{Periodic, Shown};
use super::settings::{Settings, SortKey};
use reco_base::error::{Result, fail};
use reco_base::mover::Mover;
use reco_base::record::Stored;

/// A board of either kind. Its methods take the clock as a function, which only a periodic board calls.
#[derive(Clone)]
pub enum AnyBoard {
    Plain(Board),
    Periodic(Box<Periodic>),
}

impl AnyBoard {
    pub fn settings(&self) -> &Settings {
        match self {
            Self::Plain(board) => board.settings(),
            Self::Periodic(board) => board.settings(),
        }
    }

    #[inline]
    pub fn periodic(&self) -> Option<&Periodic> {
        if let Self::Periodic(board) = self { Some(board) } else { None }
    }

    /// The board that a read sees.
    #[inline]
    pub fn shown(&self, unix_millis: impl FnOnce() -> i64) -> Shown<'_> {
        match self {
            Self::Plain(board) => Shown::Stored(board),
            Self::Periodic(board) => board.shown(unix_millis()),
        }
    }

    /// The board that a read on the primary saw at this time.
    pub fn as_of(&self, time: i64) -> Shown<'_> {
        self.periodic().map_or_else(|| self.shown(|| time), |board| board.as_of(time))
    }

    /// Adds members or changes their scores. `at` is the time that the user has given, if any. A trending board's
    /// scores have had it applied already.
    #[inline]
    pub fn add(
        &mut self,
        (mode, only): (Mode, Only),
        pairs: &[(SortKey, &[u8])],
        at: Option<i64>,
        unix_millis: impl FnOnce() -> i64,
    ) -> Result<Added> {
        match self {
            Self::Plain(board) if at.is_some() && board.settings.half_life_millis.is_none() => {
                fail!("AT is only for a board with HALFLIFE or EVERY")
            }
            Self::Plain(board) => board.add(mode, only, pairs),
            Self::Periodic(board) => board.add((mode, only), pairs, at, unix_millis()),
        }
    }
}

impl Stored for AnyBoard {
    const FORMAT: u32 = Board::FORMAT;

    fn records(&self, emit: &mut dyn FnMut(&[u8])) {
        match self {
            Self::Plain(board) => board.records(emit),
            Self::Periodic(board) => board.records(emit),
        }
    }

    /// The first record of a periodic board is a JSON object, and that of a plain one an array.
    fn from_record(record: &[u8]) -> Result<Self> {
        Ok(match record {
            [b'{', ..] => Self::Periodic(Periodic::from_record(record)?.into()),
            _ => Self::Plain(Board::from_record(record)?),
        })
    }

    fn apply(&mut self, record: &[u8]) -> Result<()> {
        match self {
            Self::Plain(board) => board.apply(record),
            Self::Periodic(board) => board.apply(record),
        }
    }

    fn duplicate(&self) -> Self {
        self.clone()
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Plain(board) => board.bytes(),
            Self::Periodic(board) => size_of::<Self>() + board.bytes(),
        }
    }

    fn allocations(&self) -> usize {
        match self {
            Self::Plain(board) => board.allocations(),
            Self::Periodic(board) => board.allocations(),
        }
    }

    fn defragment(&mut self, step: u32, mover: &mut impl Mover) -> bool {
        match self {
            Self::Plain(board) => board.defragment(step, mover),
            Self::Periodic(board) => {
                if step == 0 {
                    mover.boxed(board);
                }
                board.defragment(step, mover)
            }
        }
    }
}
