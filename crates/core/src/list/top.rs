//! Top-N: one page of the entries that pass.

use super::entry::Entry;
use super::filter::Filters;
use super::rank::{Ranked, find_sorted, walk};
use super::ranked_list::{End, RankedList, Ranking, SortedList, Ties, go_on_if};
use ahash::AHashSet;
use reco_base::error::Result;
use std::ops::Range;

/// A page starts with room for at most this many, however many are asked for.
pub(crate) const USUAL_PAGE: usize = 64;

/// Which entries of a list make the page.
#[derive(Default)]
pub struct TopN {
    pub count: usize,
    pub offset: usize,
    pub ranking: Ranking,
    pub min_score: Option<f64>,
}

impl TopN {
    pub fn read<'a>(&self, list: &'a dyn RankedList, filters: &Filters<'a>) -> Result<Vec<Ranked<'a>>> {
        let mut positions = 0..usize::MAX;
        let mut checks_entries = !filters.is_empty();
        match (list.sorted(), filters.among(), self.min_score) {
            (Some(sorted), Some(among), _) => return self.read_among(sorted, among, filters),
            (Some(sorted), None, Some(least)) => {
                positions = sorted.at_least(least)?;
                if self.ranking.from == End::Bottom {
                    let len = list.len()?;
                    positions = len - positions.end..len - positions.start;
                }
            }
            _ => checks_entries |= self.min_score.is_some(),
        }
        if checks_entries {
            return self.read_passing(list, positions, self.offset, Some(filters));
        }
        // Every entry counts, so the offset is a jump.
        positions.start = positions.start.saturating_add(self.offset);
        if self.ranking.ties == Ties::Position && self.count > 0 && !positions.is_empty() {
            return self.read_run(list, positions);
        }
        self.read_passing(list, positions, 0, None)
    }

    /// The usual read: consecutive entries, ranked by position.
    #[inline]
    fn read_run<'a>(&self, list: &'a dyn RankedList, positions: Range<usize>) -> Result<Vec<Ranked<'a>>> {
        let count = self.count.min(positions.len());
        let mut page = Vec::with_capacity(count.min(USUAL_PAGE));
        list.scan(self.ranking.from, positions.start, &mut |entry| {
            let position = positions.start + page.len();
            page.push(Ranked { entry, position, rank: position });
            go_on_if(page.len() < count)
        })?;
        Ok(page)
    }

    /// Without `filters`, every entry passes.
    fn read_passing<'a>(
        &self,
        list: &'a dyn RankedList,
        positions: Range<usize>,
        mut to_skip: usize,
        filters: Option<&Filters>,
    ) -> Result<Vec<Ranked<'a>>> {
        let mut page = Vec::with_capacity(self.count.min(USUAL_PAGE));
        walk(list, self.ranking, positions.start, |ranked| {
            if ranked.position >= positions.end || self.count == 0 {
                return go_on_if(false);
            }
            if let Some(filters) = filters
                && !self.passes(&ranked.entry, filters)?
            {
                return go_on_if(true);
            }
            if to_skip == 0 {
                page.push(ranked)
            } else {
                to_skip -= 1
            }
            go_on_if(page.len() < self.count)
        })?;
        Ok(page)
    }

    /// Looks the named ids up, so that the list's length does not matter.
    fn read_among<'a>(
        &self,
        list: &dyn SortedList,
        among: &AHashSet<&'a [u8]>,
        filters: &Filters,
    ) -> Result<Vec<Ranked<'a>>> {
        let mut found = Vec::new();
        for id in among {
            found.extend(find_sorted(list, id, self.ranking)?);
        }
        found.sort_unstable_by_key(|ranked| ranked.position);
        let mut passing = Vec::new();
        for ranked in found {
            if passing.len() == self.offset.saturating_add(self.count) {
                break;
            }
            if self.passes(&ranked.entry, filters)? {
                passing.push(ranked);
            }
        }
        Ok(passing.into_iter().skip(self.offset).collect())
    }

    fn passes(&self, entry: &Entry, filters: &Filters) -> Result<bool> {
        if let Some(least) = self.min_score {
            let reaches_it = entry.score.first_column().is_some_and(|score| score >= least);
            if !reaches_it {
                return Ok(false);
            }
        }
        filters.passes(&entry.id)
    }
}
