//! Finds the entries of a list that pass a call's filters and its bounds on scores.
//!
//! Any list can be scanned, with a test of each entry. A sorted list allows two other strategies, which are cheaper if
//! a filter is small beside the stretch of the list that a scan would cover:
//!
//! - With `AMONG` or `IN`, the ids that may pass are looked up in the list, and put in its order.
//!   A catalogue's `FILTER` counts as such a set, once it has been *narrowed* to the ids that pass.
//! - With only `EXCLUDE` and `NOTIN`, the ids that fail are looked up. The read can then jump to any offset, as it
//!   would without filters, by allowing for the failing entries that it jumps over.
//!
//! So `OFFSET 50000` on a large board with three excluded ids takes three look-ups and a jump, and not 50,000 tests.

use super::bounds::ScoreRange;
use super::entry::Score;
use super::extent::Extent;
use super::failing::Failing;
use super::filter::{Filters, Indexed, Listing};
use super::rank::{Ranked, Ranker, walk};
use super::ranked_list::{
    RankedList, Ranking, SortedList, Ties, Visit, go_on_if, positions_from, price_of_scanning,
};
use super::shortlisted::Shortlisted;
use crate::work::price;
use reco_base::error::Result;
use smallvec::SmallVec;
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

/// How the passing entries are found.
enum Strategy<'a> {
    /// Scan the list, and test each entry.
    Scan,
    /// These are all the entries that pass, so the list need not be read again.
    Only(Shortlisted),
    /// Every entry within `Passing::positions` passes, except for the ones that are held here.
    AllBut(Failing<'a>),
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
            passing.strategy = Strategy::Only(Shortlisted::default());
        } else if let Some(sorted) = list.sorted() {
            passing.positions = positions_from(list, sorted, scores, ranking.from)?;
            if filters.is_empty() {
                passing.allow_for(sorted, &[])?;
            }
        }
        Ok(passing)
    }

    /// The list as a sorted one, if looking ids up in it is still a choice: it can jump, and the strategy is to scan.
    fn list_to_look_up_in(&self) -> Option<&'a dyn SortedList> {
        self.list.sorted().filter(|sorted| matches!(self.strategy, Strategy::Scan) && sorted.can_jump())
    }

    /// The least that a scan of this many entries costs, or of all the entries within the bounds if they are fewer.
    fn price_of_testing(&self, entries: usize) -> usize {
        let entries = entries.min(self.positions.len());
        entries.saturating_mul(price_of_scanning(self.list)).saturating_add(self.filters.least_price(entries))
    }

    /// How many entries a scan can test for this price.
    fn entries_tested_for(&self, price: usize) -> usize {
        (price / self.price_of_testing(1).max(1)).min(self.positions.len())
    }

    /// What it costs to test this many entries or, if that is cheaper, to look up the shortlist that there is already.
    fn price_without_narrowing(&self, entries: usize) -> usize {
        let look_ups =
            self.filters.shortlist().map_or(usize::MAX, |shortlist| self.price_of_sorting(shortlist.len()));
        self.price_of_testing(entries).min(look_ups)
    }

    /// What it costs to look this many ids up, and to put them in the list's order.
    fn price_of_sorting(&self, ids: usize) -> usize {
        price::look_ups(ids, self.list.sorted().map_or(0, |sorted| sorted.prices().sort_key) + price::SORTING)
    }

    /// The list without the entries that fail `FILTER`, if there is one, and if no other strategy could do better.
    fn prefiltered(&self) -> Option<&'a dyn RankedList> {
        let is_plain_scan = matches!(self.strategy, Strategy::Scan) && self.scores.is_whole();
        self.list.prefiltered().filter(|_| is_plain_scan && self.filters.shortlist().is_none())
    }

    /// Pays for looking up each id of the listings at this price, if that is no dearer than a scan of this many entries.
    /// Returns whether it has paid.
    fn pay_for_look_ups(&self, listings: &[&dyn Listing], each: usize, entries: usize) -> Result<bool> {
        let price = listings.iter().map(|listing| price::look_ups(listing.len(), each)).sum();
        let is_cheaper = price <= self.price_of_testing(entries);
        if is_cheaper {
            self.filters.work().spend(price)?;
        }
        Ok(is_cheaper)
    }

    /// Picks the cheapest strategy for a read in which a scan would have to test this many entries, and does any
    /// look-ups that the strategy needs.
    pub(super) fn plan_for(&mut self, entries: usize) -> Result<()> {
        let Some(sorted) = self.list_to_look_up_in() else { return Ok(()) };
        self.filters.narrow_within(self.price_without_narrowing(entries))?;
        let prices = sorted.prices();
        if let Some(shortlist) = self.filters.shortlist() {
            if self.pay_for_look_ups(&[shortlist], prices.sort_key + price::SORTING, entries)? {
                let passes = |id: &[u8], score: &Score| self.passes_if_listed(id, score, shortlist);
                self.strategy = Strategy::Only(Shortlisted::look_up(
                    sorted,
                    self.ranking.from,
                    shortlist.ids()?,
                    passes,
                )?);
            }
        } else if let Some(exceptions) = self.filters.exceptions() {
            let ranks_of_each = match self.ranking.ties {
                Ties::Position => 1,
                Ties::Shared => 2,
                Ties::Dense => 4,
            };
            if self.pay_for_look_ups(&exceptions, ranks_of_each * prices.rank + price::SORTING, entries)? {
                self.allow_for(sorted, &exceptions)?;
            }
        }
        Ok(())
    }

    /// Fails at once if the read is sure to exceed the limit on work by walking over this many entries.
    pub(super) fn expect_to_test(&self, entries: usize) -> Result<()> {
        let is_scan_of_known_length = matches!(self.strategy, Strategy::Scan) && self.list.sorted().is_some();
        self.filters.work().expect(if is_scan_of_known_length { self.price_of_testing(entries) } else { 0 })
    }

    /// Whether an entry passes whose id was taken from `shortlist`.
    fn passes_if_listed(&self, id: &[u8], score: &Score, shortlist: &dyn Listing) -> Result<bool> {
        Ok(self.scores.contains(score) && self.filters.passes_all_but(id, Some(shortlist))?)
    }

    /// Looks up the failing ids, which are exactly those of the `exceptions`.
    fn allow_for(&mut self, sorted: &'a dyn SortedList, exceptions: &[&dyn Listing]) -> Result<()> {
        let failing = Failing::look_up(sorted, self.list.len()?, self.ranking, &self.positions, exceptions)?;
        self.strategy = Strategy::AllBut(failing);
        Ok(())
    }

    /// Counts the entries that pass.
    pub fn len(&mut self) -> Result<usize> {
        if let Some(passing) = self.prefiltered().filter(|_| self.filters.is_single()) {
            return passing.len();
        }
        if self.list_to_look_up_in().is_some() {
            self.filters.narrow_within(self.price_without_narrowing(usize::MAX))?;
        }
        if let Some(len) = self.count_by_look_ups()? {
            return Ok(len);
        }
        self.plan_for(usize::MAX)?;
        self.expect_to_test(usize::MAX)?;
        match &self.strategy {
            Strategy::Only(entries) => Ok(entries.len()),
            Strategy::AllBut(failing) => Ok(self.positions.len() - failing.len()),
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

    /// Counts the entries that pass by looking up the scores of one listing's ids, which needs no order and no ranks.
    /// Gives `None` if no one listing settles the count, or if a scan is cheaper.
    fn count_by_look_ups(&self) -> Result<Option<usize>> {
        let Some(sorted) = self.list_to_look_up_in() else { return Ok(None) };
        let (listing, is_shortlist) = match (self.filters.shortlist(), self.filters.exceptions().as_deref()) {
            (Some(shortlist), _) => (shortlist, true),
            (None, Some(&[exceptions])) => (exceptions, false),
            _ => return Ok(None),
        };
        if !self.pay_for_look_ups(&[listing], sorted.prices().score, usize::MAX)? {
            return Ok(None);
        }
        let counts = |id: &[u8], score: &Score| {
            if is_shortlist {
                self.passes_if_listed(id, score, listing)
            } else {
                Ok(self.scores.contains(score))
            }
        };
        let key = listing.native_key().filter(|_| self.filters.is_single() && self.scores.is_whole());
        let found = match key.map_or(Ok(None), |key| sorted.count_in_native_key(key))? {
            Some(found) => found,
            None => listing.ids()?.iter().try_fold(0, |found, id| match sorted.score(id)? {
                Some(score) => counts(id, &score).map(|counts| found + usize::from(counts)),
                None => Ok(found),
            })?,
        };
        Ok(Some(if is_shortlist { found } else { self.positions.len() - found }))
    }

    /// Gives a page of passing entries, after the first `offset` of them. If `within` is true, positions and ranks
    /// count only the entries that pass, and otherwise all the entries of the list.
    pub fn page(&mut self, offset: usize, extent: Extent, within: bool) -> Result<Vec<Ranked<'a>>> {
        if extent.count == 0 {
            return Ok(Vec::new());
        }
        if let Some(passing) = self.prefiltered().filter(|_| within) {
            let none = Filters::new(self.filters.work());
            let others = if self.filters.is_single() { &none } else { self.filters };
            return Passing::new(passing, others, self.scores, self.ranking)?
                .collect(offset, extent, within)
                .map(|(page, _)| page);
        }
        // Before each step of narrowing, a scan may try to fill the page for as much as the step would cost.
        while self.list_to_look_up_in().is_some()
            && let Some(step) = self.filters.step_within(self.price_without_narrowing(usize::MAX))
        {
            let trial = self.entries_tested_for(step.price);
            if let Some(page) = self.try_to_scan(trial, step.most_passing, offset, extent, within)? {
                return Ok(page);
            }
            self.filters.indexed().map_or(Ok(()), Indexed::narrow)?;
        }
        // `listed` is the number of ids in a shortlist that is worth looking up: one no longer than the list.
        let shortlist = self.filters.shortlist().filter(|_| self.list_to_look_up_in().is_some());
        let Some(listed) = shortlist.map(Listing::len).filter(|&listed| listed <= self.positions.len())
        else {
            self.plan_for(offset.saturating_add(extent.count))?;
            return Ok(self.collect(offset, extent, within)?.0);
        };
        if let Some(page) = self.try_to_scan(self.longest_trial(listed), listed, offset, extent, within)? {
            return Ok(page);
        }
        self.plan_for(usize::MAX)?;
        Ok(self.collect(offset, extent, within)?.0)
    }

    /// Scans the first `trial` entries, of a list in which at most `listed` pass, and gives the page if that settles
    /// it.
    ///
    /// If those ids are spread evenly over the list, a scan meets one in every `spacing` entries, and may fill the page
    /// for less than it costs to look them all up. They may not be spread evenly, so the scan is only a trial.
    fn try_to_scan(
        &mut self,
        trial: usize,
        listed: usize,
        offset: usize,
        extent: Extent,
        within: bool,
    ) -> Result<Option<Vec<Ranked<'a>>>> {
        let spacing = (self.positions.len() / listed.max(1)).max(1);
        if offset.saturating_add(extent.count).saturating_mul(spacing) >= trial {
            return Ok(None);
        }
        let end = std::mem::replace(&mut self.positions.end, self.positions.start + trial);
        let (page, is_complete) = self.collect(offset, extent, within)?;
        self.positions.end = end;
        Ok((is_complete || trial == self.positions.len()).then_some(page))
    }

    /// How many entries a scan may test before it gives way to looking up a shortlist of `listed` ids. It may cost as
    /// much as those look-ups, but must leave enough work for them. If the call cannot afford them anyway, the scan is
    /// all that there is.
    fn longest_trial(&self, listed: usize) -> usize {
        let look_ups = self.price_of_sorting(listed);
        let Some(spare) = self.filters.work().left().checked_sub(look_ups) else {
            return self.positions.len();
        };
        // A test can cost more than its least price, so the trial is planned to take only half of what is spare.
        let mut trial = self.entries_tested_for(look_ups);
        while trial > 0 && self.price_of_testing(trial) > spare / 2 {
            trial /= 2;
        }
        trial
    }

    /// Reads a page by the strategy that has been picked. Its count must not be 0. Also gives whether the page was
    /// complete before the entries ran out.
    fn collect(&self, offset: usize, extent: Extent, within: bool) -> Result<(Vec<Ranked<'a>>, bool)> {
        self.expect_to_test(offset.saturating_add(extent.count))?;
        let (mut page, mut is_complete) = (Vec::new(), false);
        self.walk(offset, within, &mut |ranked| {
            extent.add(&mut page, ranked).inspect(|flow| is_complete = flow.is_break())
        })?;
        Ok((page, is_complete))
    }

    /// Converts the position of a passing entry in the whole list to its position among the entries that pass. Gives
    /// `None` unless the failing entries have been looked up.
    pub(super) fn position_within(&self, position: usize) -> Option<usize> {
        let Strategy::AllBut(failing) = &self.strategy else { return None };
        Some(position - self.positions.start - failing.count_before(position))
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
                let depends_on_earlier_entries = within && self.ranking.ties != Ties::Position;
                for position in if depends_on_earlier_entries { 0 } else { skip }..entries.len() {
                    let mut ranked = Ranked { entry: entries.entry(position), position, rank: position };
                    if !within {
                        self.rank_in_whole_list(&mut ranked)?;
                    }
                    if pass(ranked, position, None)?.is_break() {
                        break;
                    }
                }
                Ok(())
            }
            Strategy::Scan => self.walk_to_test(&mut |ranked| {
                if !self.scores.contains(&ranked.entry.score) || !self.filters.passes(&ranked.entry.id)? {
                    return go_on_if(true);
                }
                passed += 1;
                pass(ranked, passed - 1, None)
            }),
            Strategy::AllBut(failing) => {
                // The walk would start at `skip` if no entry failed. Each failing entry before the start moves it one
                // further.
                let start_if_all_passed = self.positions.start.saturating_add(skip);
                let mut next_failing = failing.count_before_passing(start_if_all_passed);
                self.walk_list(start_if_all_passed.saturating_add(next_failing), &mut |ranked| {
                    if failing.position(next_failing) == Some(ranked.position) {
                        next_failing += 1;
                        return go_on_if(true);
                    }
                    let is_first = within && passed == 0;
                    let first_rank =
                        if is_first { Some(self.rank_within(failing, ranked.rank)?) } else { None };
                    passed += 1;
                    pass(ranked, skip + passed - 1, first_rank)
                })
            }
        }
    }

    /// Gives an entry that has been looked up its position and its rank in the whole list.
    fn rank_in_whole_list(&self, ranked: &mut Ranked) -> Result<()> {
        let Some(sorted) = self.list.sorted() else { return Ok(()) };
        self.filters.work().spend(sorted.prices().rank)?;
        ranked.position = sorted.position(&ranked.entry.id, self.ranking.from)?.unwrap_or_default();
        ranked.rank = self.ranking.rank_in(sorted, ranked.position, &ranked.entry.score)?;
        Ok(())
    }

    /// Visits all the entries within the bounds, for the filters to test. Under an indexed filter it reads a batch
    /// ahead, and tells the filter of it.
    fn walk_to_test(&self, visit: Visit<Ranked<'a>>) -> Result<()> {
        const BATCH: usize = 16;
        let Some(filter) = self.filters.indexed() else { return self.walk_list(self.positions.start, visit) };
        let mut visit_all = |batch: &mut Vec<Ranked<'a>>| {
            filter.prefetch(&batch.iter().map(|ranked| &*ranked.entry.id).collect::<SmallVec<[_; BATCH]>>());
            for ranked in batch.drain(..) {
                if visit(ranked)?.is_break() {
                    return go_on_if(false);
                }
            }
            go_on_if(true)
        };
        let mut batch = Vec::with_capacity(BATCH);
        self.walk_list(self.positions.start, &mut |ranked| {
            batch.push(ranked);
            if batch.len() < BATCH { go_on_if(true) } else { visit_all(&mut batch) }
        })?;
        visit_all(&mut batch).map(drop)
    }

    /// Visits every entry, passing or not, from position `start` to the end of `self.positions`.
    fn walk_list(&self, start: usize, visit: Visit<Ranked<'a>>) -> Result<()> {
        if start >= self.positions.end {
            return Ok(());
        }
        let price = if self.filters.is_empty() { 0 } else { price_of_scanning(self.list) };
        walk(self.list, self.ranking, start, |ranked| {
            self.filters.work().spend(price)?;
            if ranked.position < self.positions.end { visit(ranked) } else { go_on_if(false) }
        })
    }

    /// Converts a passing entry's rank in the whole list to its rank among the entries that pass.
    ///
    /// The bounds on scores never cut through a run of equal scores, so a new run starts at the first position.
    fn rank_within(&self, failing: &Failing, rank: usize) -> Result<usize> {
        let mut first_rank = self.positions.start;
        if self.ranking.ties == Ties::Dense && first_rank > 0 {
            self.walk_list(self.positions.start, &mut |first| {
                first_rank = first.rank;
                go_on_if(false)
            })?;
        }
        Ok(rank - first_rank - failing.ranks_lost_before(rank)?)
    }
}
