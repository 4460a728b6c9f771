//! Top-N: one page of the entries that pass.

use super::bounds::ScoreRange;
use super::filter::Filters;
use super::passing::Passing;
use super::rank::{Ranked, walk};
use super::ranked_list::{RankedList, Ranking, go_on_if, positions_from};
use reco_base::error::Result;

/// A page starts with room for at most this many, however many are asked for.
pub(crate) const USUAL_PAGE: usize = 64;

/// Which entries of a list make the page.
#[derive(Default)]
pub struct TopN {
    pub count: usize,
    pub offset: usize,
    pub ranking: Ranking,
    pub scores: ScoreRange,
    /// Ranks count only the entries that pass.
    pub within: bool,
}

pub enum Page<'a> {
    Collected(Vec<Ranked<'a>>),
    /// Consecutive entries of a sorted list. They are read as they are written, so any number takes no memory.
    Run {
        list: &'a dyn RankedList,
        ranking: Ranking,
        start: usize,
        len: usize,
    },
}

impl TopN {
    #[inline]
    pub fn read<'a>(&self, list: &'a dyn RankedList, filters: &Filters) -> Result<Page<'a>> {
        let Self { count, offset, ranking, scores, within } = *self;
        let is_ranked_apart = within && !scores.is_whole();
        if let Some(sorted) = list.sorted().filter(|_| filters.is_empty() && !is_ranked_apart) {
            let positions = positions_from(list, sorted, scores, ranking.from)?;
            let start = positions.start.saturating_add(offset);
            return Ok(Page::Run {
                list,
                ranking,
                start,
                len: count.min(positions.end.saturating_sub(start)),
            });
        }
        if !filters.is_empty() || !scores.is_whole() || count == 0 {
            return Passing::new(list, filters, scores, ranking)?
                .page(offset, count, within)
                .map(Page::Collected);
        }
        let mut page = Vec::with_capacity(count.min(USUAL_PAGE));
        walk(list, ranking, offset, |ranked| {
            page.push(ranked);
            go_on_if(page.len() < count)
        })?;
        Ok(Page::Collected(page))
    }
}

impl<'a> Page<'a> {
    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::Collected(entries) => entries.len(),
            Self::Run { len, .. } => *len,
        }
    }

    /// If it fails, it does so before the first entry.
    #[inline]
    pub fn each(&self, mut visit: impl FnMut(&Ranked<'a>)) -> Result<()> {
        match *self {
            Self::Collected(ref entries) => entries.iter().for_each(visit),
            Self::Run { len: 0, .. } => {}
            Self::Run { list, ranking, start, len } => walk(list, ranking, start, |ranked| {
                visit(&ranked);
                go_on_if(ranked.position + 1 < start + len)
            })?,
        }
        Ok(())
    }
}
