//! Fills a page that is still short from the entries past a source's depth.
//!
//! They are read in stretches, each of which is then offered as a fallback is. The stretches do not depend
//! on the page that is asked for, so pages follow on from each other.

use super::items::Items;
use super::offering::offer;
use super::request::{Blend, Lists};
use super::scale::stored_score;
use super::scored::Scored;
use super::selection::Selection;
use super::summation::Summation;
use crate::list::{End, Listing, QuickId, RankedList, Score, SortedList, go_on_if};
use reco_base::error::{Result, fail};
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
        |list: &dyn RankedList, boost| Tail { blend, head, list, boost }.offer(items, selection);
    match &source.lists {
        Lists::One(list) => list.read_list(&mut |list| offer_tail(list, 1.0)),
        Lists::OfSeeds(rows, seeds) => {
            rows.read_row(seeds.ids[0], &mut |row| offer_tail(row, seeds.boosts[0])).map(drop)
        }
    }
}

struct Tail<'a> {
    blend: &'a Blend<'a>,
    head: &'a Scored,
    list: &'a dyn RankedList,
    boost: f64,
}

impl Tail<'_> {
    fn offer(&self, items: &mut Items, selection: &mut Selection) -> Result<()> {
        let Self { blend, head, list, .. } = *self;
        let mut start = blend.sources[head.source].depth;
        let keeps_its_order = list.sorted().is_some() && blend.factor.is_none();
        let mut end = if keeps_its_order { 2 * start } else { FIRST_LONG_STRETCH_END.max(2 * start) };
        let (mut scale, mut divisor) = (head.scale, head.divisor);
        loop {
            if items.entries_left() == 0 {
                fail!(Limit, "the call has read all the entries that it may");
            }
            let positions = start..end.min(start + items.entries_left());
            let mut summation = Summation::new(blend, head.source, scale, items);
            // A stretch is merged with nothing, so only a factor can go wrong on its negative scores.
            let may_have_more = summation.read(blend.factor.is_some(), |summation| {
                match (list.sorted(), self.shortlist_at(start)) {
                    (Some(sorted), Some(shortlist)) => {
                        self.look_up(sorted, &shortlist.ids()?, start, summation)
                    }
                    _ => self.scan(positions.clone(), summation),
                }
            })?;
            let stretch = summation.finish(may_have_more, divisor)?;
            offer(stretch.best_first(), blend.factor, items, selection)?;
            if !may_have_more || selection.is_full() {
                return Ok(());
            }
            (start, end) = (end, 2 * end);
            (scale, divisor) = (stretch.scale, stretch.divisor);
        }
    }

    /// The ids to look up in place of scanning on from here. Those of `IN` serve once the scan has cost as much,
    /// unless a factor makes the stretches show.
    fn shortlist_at(&self, position: usize) -> Option<&dyn Listing> {
        let Blend { filters, factor, .. } = self.blend;
        let shortlist = filters.shortlist().filter(|_| self.list.sorted().is_some_and(SortedList::can_find));
        shortlist.filter(|ids| filters.among().is_some() || (factor.is_none() && ids.len() <= position))
    }

    /// Gives false if the entry is below the source's least score.
    fn add(&self, id: &[u8], score: &Score, position: usize, summation: &mut Summation) -> bool {
        let stored = stored_score(score, position, self.list.higher_is_better());
        summation.add_new_entry(QuickId::new(id), stored, position, self.boost)
    }

    /// Gives false if nothing can come after these positions.
    fn scan(&self, positions: Range<usize>, summation: &mut Summation) -> Result<bool> {
        let (mut next, mut has_more) = (0, false);
        // Stepping over a sorted set's members is quicker than asking for them by rank.
        self.list.scan(End::Top, 0, &mut |entry| {
            if next == positions.end {
                has_more = true;
                return go_on_if(false);
            }
            let is_wanted = next < positions.start || self.add(&entry.id, &entry.score, next, summation);
            next += 1;
            go_on_if(is_wanted || self.list.sorted().is_none())
        })?;
        Ok(has_more)
    }

    /// All that is left of a sorted list is one stretch, and its length does not matter. Gives true if the call
    /// may not read all that were found.
    fn look_up(
        &self,
        list: &dyn SortedList,
        ids: &[Vec<u8>],
        start: usize,
        summation: &mut Summation,
    ) -> Result<bool> {
        let mut found = Vec::new();
        for id in ids {
            if let Some((position, score)) = list.find(id, End::Top)?
                && position >= start
            {
                found.push((position, id, score));
            }
        }
        found.sort_unstable_by_key(|&(position, ..)| position);
        let allowed = summation.entries_left();
        for (position, id, score) in found.iter().take(allowed) {
            self.add(id, score, *position, summation);
        }
        Ok(found.len() > allowed)
    }
}
