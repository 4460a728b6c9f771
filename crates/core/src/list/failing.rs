//! Finds the entries that fail by looking the ids of `EXCLUDE` and `NOTIN` up in a sorted list. Positions and ranks in
//! the whole list can then be converted to those among the other entries, without a scan.

use super::entry::Score;
use super::filter::Listing;
use super::ranked_list::{End, Ranking, SortedList, Ties};
use crate::collections::first_not_before;
use reco_base::error::Result;
use std::cell::OnceCell;
use std::ops::Range;

/// The entries of a sorted list that do not pass, in the order of a ranking.
pub(super) struct Failing<'a> {
    list: &'a dyn SortedList,
    list_len: usize,
    ranking: Ranking,
    entries: Vec<Failed>,
    /// The dense ranks of the runs of equal scores whose entries all fail, in order. They are found when first needed.
    vanished_runs: OnceCell<Vec<usize>>,
}

/// Where a failing entry stands in the whole list.
struct Failed {
    position: usize,
    rank: usize,
    score: Score,
}

impl<'a> Failing<'a> {
    /// Looks up the ids of the listings, and keeps those that are at one of these `positions`.
    pub fn look_up(
        list: &'a dyn SortedList,
        list_len: usize,
        ranking: Ranking,
        positions: &Range<usize>,
        listings: &[&dyn Listing],
    ) -> Result<Self> {
        let mut entries = Vec::new();
        for listing in listings {
            for id in listing.ids()?.iter() {
                if let Some((position, score)) = list.find(id, ranking.from)?
                    && positions.contains(&position)
                {
                    entries.push(Failed { position, rank: ranking.rank_in(list, position, &score)?, score });
                }
            }
        }
        entries.sort_unstable_by_key(|failed| failed.position);
        entries.dedup_by_key(|failed| failed.position);
        Ok(Self { list, list_len, ranking, entries, vanished_runs: OnceCell::new() })
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The position of the failing entry that has `at` others before it.
    pub fn position(&self, at: usize) -> Option<usize> {
        Some(self.entries.get(at)?.position)
    }

    pub fn count_before(&self, position: usize) -> usize {
        self.entries.partition_point(|failed| failed.position < position)
    }

    /// Counts the failing entries before the passing entry that would be at `position` if they were taken out.
    pub fn count_before_passing(&self, position: usize) -> usize {
        first_not_before(0..self.len(), |at| self.entries[at].position - at <= position)
    }

    /// By how much this rank in the whole list falls if the failing entries are taken out.
    pub fn ranks_lost_before(&self, rank: usize) -> Result<usize> {
        if self.ranking.ties != Ties::Dense {
            return Ok(self.entries.partition_point(|failed| failed.rank < rank));
        }
        if self.vanished_runs.get().is_none() {
            let _ = self.vanished_runs.set(self.find_vanished_runs()?);
        }
        Ok(self.vanished_runs.get().map_or(0, |runs| runs.partition_point(|&run| run < rank)))
    }

    fn find_vanished_runs(&self) -> Result<Vec<usize>> {
        let mut ranks = Vec::new();
        for run in self.entries.chunk_by(|one, next| one.rank == next.rank) {
            if run.len() == self.run_len(&run[0])? {
                ranks.push(run[0].rank);
            }
        }
        Ok(ranks)
    }

    /// Counts the entries of the whole list that tie with this one, which is among them.
    fn run_len(&self, Failed { position, score, .. }: &Failed) -> Result<usize> {
        let (len, from) = (self.list_len, self.ranking.from);
        let other_end = if from == End::Top { End::Bottom } else { End::Top };
        let shared = |from| Ranking { from, ties: Ties::Shared };
        let before = self.list.tied_rank(*position, score, shared(from))?;
        let after = self.list.tied_rank(len - 1 - position, score, shared(other_end))?;
        Ok(len - before - after)
    }
}
