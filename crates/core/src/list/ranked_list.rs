//! The traits through which any ranked list is read, wherever it is kept.

use super::bounds::ScoreRange;
use super::entry::{Entry, Score};
use super::head::{Head, HeadJson};
use reco_base::error::Result;
use std::ops::{ControlFlow, Range};

/// The end of a list from which a read starts and counts. The best entry is at the top.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum End {
    #[default]
    Top,
    Bottom,
}

/// A rule for ranking entries with equal scores. The examples are the ranks of the scores 90, 80, 80 and 70.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Ties {
    /// Each entry's rank is its position: 0, 1, 2, 3.
    #[default]
    Position,
    /// Ties share the position of the first of them: 0, 1, 1, 3.
    Shared,
    /// Ties share a rank, and leave no gap after it: 0, 1, 1, 2.
    Dense,
}

/// How ranks are counted: from which end of the list, and with which rule for ties.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ranking {
    pub from: End,
    pub ties: Ties,
}

impl Ranking {
    /// The rank in a sorted list of the entry that has this position and this score.
    #[inline]
    pub(super) fn rank_in(self, list: &dyn SortedList, position: usize, score: &Score) -> Result<usize> {
        if self.ties == Ties::Position { Ok(position) } else { list.tied_rank(position, score, self) }
    }
}

/// A visitor: a function that is given each entry of a walk in turn. It ends the walk by giving `Break` or an error.
pub type Visit<'v, T> = &'v mut dyn FnMut(T) -> Result<ControlFlow<()>>;

/// Makes a visitor's result: the walk goes on if `condition` is true, and ends if it is false.
#[inline]
pub fn go_on_if(condition: bool) -> Result<ControlFlow<()>> {
    Ok(if condition { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
}

/// Ids in order, best first, with or without scores. An id may be there more than once, unless the list is sorted.
pub trait RankedList {
    fn len(&self) -> Result<usize>;

    /// Visits the entries from one end, after the first `skip`, until the list ends or `visit` breaks off.
    fn scan<'a>(&'a self, from: End, skip: usize, visit: Visit<Entry<'a>>) -> Result<()>;

    /// Fills `head` with the first `count` entries from the top, faster than a scan would. `count` is at least 1.
    ///
    /// Gives `None` if the list has no such shortcut, or if its first entries do not suit it. The caller must then
    /// discard `head` and scan.
    fn read_head<'a>(&'a self, _count: usize, _head: &mut Head<'a>) -> Option<()> {
        None
    }

    /// Writes the first `count` entries from the top into `json`, in the format of a row key. As with
    /// [`Self::read_head`], `None` tells the caller to discard the buffer and scan.
    fn read_head_json(&self, _count: usize, _json: &mut HeadJson) -> Option<()> {
        None
    }

    /// Whether a higher score is a better one. It is false if the lowest first column wins, as in a race.
    fn higher_is_better(&self) -> bool {
        true
    }

    /// The list as a [`SortedList`], if it is one. A list that gives `None` can only be scanned.
    fn sorted(&self) -> Option<&dyn SortedList> {
        None
    }

    /// The same list without the entries that fail the call's `FILTER`, if the list can leave them out by itself. A
    /// catalogue that is its own `ATTRS` can, and need not look any id up.
    fn prefiltered(&self) -> Option<&dyn RankedList> {
        None
    }
}

/// What it costs a call's [`Work`](crate::work::Work) to do each thing once in a sorted list.
pub struct Prices {
    /// A scan's move to the next entry.
    pub next: usize,
    pub score: usize,
    pub sort_key: usize,
    /// Finding a member's position, or its rank among ties.
    pub rank: usize,
}

/// What each entry of a scan costs. A list that is not sorted may have to be parsed.
pub fn price_of_scanning(list: &dyn RankedList) -> usize {
    list.sorted().map_or(50, |sorted| sorted.prices().next)
}

/// A list in score order, with distinct members that it can find without a scan.
pub trait SortedList {
    /// Gives a member's position from one end, and its score. `None` if the member is absent.
    fn find(&self, member: &[u8], from: End) -> Result<Option<(usize, Score)>>;

    /// Gives the `SHARED` or `DENSE` rank of the entry that has this position and this score.
    fn tied_rank(&self, position: usize, score: &Score, ranking: Ranking) -> Result<usize>;

    /// Gives a member's position from one end. A list overrides this if it is faster without fetching the score.
    fn position(&self, member: &[u8], from: End) -> Result<Option<usize>> {
        Ok(self.find(member, from)?.map(|(position, _)| position))
    }

    fn score(&self, member: &[u8]) -> Result<Option<Score>>;

    /// Gives a member's score, with a number that never falls from the top of the list to its bottom. Members with the
    /// same number stand in the falling order of their ids.
    fn sort_key(&self, member: &[u8]) -> Result<Option<(u128, Score)>> {
        Ok(self.find(member, End::Top)?.map(|(position, score)| (position as u128, score)))
    }

    fn prices(&self) -> Prices;

    /// Has the server count the members that are also in the set or sorted set under this key. Gives `None` if the
    /// server cannot do that for this list.
    fn count_in_native_key(&self, _key: &[u8]) -> Result<Option<usize>> {
        Ok(None)
    }

    /// Gives the positions, counted from the top, of the entries whose scores are in the range.
    fn positions_of(&self, scores: ScoreRange) -> Result<Range<usize>>;

    /// Whether [`Self::find`] works when counting from the top. On a sorted set it needs a command that the server may
    /// have renamed or disabled.
    fn can_find(&self) -> bool {
        true
    }

    /// Whether [`Self::find`], and a scan that skips many entries, work from both ends. If they do not, a filtered read
    /// tests the entries one by one.
    fn can_jump(&self) -> bool {
        true
    }
}

/// Gives the positions, counted from the end `from`, of the entries whose scores are in the range. `list` and `sorted`
/// are the same list, through its two traits.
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

/// A list without entries, which is how a missing key or row reads.
pub struct Empty;

impl RankedList for Empty {
    fn len(&self) -> Result<usize> {
        Ok(0)
    }

    fn scan<'a>(&'a self, _: End, _: usize, _: Visit<Entry<'a>>) -> Result<()> {
        Ok(())
    }
}

/// A function to which a list is lent for the length of one call. Lending lets a list borrow from an open key.
pub type ReadList<'r> = &'r mut dyn FnMut(&dyn RankedList) -> Result<()>;
