//! The union or the intersection of boards and sorted sets, as a new board.

use super::leaderboard::Board;
use super::order::SortedMembers;
use super::settings::{Settings, SortKey};
use super::totals::{BATCH, Totals};
use super::weighing::Weighing;
use crate::list::{End, RankedList, go_on_if};
use reco_base::error::{Result, fail};
use std::borrow::Cow;

#[derive(Clone, Copy)]
pub enum Scores<'a> {
    Board(&'a Board),
    /// A sorted set, or a missing key.
    Plain(&'a dyn RankedList),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Aggregate {
    #[default]
    Sum,
    Best,
}

pub struct Combination<'a> {
    /// Each with its weight.
    pub sources: Vec<(Scores<'a>, f64)>,
    pub aggregate: Aggregate,
    pub is_intersection: bool,
}

impl<'a> Combination<'a> {
    /// A copy.
    pub fn of_one(source: Scores<'a>) -> Self {
        Self { sources: vec![(source, 1.0)], aggregate: Aggregate::Sum, is_intersection: false }
    }

    /// Those of the first board, or the defaults. Fails if the sources' scores cannot be added up.
    pub fn shared_settings(&self) -> Result<Settings> {
        let boards = || self.sources.iter().filter_map(|(source, _)| source.board()).map(Board::settings);
        let first = boards().next().cloned().unwrap_or_default();
        if boards().any(|other| other.descends != first.descends) {
            fail!("the boards must have the same columns, in the same ORDER");
        }
        Ok(first)
    }

    pub fn has_a_board(&self) -> bool {
        self.sources.iter().any(|(source, _)| source.board().is_some())
    }

    /// Under `TIES FIRST`, ties are in the order in which the sources first have their members.
    pub fn into_board(self, settings: Settings) -> Result<Board> {
        let mut board = Board::new(settings)?;
        let mut weighings = Vec::new();
        for &(source, weight) in &self.sources {
            weighings.push(Weighing::new(source.settings()?, weight, &board.settings)?);
        }
        let mut totals = Totals::new(board.order.shape(), self.likely_len());
        for (at, weighing) in weighings.iter().enumerate() {
            self.add_source(at, weighing, &board.settings, &mut totals)?;
        }
        let sources_needed = if self.is_intersection { self.sources.len() } else { 1 };
        let entries = totals.best(board.settings.cap.unwrap_or(usize::MAX), sources_needed);
        board.order = SortedMembers::of_sorted(board.order.shape(), &entries);
        if board.settings.first_wins_ties {
            board.next_sequence = totals.len() as u64;
        }
        Ok(board)
    }

    /// A guess at the members in all the boards: they overlap, so it is at most a few times the largest.
    fn likely_len(&self) -> usize {
        let lens = || self.sources.iter().filter_map(|(source, _)| source.board()).map(Board::len);
        lens().sum::<usize>().min(4 * lens().max().unwrap_or(0))
    }

    fn add_source(
        &self,
        at: usize,
        weighing: &Weighing,
        settings: &Settings,
        totals: &mut Totals,
    ) -> Result<()> {
        let merge = |total: &mut [u64], score: &[u64]| {
            match self.aggregate {
                Aggregate::Sum => total.copy_from_slice(&weighing.sum(total, score)?),
                Aggregate::Best if *score < *total => total.copy_from_slice(score),
                Aggregate::Best => {}
            }
            Ok(())
        };
        let may_add = at == 0 || !self.is_intersection;
        let mut batch = Vec::with_capacity(BATCH);
        self.each_of_source(at, weighing, settings, |name, score| {
            if batch.len() == BATCH {
                totals.add(&batch, may_add, merge)?;
                batch.clear();
            }
            batch.push((name, score));
            Ok(())
        })?;
        totals.add(&batch, may_add, merge)
    }

    /// Visits a source's members best first, with their weighed scores.
    fn each_of_source(
        &self,
        at: usize,
        weighing: &Weighing,
        settings: &Settings,
        mut visit: impl FnMut(Cow<'a, [u8]>, SortKey) -> Result<()>,
    ) -> Result<()> {
        match self.sources[at] {
            (Scores::Board(source), _) => {
                let mut visited = Ok(());
                source.order.each(End::Top, 0, |name, key| {
                    visited = weighing.of_key(key).and_then(|score| visit(name.into(), score));
                    visited.is_ok()
                });
                visited
            }
            (Scores::Plain(list), weight) => {
                // Nothing can overtake the first members of a copy, so its cap ends it.
                let is_copy = self.sources.len() == 1 && weight == 1.0;
                let mut left = match settings.cap {
                    Some(cap) if is_copy => cap,
                    _ => usize::MAX,
                };
                let best_end = if settings.descends[0] { End::Top } else { End::Bottom };
                list.scan(best_end, 0, &mut |entry| {
                    let score = weighing.of_plain(entry.score.first_column().unwrap_or_default())?;
                    visit(entry.id, score)?;
                    left -= 1;
                    go_on_if(left > 0)
                })
            }
        }
    }
}

impl<'a> Scores<'a> {
    fn board(self) -> Option<&'a Board> {
        if let Self::Board(board) = self { Some(board) } else { None }
    }

    /// `None` for a missing key, which fits any board.
    fn settings(self) -> Result<Option<Settings>> {
        Ok(match self {
            Self::Board(board) => Some(board.settings.clone()),
            Self::Plain(list) if list.len()? == 0 => None,
            Self::Plain(_) => Some(Settings::default()),
        })
    }
}
