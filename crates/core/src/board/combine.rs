//! Makes a new board from the union or the intersection of boards and sorted sets, for `RECO.BOARD.STORE` and for the
//! `FROM` of `RECO.BOARD.CREATE`.

use super::leaderboard::Board;
use super::order::SortedMembers;
use super::scores::Scores;
use super::settings::Settings;
use super::totals::{BATCH, Totals};
use super::weighing::Weighing;
use crate::list::{End, IdList, go_on_if};
use reco_base::error::{Result, fail};
use serde::{Deserialize, Serialize};

/// How many times as many members as the smallest source of an intersection another must have, for it to be quicker to
/// look the smallest one's members up in it than to read it.
const LOOK_UP_RATIO: usize = 8;

/// The rule that gives a member one score when several sources have the member.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Aggregate {
    /// Adds the scores, column by column.
    #[default]
    Sum,
    /// Takes the score that ranks best on the new board.
    Best,
}

impl Aggregate {
    /// Each word that `AGGREGATE` takes, with the rule that it stands for.
    pub const CHOICES: [(&str, Self); 2] = [("SUM", Self::Sum), ("BEST", Self::Best)];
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
        let shortlist = self.shortlist()?;
        let likely_len = match (&shortlist, board.settings.cap) {
            (Some(shortlist), _) => shortlist.len(),
            (None, Some(cap)) if self.is_copy() => cap.min(self.likely_len()),
            _ => self.likely_len(),
        };
        let mut totals = Totals::new(board.order.shape(), likely_len);
        for (at, weighing) in weighings.iter().enumerate() {
            self.add_source(at, weighing, &board.settings, shortlist.as_ref(), &mut totals)?;
        }
        let sources_needed = if self.is_intersection { self.sources.len() } else { 1 };
        let entries = totals.best(board.settings.cap.unwrap_or(usize::MAX), sources_needed);
        board.order = SortedMembers::of_sorted(board.order.shape(), &entries);
        if board.settings.first_wins_ties {
            board.next_sequence = totals.len() as u64;
        }
        Ok(board)
    }

    /// Whether the result has the scores of one source as they are.
    fn is_copy(&self) -> bool {
        matches!(self.sources[..], [(_, 1.0)])
    }

    /// Lists the members of the smallest source, if this is an intersection with a much larger one.
    fn shortlist(&self) -> Result<Option<IdList>> {
        let sources = || self.sources.iter().map(|&(source, _)| source);
        let Some(smallest) = sources().min_by_key(|source| source.len()) else { return Ok(None) };
        if !self.is_intersection || sources().all(|source| source.len() <= LOOK_UP_RATIO * smallest.len()) {
            return Ok(None);
        }
        let mut names = IdList::with_room_for(smallest.len());
        match smallest {
            Scores::Board(board) => board.order.each(End::Top, 0, |name, _| {
                names.push(name);
                true
            }),
            Scores::Plain(list) => list.scan(End::Top, 0, &mut |entry| {
                names.push(&entry.id);
                go_on_if(true)
            })?,
        }
        Ok(Some(names))
    }

    /// Guesses how many members the result will have, so that room can be made for them. Boards usually overlap, so the
    /// guess is the sum of their sizes, but at most four times the largest. Sorted sets are not counted.
    fn likely_len(&self) -> usize {
        let lens = || self.sources.iter().filter_map(|(source, _)| source.board()).map(Board::len);
        lens().sum::<usize>().min(4 * lens().max().unwrap_or(0))
    }

    /// Adds the weighted scores of the source with index `at` to `totals`. Members that are not on the `shortlist`, if
    /// there is one, may be left out.
    fn add_source(
        &self,
        at: usize,
        weighing: &Weighing,
        settings: &Settings,
        shortlist: Option<&IdList>,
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
        let visit = |name, score| {
            if batch.len() == BATCH {
                totals.add(&batch, may_add, merge)?;
                batch.clear();
            }
            batch.push((name, score));
            Ok(())
        };
        let source = self.sources[at].0;
        match shortlist.filter(|names| source.len() > LOOK_UP_RATIO * names.len()) {
            Some(names) => source.each_of_named(names, weighing, settings, visit)?,
            None => source.each(settings.cap.filter(|_| self.is_copy()), weighing, settings, visit)?,
        }
        totals.add(&batch, may_add, merge)
    }
}
