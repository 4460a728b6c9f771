//! Cuts the page of `RECO.TOPN` from a ranked list.

use super::bounds::ScoreRange;
use super::extent::Extent;
use super::filter::Filters;
use super::passing::Passing;
use super::rank::{Ranked, walk};
use super::ranked_list::{End, RankedList, Ranking, go_on_if, positions_from};
use reco_base::error::Result;

/// The most entries for which a new page reserves memory. A call may ask for far more than its list has.
pub(crate) const USUAL_PAGE: usize = 64;

/// A request for one page of a list: how many entries, from where, and how they are ranked.
#[derive(Default)]
pub struct TopN {
    pub extent: Extent,
    /// The number of passing entries to skip before the page.
    pub offset: usize,
    pub ranking: Ranking,
    pub scores: ScoreRange,
    /// True if ranks count only the entries that pass, as `WITHIN` asks, and not all the entries of the list.
    pub within: bool,
    /// True if the caller will not look at positions and ranks, so that they may be counted in the cheapest way.
    pub ignores_ranks: bool,
}

/// The entries that a [`TopN`] has picked, ready to be written as a reply.
pub enum Page<'a> {
    /// Entries that have been read into memory.
    Collected(Vec<Ranked<'a>>),
    /// `len` consecutive entries of a sorted list, from position `start`. They are read only while the reply is
    /// written, so a page of any size takes no memory.
    Run { list: &'a dyn RankedList, ranking: Ranking, start: usize, len: usize },
}

impl TopN {
    /// Picks the page from the entries of the list that pass the filters and the bounds on scores.
    #[inline]
    pub fn read<'a>(&self, list: &'a dyn RankedList, filters: &Filters) -> Result<Page<'a>> {
        let Self {
            extent: extent @ Extent { count, with_ties },
            offset,
            ranking,
            scores,
            within,
            ignores_ranks,
        } = *self;
        let ranks_within_bounds = within && !scores.is_whole();
        if let Some(sorted) = list.sorted().filter(|_| filters.is_empty() && !ranks_within_bounds) {
            let positions = positions_from(list, sorted, scores, ranking.from)?;
            let start = positions.start.saturating_add(offset);
            let mut len = count.min(positions.end.saturating_sub(start));
            if with_ties && len > 0 {
                len += count_ties_after(list, ranking.from, start + len - 1)?;
            }
            return Ok(Page::Run { list, ranking, start, len });
        }
        if !filters.is_empty() || !scores.is_whole() || count == 0 {
            return Passing::new(list, filters, scores, ranking)?
                .page(offset, extent, within || ignores_ranks)
                .map(Page::Collected);
        }
        let mut page = Vec::with_capacity(count.min(USUAL_PAGE));
        walk(list, ranking, offset, |ranked| extent.add(&mut page, ranked))?;
        Ok(Page::Collected(page))
    }
}

/// Counts the entries that follow the one at `position`, from the end `from`, and tie with it.
fn count_ties_after(list: &dyn RankedList, from: End, position: usize) -> Result<usize> {
    let (mut score, mut ties) = (None, 0);
    list.scan(from, position, &mut |entry| {
        let Some(score) = &score else {
            score = Some(entry.score);
            return go_on_if(true);
        };
        let is_tied = entry.score.ties_with(score);
        ties += usize::from(is_tied);
        go_on_if(is_tied)
    })?;
    Ok(ties)
}

impl<'a> Page<'a> {
    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::Collected(entries) => entries.len(),
            Self::Run { len, .. } => *len,
        }
    }

    /// Visits the page's entries in order. Any failure comes before the first visit, so a reply is never half written.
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
