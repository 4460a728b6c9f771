//! Top-N: one page of the entries that pass.

use super::rank::{find_sorted, walk};
use super::{End, Entry, Filters, Ranked, RankedList, Ranking, SortedList, Ties, go_on_if};
use crate::error::Result;
use ahash::AHashSet;

#[derive(Default)]
pub struct Page<'a> {
    pub count: usize,
    pub offset: usize,
    pub ranking: Ranking,
    pub min_score: Option<f64>,
    pub among: Option<AHashSet<&'a [u8]>>,
}

impl<'a> Page<'a> {
    pub fn read(&self, list: &'a dyn RankedList, filters: &Filters) -> Result<Vec<Ranked<'a>>> {
        let (mut start, mut end, mut to_skip) = (0, usize::MAX, self.offset);
        let mut checks_entries = !filters.is_empty() || self.among.is_some();
        match (list.sorted(), &self.among, self.min_score) {
            (Some(sorted), Some(among), _) => return self.read_among(sorted, among, filters),
            (Some(sorted), None, Some(least)) => {
                let (span, len) = (sorted.at_least(least)?, list.len()?);
                (start, end) = match self.ranking.from {
                    End::Top => (span.start, span.end),
                    End::Bottom => (len - span.end, len - span.start),
                };
            }
            (_, _, least) => checks_entries |= least.is_some(),
        }
        if !checks_entries {
            start = start.saturating_add(std::mem::take(&mut to_skip));
        }
        let mut page = Vec::with_capacity(self.count.min(64));
        if !checks_entries && self.ranking.ties == Ties::Position && self.count > 0 && start < end {
            let count = self.count.min(end - start);
            let mut keep = |entry| {
                let position = start + page.len();
                page.push(Ranked { entry, position, rank: position });
                go_on_if(page.len() < count)
            };
            return list.scan(self.ranking.from, start, &mut keep).map(|()| page);
        }
        walk(list, self.ranking, start, |ranked| {
            if ranked.position >= end || self.count == 0 {
                return go_on_if(false);
            }
            if !checks_entries || self.passes(&ranked.entry, filters)? {
                if to_skip == 0 { page.push(ranked) } else { to_skip -= 1 }
            }
            go_on_if(page.len() < self.count)
        })?;
        Ok(page)
    }

    /// Looks the named ids up, so that the list's length does not matter.
    fn read_among(
        &self,
        list: &dyn SortedList,
        among: &AHashSet<&'a [u8]>,
        filters: &Filters,
    ) -> Result<Vec<Ranked<'a>>> {
        let mut found = Vec::new();
        for id in among {
            if let Some(ranked) = find_sorted(list, id, self.ranking)?
                && self.passes(&ranked.entry, filters)?
            {
                found.push(ranked);
            }
        }
        found.sort_unstable_by_key(|ranked| ranked.position);
        Ok(found.into_iter().skip(self.offset).take(self.count).collect())
    }

    fn passes(&self, entry: &Entry, filters: &Filters) -> Result<bool> {
        Ok(self.min_score.is_none_or(|least| entry.score.first_column().is_some_and(|score| score >= least))
            && self.among.as_ref().is_none_or(|among| among.contains(&*entry.id))
            && filters.passes(&entry.id)?)
    }
}
