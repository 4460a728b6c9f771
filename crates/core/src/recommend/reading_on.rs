//! Fills a page that is still short from the entries past a source's depth.
//!
//! They are read in stretches, each of which is then offered as a fallback is. The stretches do not depend
//! on the page that is asked for, so pages follow on from each other.

use super::items::Items;
use super::offering::offer;
use super::request::{Blend, Lists};
use super::scored::{Scored, Summation, score_of_entry};
use super::selection::Selection;
use crate::list::{End, Listing, QuickId, RankedList, Score, SortedList, go_on_if};
use reco_base::error::Result;
use std::ops::Range;

/// Stretches are long where they have to be put in another order than the list's, since that shows.
const FIRST_LONG_STRETCH_END: usize = 2000;

/// `head` is what the source has given so far. All its candidates have been offered.
pub fn read_on(blend: &Blend, head: &Scored, items: &mut Items, selection: &mut Selection) -> Result<()> {
    let source = &blend.sources[head.source];
    if !source.reads_on || !head.may_have_more || selection.is_full() || blend.filters.lets_none_pass() {
        return Ok(());
    }
    let mut offer_tail =
        |list: &dyn RankedList, seed, boost| Tail { blend, head, list, seed, boost }.offer(items, selection);
    match &source.lists {
        Lists::One(list) => list.read_list(&mut |list| offer_tail(list, None, 1.0)),
        Lists::OfSeeds(rows, seeds) => {
            rows.read_row(seeds.ids[0], &mut |row| offer_tail(row, Some(0), seeds.boosts[0])).map(drop)
        }
    }
}

struct Tail<'a> {
    blend: &'a Blend<'a>,
    head: &'a Scored,
    list: &'a dyn RankedList,
    seed: Option<usize>,
    boost: f64,
}

impl Tail<'_> {
    fn offer(&self, items: &mut Items, selection: &mut Selection) -> Result<()> {
        let Self { blend, head, list, .. } = *self;
        let mut start = blend.sources[head.source].depth;
        let keeps_its_order = list.sorted().is_some() && blend.factor.is_none();
        let mut end = if keeps_its_order { 2 * start } else { FIRST_LONG_STRETCH_END.max(2 * start) };
        let mut divisor = head.divisor;
        loop {
            let positions = start..end.min(start + items.entries_left());
            let mut summation = Summation::new(blend, head.source, items);
            let may_have_more = match (list.sorted(), self.shortlist_at(start)) {
                (Some(sorted), Some(shortlist)) => {
                    self.look_up(sorted, &shortlist.ids()?, start, &mut summation);
                    false
                }
                _ => self.scan(positions, &mut summation),
            };
            let stretch = summation.finish(may_have_more, divisor)?;
            offer(stretch.best_first(), blend.factor, items, selection)?;
            if !may_have_more || selection.is_full() {
                return Ok(());
            }
            (start, end, divisor) = (end, 2 * end, stretch.divisor);
        }
    }

    /// The ids to look up in place of scanning on from here. Those of `IN` serve once the scan has cost as much,
    /// unless a factor makes the stretches show.
    fn shortlist_at(&self, position: usize) -> Option<&dyn Listing> {
        let Blend { filters, factor, .. } = self.blend;
        let can_jump = self.list.sorted()?.can_jump() && factor.is_none();
        filters.shortlist().filter(|ids| filters.among().is_some() || (can_jump && ids.len() <= position))
    }

    /// Gives false if the entry is below the source's least score.
    fn add(&self, id: &[u8], score: &Score, position: usize, summation: &mut Summation) -> bool {
        let source = &self.blend.sources[self.head.source];
        let score = score_of_entry(score, position, self.list.higher_is_better());
        summation.add_new_entry(QuickId::new(id), score, self.seed, self.boost);
        score >= source.min_score
    }

    /// Gives false if nothing can come after these positions. A list that turns out to be broken ends there,
    /// since reading on must not fail a call.
    fn scan(&self, positions: Range<usize>, summation: &mut Summation) -> bool {
        if positions.is_empty() {
            return false;
        }
        let mut next = 0;
        // Stepping over a sorted set's members is quicker than asking for them by rank.
        let scanned = self.list.scan(End::Top, 0, &mut |entry| {
            if next == positions.end {
                return go_on_if(false);
            }
            let is_wanted = next < positions.start || self.add(&entry.id, &entry.score, next, summation);
            next += 1;
            go_on_if(is_wanted || self.list.sorted().is_none())
        });
        scanned.is_ok() && next == positions.end
    }

    /// All that is left of a sorted list is one stretch, and its length does not matter.
    fn look_up(&self, list: &dyn SortedList, ids: &[Vec<u8>], start: usize, summation: &mut Summation) {
        let mut found = Vec::new();
        for id in ids {
            if let Ok(Some((position, score))) = list.find(id, End::Top)
                && position >= start
            {
                found.push((position, id, score));
            }
        }
        found.sort_unstable_by_key(|&(position, ..)| position);
        found.truncate(summation.entries_left());
        for (position, id, score) in found {
            self.add(id, &score, position, summation);
        }
    }
}
