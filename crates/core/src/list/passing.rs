//! Finds the entries of a list that pass a call's filters and its bounds on scores.
//!
//! Any list can be scanned, with a test of each entry. A sorted list allows two other strategies, which are cheaper if
//! a filter is small beside the stretch of the list that a scan would cover:
//!
//! - With `AMONG` or `IN`, the ids that may pass are looked up in the list, and sorted by their positions.
//! - With only `EXCLUDE` and `NOTIN`, the ids that fail are looked up. The read can then jump to any offset, as it
//!   would without filters, by allowing for the failing entries that it jumps over.
//!
//! So `OFFSET 50000` on a large board with three excluded ids takes three look-ups and a jump, and not 50,000 tests.

use super::bounds::ScoreRange;
use super::entry::{Entry, Score, Spelling};
use super::filter::{Filters, Listing};
use super::rank::{Ranked, Ranker, walk};
use super::ranked_list::{End, RankedList, Ranking, SortedList, Ties, Visit, go_on_if, positions_from};
use crate::collections::first_not_before;
use reco_base::error::Result;
use std::ops::Range;

/// A ranked list as a call sees it through its filters and bounds: only the entries that pass are there.
pub struct Passing<'a, 'f> {
    pub(super) list: &'a dyn RankedList,
    pub(super) filters: &'f Filters<'f>,
    scores: ScoreRange,
    pub(super) ranking: Ranking,
    /// The stretch of the list, counted from the ranking's end, outside which no entry passes. In a sorted list it
    /// follows from the bounds on scores. In any other list it is unlimited.
    positions: Range<usize>,
    strategy: Strategy<'a>,
}

/// How the passing entries are found. Entries that a variant holds are in the order of the ranking, with their
/// positions and ranks in the whole list.
enum Strategy<'a> {
    /// Scan the list, and test each entry.
    Scan,
    /// These are all the entries that pass, so the list need not be read again.
    Only(Vec<Ranked<'a>>),
    /// Every entry within `Passing::positions` passes, except for the ones that are held here.
    AllBut(&'a dyn SortedList, Vec<Ranked<'a>>),
}

impl<'a, 'f> Passing<'a, 'f> {
    pub fn new(
        list: &'a dyn RankedList,
        filters: &'f Filters<'f>,
        scores: ScoreRange,
        ranking: Ranking,
    ) -> Result<Self> {
        let mut passing =
            Self { list, filters, scores, ranking, positions: 0..usize::MAX, strategy: Strategy::Scan };
        if filters.lets_none_pass() {
            passing.strategy = Strategy::Only(Vec::new());
        } else if let Some(sorted) = list.sorted() {
            passing.positions = positions_from(list, sorted, scores, ranking.from)?;
            if filters.is_empty() {
                passing.strategy = Strategy::AllBut(sorted, Vec::new());
            }
        }
        Ok(passing)
    }

    /// The list as a sorted one, if looking ids up in it is still a choice: it can jump, and the strategy is to scan.
    fn list_to_look_up_in(&self) -> Option<&'a dyn SortedList> {
        self.list.sorted().filter(|sorted| matches!(self.strategy, Strategy::Scan) && sorted.can_jump())
    }

    /// Picks the cheapest strategy for a read in which a scan would have to test this many entries, and does any
    /// look-ups that the strategy needs. It fails if the strategy would exceed the limit on steps.
    pub(super) fn plan_for(&mut self, entries: usize) -> Result<()> {
        let Some(sorted) = self.list_to_look_up_in() else { return Ok(()) };
        let entries = entries.min(self.positions.len());
        let total_len =
            |listings: &[&dyn Listing]| listings.iter().map(|listing| listing.len()).sum::<usize>();
        if let Some(shortlist) = self.filters.shortlist().filter(|shortlist| shortlist.len() <= entries) {
            let passes = |id: &[u8]| self.filters.passes_all_but(id, Some(shortlist));
            self.strategy = Strategy::Only(self.look_up(sorted, &[shortlist], passes)?);
        } else if let Some(exceptions) = self.filters.exceptions().filter(|all| total_len(all) < entries) {
            self.strategy = Strategy::AllBut(sorted, self.look_up(sorted, &exceptions, |_| Ok(true))?);
        } else {
            self.filters.expect_tests(entries)?;
        }
        Ok(())
    }

    /// Looks up the ids of the listings in the list. Gives the entries that are within `self.positions` and for which
    /// `is_wanted` is true, in order and each once.
    fn look_up(
        &self,
        sorted: &dyn SortedList,
        listings: &[&dyn Listing],
        is_wanted: impl Fn(&[u8]) -> Result<bool>,
    ) -> Result<Vec<Ranked<'a>>> {
        let mut found = Vec::new();
        for listing in listings {
            self.filters.take_steps(listing.len())?;
            for id in listing.ids()? {
                if let Some((position, score)) = sorted.find(&id, self.ranking.from)?
                    && self.positions.contains(&position)
                    && is_wanted(&id)?
                {
                    let rank = self.ranking.rank_in(sorted, position, &score)?;
                    found.push(Ranked {
                        entry: Entry { id: id.into(), spelling: Spelling::Auto, score },
                        position,
                        rank,
                    });
                }
            }
        }
        found.sort_unstable_by_key(|ranked| ranked.position);
        found.dedup_by_key(|ranked| ranked.position);
        Ok(found)
    }

    /// Counts the entries that pass.
    pub fn len(&mut self) -> Result<usize> {
        self.plan_for(usize::MAX)?;
        match &self.strategy {
            Strategy::Only(entries) => Ok(entries.len()),
            Strategy::AllBut(_, failing) => Ok(self.positions.len() - failing.len()),
            Strategy::Scan if self.filters.is_empty() && self.scores.is_whole() => self.list.len(),
            Strategy::Scan => {
                let mut len = 0;
                self.walk(0, false, &mut |_| {
                    len += 1;
                    go_on_if(true)
                })?;
                Ok(len)
            }
        }
    }

    /// Gives up to `count` passing entries, after the first `offset` of them. If `within` is true, positions and ranks
    /// count only the entries that pass, and otherwise all the entries of the list.
    pub fn page(&mut self, offset: usize, count: usize, within: bool) -> Result<Vec<Ranked<'a>>> {
        if count == 0 {
            return Ok(Vec::new());
        }
        // `listed` is the number of ids in a shortlist that is worth looking up: one no longer than the list.
        let shortlist = self.filters.shortlist().filter(|_| self.list_to_look_up_in().is_some());
        let Some(listed) = shortlist.map(Listing::len).filter(|&listed| listed <= self.positions.len())
        else {
            self.plan_for(offset)?;
            if self.list_to_look_up_in().is_some() {
                self.filters.expect_tests(offset.saturating_add(count).min(self.positions.len()))?;
            }
            return self.collect(offset, count, within);
        };
        // If the shortlist's ids are spread evenly over the list, a scan meets one in every `spacing` entries, and may
        // fill the page for less than it costs to look them all up. They may not be spread evenly, so the scan is cut
        // off once it has tested as many entries as the shortlist has ids.
        let spacing = self.positions.len() / listed.max(1);
        if offset.saturating_add(count).saturating_mul(spacing) < listed {
            let end = std::mem::replace(&mut self.positions.end, self.positions.start + listed);
            let page = self.collect(offset, count, within)?;
            self.positions.end = end;
            if page.len() == count {
                return Ok(page);
            }
        }
        self.plan_for(usize::MAX)?;
        self.collect(offset, count, within)
    }

    /// Reads a page by the strategy that has been picked. `count` must not be 0.
    fn collect(&self, offset: usize, count: usize, within: bool) -> Result<Vec<Ranked<'a>>> {
        let mut page = Vec::new();
        self.walk(offset, within, &mut |ranked| {
            page.push(ranked);
            go_on_if(page.len() < count)
        })?;
        Ok(page)
    }

    /// Converts the position of a passing entry in the whole list to its position among the entries that pass. Gives
    /// `None` unless the failing entries have been looked up.
    pub(super) fn position_within(&self, position: usize) -> Option<usize> {
        let Strategy::AllBut(_, failing) = &self.strategy else { return None };
        Some(position - self.positions.start - failing.partition_point(|failed| failed.position < position))
    }

    /// Visits the entries that pass, after the first `skip` of them. If `within` is true, their positions and ranks
    /// count only the entries that pass.
    pub(super) fn walk(&self, skip: usize, within: bool, visit: Visit<Ranked<'a>>) -> Result<()> {
        let (mut ranker, mut passed) = (Ranker::new(self.ranking.ties), 0);
        let mut pass = |ranked: Ranked<'a>, position: usize, first_rank: Option<usize>| {
            let ranked = if within { ranker.rank(ranked.entry, position, first_rank) } else { ranked };
            if position < skip { go_on_if(true) } else { visit(ranked) }
        };
        match &self.strategy {
            Strategy::Only(entries) => {
                for (position, ranked) in entries.iter().enumerate() {
                    if pass(ranked.clone(), position, None)?.is_break() {
                        break;
                    }
                }
                Ok(())
            }
            Strategy::Scan => self.walk_list(self.positions.start, &mut |ranked| {
                if !self.scores.contains(&ranked.entry.score) || !self.filters.passes(&ranked.entry.id)? {
                    return go_on_if(true);
                }
                passed += 1;
                pass(ranked, passed - 1, None)
            }),
            Strategy::AllBut(sorted, failing) => {
                // The walk would start at `skip` if no entry failed. Each failing entry before the start moves it one
                // further. `failing[at]` is before the start if it has at most `skip` passing entries ahead of it.
                let start_if_all_passed = self.positions.start.saturating_add(skip);
                let mut next_failing =
                    first_not_before(0..failing.len(), |at| failing[at].position - at <= start_if_all_passed);
                let start = start_if_all_passed.saturating_add(next_failing);
                self.walk_list(start, &mut |ranked| {
                    if failing.get(next_failing).is_some_and(|failed| failed.position == ranked.position) {
                        next_failing += 1;
                        return go_on_if(true);
                    }
                    let is_first = within && passed == 0;
                    let first_rank =
                        if is_first { Some(self.rank_within(*sorted, failing, &ranked)?) } else { None };
                    passed += 1;
                    pass(ranked, skip + passed - 1, first_rank)
                })
            }
        }
    }

    /// Visits every entry, passing or not, from position `start` to the end of `self.positions`.
    fn walk_list(&self, start: usize, visit: Visit<Ranked<'a>>) -> Result<()> {
        if start >= self.positions.end {
            return Ok(());
        }
        walk(self.list, self.ranking, start, |ranked| {
            if ranked.position < self.positions.end { visit(ranked) } else { go_on_if(false) }
        })
    }

    /// Converts a passing entry's rank in the whole list to its rank among the entries that pass. `failing` are all the
    /// entries within `self.positions` that do not pass.
    ///
    /// The bounds on scores never cut through a run of equal scores, so a new run starts at the first position.
    fn rank_within(&self, sorted: &dyn SortedList, failing: &[Ranked], ranked: &Ranked) -> Result<usize> {
        let ahead = &failing[..failing.partition_point(|failed| failed.rank < ranked.rank)];
        if self.ranking.ties != Ties::Dense {
            return Ok(ranked.rank - self.positions.start - ahead.len());
        }
        // A dense rank counts runs of equal scores. It loses the runs before the bounds, and those whose entries all
        // fail.
        let mut runs_gone = 0;
        self.walk_list(self.positions.start, &mut |first| {
            runs_gone = first.rank;
            go_on_if(false)
        })?;
        for run in ahead.chunk_by(|one, next| one.rank == next.rank) {
            runs_gone +=
                usize::from(run.len() == self.run_len(sorted, run[0].position, &run[0].entry.score)?);
        }
        Ok(ranked.rank - runs_gone)
    }

    /// Counts the entries of the whole list that tie with the entry at `position`, which has this score. The entry
    /// itself is among them.
    fn run_len(&self, sorted: &dyn SortedList, position: usize, score: &Score) -> Result<usize> {
        let (len, from) = (self.list.len()?, self.ranking.from);
        let other_end = if from == End::Top { End::Bottom } else { End::Top };
        let before = sorted.tied_rank(position, score, Ranking { from, ties: Ties::Shared })?;
        let after =
            sorted.tied_rank(len - 1 - position, score, Ranking { from: other_end, ties: Ties::Shared })?;
        Ok(len - before - after)
    }
}
