//! A board as a ranked list.

use super::leaderboard::Board;
use super::tree::Place;
use crate::decay::Moment;
use crate::list::{End, Entry, RankedList, Ranking, Score, SortedList, Spelling, Ties, Visit};
use reco_base::error::Result;
use std::cmp::Ordering;
use std::ops::Range;

/// A board at one moment, which matters if it is a trending one.
pub struct Standings<'a> {
    board: &'a Board,
    now: Option<Moment>,
}

impl<'a> Standings<'a> {
    #[inline]
    pub fn new(board: &'a Board, unix_millis: impl FnOnce() -> i64) -> Self {
        Self { board, now: board.settings.moment(unix_millis) }
    }

    #[inline]
    fn score(&self, key: &[u64]) -> Score {
        self.board.settings.score(key, self.now)
    }

    #[inline]
    fn place(&self, position: usize, from: End) -> Option<Place> {
        let from_top = match from {
            End::Top => position,
            End::Bottom => self.board.len().checked_sub(position)?.checked_sub(1)?,
        };
        self.board.tree.at_position(from_top)
    }
}

impl RankedList for Standings<'_> {
    fn len(&self) -> Result<usize> {
        Ok(self.board.len())
    }

    fn scan<'a>(&'a self, from: End, skip: usize, visit: Visit<Entry<'a>>) -> Result<()> {
        let tree = &self.board.tree;
        let step = |&place: &Place| if from == End::Top { tree.after(place) } else { tree.before(place) };
        for place in std::iter::successors(self.place(skip, from), step) {
            let score = self.score(tree.key(place));
            if visit(Entry { id: tree.name(place).into(), spelling: Spelling::Auto, score })?.is_break() {
                break;
            }
        }
        Ok(())
    }

    fn sorted(&self) -> Option<&dyn SortedList> {
        Some(self)
    }

    fn higher_is_better(&self) -> bool {
        self.board.settings.descends[0]
    }
}

impl SortedList for Standings<'_> {
    fn find(&self, member: &[u8], from: End) -> Result<Option<(usize, Score)>> {
        let tree = &self.board.tree;
        let Some(place) = tree.find(member) else { return Ok(None) };
        let score = self.score(tree.key(place));
        let ahead = tree.count_before(place).entries as usize;
        let position = if from == End::Top { ahead } else { self.board.len() - 1 - ahead };
        Ok(Some((position, score)))
    }

    fn tied_rank(&self, position: usize, _: &Score, ranking: Ranking) -> Result<usize> {
        let tree = &self.board.tree;
        let Some(Place { leaf, at }) = self.place(position, ranking.from) else { return Ok(position) };
        // The runs started up to and including the entry: its own is the last of them.
        let runs = tree.count_before(Place { leaf, at: at + 1 }).runs;
        Ok(match (ranking.ties, ranking.from) {
            (Ties::Dense, End::Top) => runs as usize - 1,
            (Ties::Dense, End::Bottom) => (tree.total().runs - runs) as usize,
            (_, End::Top) => tree.start_of_run(runs - 1),
            (_, End::Bottom) => self.board.len() - tree.start_of_run(runs),
        })
    }

    fn at_least(&self, least: f64) -> Result<Range<usize>> {
        let (tree, descends) = (&self.board.tree, self.higher_is_better());
        let comes_first = |key: &[u64]| (self.score(key).first_column() >= Some(least)) == descends;
        let border = tree.seek(
            |key| if comes_first(key) { Ordering::Less } else { Ordering::Greater },
            |_| Ordering::Equal,
        );
        let border = tree.count_before(border).entries as usize;
        Ok(if descends { 0..border } else { border..self.board.len() })
    }
}
