//! What a list must offer to be read, wherever it is kept.

use super::entry::{Entry, Score};
use reco_base::error::Result;
use std::ops::{ControlFlow, Range};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum End {
    #[default]
    Top,
    Bottom,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Ties {
    /// 0, 1, 2, 3
    #[default]
    Position,
    /// 0, 1, 1, 3
    Shared,
    /// 0, 1, 1, 2
    Dense,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ranking {
    pub from: End,
    pub ties: Ties,
}

pub type Visit<'v, T> = &'v mut dyn FnMut(T) -> Result<ControlFlow<()>>;

/// What a visitor returns to go on only while a condition holds.
#[inline]
pub fn go_on_if(condition: bool) -> Result<ControlFlow<()>> {
    Ok(if condition { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
}

pub trait RankedList {
    fn len(&self) -> Result<usize>;

    /// Visits the entries from one end, after the first `skip`.
    fn scan<'a>(&'a self, from: End, skip: usize, visit: Visit<Entry<'a>>) -> Result<()>;

    /// False if the best entry has the lowest first column, as in a race.
    fn higher_is_better(&self) -> bool {
        true
    }

    /// The shortcuts of a list that is kept in score order. Any other list is scanned.
    fn sorted(&self) -> Option<&dyn SortedList> {
        None
    }
}

/// A list in score order, with distinct members that it can find without a scan.
pub trait SortedList {
    /// A member's position from one end, and its score.
    fn find(&self, member: &[u8], from: End) -> Result<Option<(usize, Score)>>;

    /// The `SHARED` or `DENSE` rank of the entry at a position, which has this score.
    fn tied_rank(&self, position: usize, score: &Score, ranking: Ranking) -> Result<usize>;

    /// The positions, from the top, whose first column is `least` or more.
    fn at_least(&self, least: f64) -> Result<Range<usize>>;
}

/// A missing key or row.
pub struct Empty;

impl RankedList for Empty {
    fn len(&self) -> Result<usize> {
        Ok(0)
    }

    fn scan<'a>(&'a self, _: End, _: usize, _: Visit<Entry<'a>>) -> Result<()> {
        Ok(())
    }
}

/// A reader to which a list is lent.
pub type ReadList<'r> = &'r mut dyn FnMut(&dyn RankedList) -> Result<()>;
