//! What a list must offer to be read, wherever it is kept.

use super::bounds::ScoreRange;
use super::entry::{Entry, Score};
use super::head::{Head, HeadJson};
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

impl Ranking {
    /// The rank of the entry at a position, which has this score.
    #[inline]
    pub(super) fn rank_in(self, list: &dyn SortedList, position: usize, score: &Score) -> Result<usize> {
        if self.ties == Ties::Position { Ok(position) } else { list.tied_rank(position, score, self) }
    }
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

    /// A shortcut to what a scan from the top would give, for a `count` of at least 1. `None` if this list, or
    /// its first entries, need the scan.
    fn read_head<'a>(&'a self, _count: usize, _head: &mut Head<'a>) -> Option<()> {
        None
    }

    /// The same, in the format of a row key.
    fn read_head_json(&self, _count: usize, _json: &mut HeadJson) -> Option<()> {
        None
    }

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

    /// As `find`, for a caller that has no use for the score.
    fn position(&self, member: &[u8], from: End) -> Result<Option<usize>> {
        Ok(self.find(member, from)?.map(|(position, _)| position))
    }

    /// The positions, from the top, of the entries with such scores.
    fn positions_of(&self, scores: ScoreRange) -> Result<Range<usize>>;

    /// False if `find` from the top may be refused.
    fn can_find(&self) -> bool {
        true
    }

    /// False if `find`, or a scan from far down, may be refused. A filtered read then scans from the end.
    fn can_jump(&self) -> bool {
        true
    }
}

/// The positions, from this end, of the entries with such scores. `list` is the sorted one.
#[inline]
pub(super) fn positions_from(
    list: &dyn RankedList,
    sorted: &dyn SortedList,
    scores: ScoreRange,
    from: End,
) -> Result<Range<usize>> {
    let len = list.len()?;
    let Range { start, end } = if scores.is_whole() { 0..len } else { sorted.positions_of(scores)? };
    Ok(if from == End::Top { start..end } else { len - end..len - start })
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
