//! Makes a new board from the union or the intersection of boards and sorted sets, for `RECO.BOARD.STORE` and for the
//! `FROM` of `RECO.BOARD.CREATE`.

use super::leaderboard::Board;
use super::order::SortedMembers;
use super::settings::{Settings, SortKey};
use super::totals::{BATCH, Totals};
use super::weighing::Weighing;
use crate::list::{End, RankedList, go_on_if};
use reco_base::error::{Result, fail};
use std::borrow::Cow;

/// One source of a combination: members with their scores.
#[derive(Clone, Copy)]
pub enum Scores<'a> {
    Board(&'a Board),
    /// A sorted set, or the empty list that stands for a missing key.
    Plain(&'a dyn RankedList),
}

/// The rule that gives a member one score when several sources have the member.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Aggregate {
    /// Adds the scores, column by column.
    #[default]
    Sum,
    /// Takes the score that ranks best on the new board.
    Best,
}

/// A description of a board that is to be made from other boards and sorted sets.
pub struct Combination<'a> {
    /// The sources, each with the weight by which its scores are multiplied.
    pub sources: Vec<(Scores<'a>, f64)>,
    pub aggregate: Aggregate,
    /// Whether to keep only the members that are in every source. Otherwise the result is the union.
    pub is_intersection: bool,
}

impl<'a> Combination<'a> {
    /// Returns the combination that copies one source with its scores unchanged.
    pub fn of_one(source: Scores<'a>) -> Self {
        Self { sources: vec![(source, 1.0)], aggregate: Aggregate::Sum, is_intersection: false }
    }

    /// Returns the settings for the result: those of the first source that is a board, or the defaults if none is.
    /// Fails if the boards differ in their number of columns or in the columns' directions.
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

    /// Combines the sources into a new board with these settings. Fails if a source's scores do not suit the settings,
    /// or if an integer score overflows.
    ///
    /// Under `TIES FIRST`, tied members rank in the order in which they are first met, going through the sources in
    /// turn and through each from its best member.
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

    /// Guesses how many members the result will have, so that room can be made for them. Boards usually overlap, so the
    /// guess is the sum of their sizes, but at most four times the largest. Sorted sets are not counted.
    fn likely_len(&self) -> usize {
        let lens = || self.sources.iter().filter_map(|(source, _)| source.board()).map(Board::len);
        lens().sum::<usize>().min(4 * lens().max().unwrap_or(0))
    }

    /// Adds the weighted scores of the source with index `at` to `totals`.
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

    /// Calls `visit` with the name and the weighted score of each member of the source with index `at`, best first.
    /// `settings` are those of the new board.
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
                // A plain copy keeps the source's order, so the scan can stop once it has filled the new board's cap.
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

    /// Returns the settings that describe this source's scores, which for a sorted set are the defaults. A missing key
    /// has no scores and so suits any board: it gives `None`.
    fn settings(self) -> Result<Option<Settings>> {
        Ok(match self {
            Self::Board(board) => Some(board.settings.clone()),
            Self::Plain(list) if list.len()? == 0 => None,
            Self::Plain(_) => Some(Settings::default()),
        })
    }
}
