//! Decides where a page ends: after a number of entries or, under `WITHTIES`, after all that tie with the last of
//! those.

use super::rank::Ranked;
use super::ranked_list::go_on_if;
use reco_base::error::Result;
use std::ops::ControlFlow;

/// How many entries a page is to have.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub count: usize,
    /// True if the page goes on through the entries that tie with its last one.
    pub with_ties: bool,
}

impl From<usize> for Extent {
    fn from(count: usize) -> Self {
        Self { count, with_ties: false }
    }
}

impl Extent {
    /// Adds the next entry to a page if it belongs there, and breaks off once the page is known to be complete. `count`
    /// must not be 0.
    #[inline]
    pub(super) fn add<'a>(self, page: &mut Vec<Ranked<'a>>, next: Ranked<'a>) -> Result<ControlFlow<()>> {
        let is_tied = |last: &Ranked| last.entry.score.ties_with(&next.entry.score);
        if page.len() >= self.count && !page.last().is_some_and(is_tied) {
            return go_on_if(false);
        }
        page.push(next);
        go_on_if(page.len() < self.count || self.with_ties)
    }
}
