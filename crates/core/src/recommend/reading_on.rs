//! Fills a page that is still short from the entries past a source's depth, which is called *reading on*.
//!
//! The entries are read in *stretches*, each of which ends twice as far down as the one before. A stretch is sorted and
//! offered to the page as a fallback source is. Where the stretches end does not depend on the call's offset or count,
//! so the pages of one recommendation follow on from each other.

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

/// The position at which the first stretch ends if its entries may have to be reordered, because the list is not sorted
/// or there is a factor. Entries are ordered only within their stretch, so short stretches would show in the result.
const FIRST_LONG_STRETCH_END: usize = 2000;

/// Reads on in one source, if it allows that and the page is still short. `head` is what the source gave within its
/// depth, and all those candidates must have been offered already.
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

/// The part of a source's one list that lies past the source's depth.
struct Tail<'a> {
    blend: &'a Blend<'a>,
    /// What the source gave within its depth. The tail's scores are scaled in the same way.
    head: &'a Scored,
    list: &'a dyn RankedList,
    /// The boost of the seed whose row the list is, or 1 if the source has no seed.
    boost: f64,
}

impl Tail<'_> {
    /// Reads and offers one stretch after another, until the page is full or the list ends. It fails with a limit error
    /// if the call may read no more entries.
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
            // A stretch is not merged with other lists, so its negative scores do harm only if a factor multiplies
            // them.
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

    /// Gives the ids to look up in a sorted list, if that is better than scanning on from this position.
    ///
    /// With `AMONG`, a look-up is always used. With only `IN`, it is used once the scan has passed as many entries as
    /// the set has ids, and only without a factor: a look-up makes one stretch of all that is left, which under a
    /// factor would change the order.
    fn shortlist_at(&self, position: usize) -> Option<&dyn Listing> {
        let Blend { filters, factor, .. } = self.blend;
        let shortlist = filters.shortlist().filter(|_| self.list.sorted().is_some_and(SortedList::can_find));
        shortlist.filter(|ids| filters.among().is_some() || (factor.is_none() && ids.len() <= position))
    }

    /// Adds one entry of the list to the stretch. Gives false if its score is below the source's `MINSCORE`.
    fn add(&self, id: &[u8], score: &Score, position: usize, summation: &mut Summation) -> bool {
        let stored = stored_score(score, position, self.list.higher_is_better());
        summation.add_new_entry(QuickId::new(id), stored, position, self.boost)
    }

    /// Adds the entries at these positions to the stretch. Gives true if the list has further entries that may count.
    fn scan(&self, positions: Range<usize>, summation: &mut Summation) -> Result<bool> {
        let (mut next, mut has_more) = (0, false);
        // The scan starts at the top, since stepping over a sorted set's members is quicker than asking for them by
        // rank.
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

    /// Looks these ids up in a sorted list, and adds all that are at position `start` or later to the stretch. So the
    /// whole rest of the list is one stretch, however long it is. Gives true if some were left out, because the call
    /// may not read so many entries.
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
