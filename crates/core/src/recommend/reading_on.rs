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
use crate::list::{
    End, Filters, QuickId, RankedList, Score, Shortlisted, SortedList, go_on_if, price_of_scanning,
};
use crate::work::price;
use reco_base::error::Result;
use std::ops::Range;

/// The position at which the first stretch ends if its entries may have to be reordered, because the list is not sorted
/// or there is a factor. Entries are ordered only within their stretch, so short stretches would show in the result.
const FIRST_LONG_STRETCH_END: usize = 2000;
/// What it costs to add an entry to a stretch, and later to offer it.
const PRICE_OF_AN_ENTRY: usize = 50 + price::SORTING;
/// Nothing tells whether a list holds an item of a further group. So a source counts as unable to fill the page if the
/// caps have refused at least this many items in a row, in stretches that took over a sixteenth of the limit on work.
const FEWEST_REFUSALS_TO_GIVE_UP: usize = 100;

/// Why reading on in a source has ended.
#[derive(PartialEq)]
pub enum Ending {
    /// The page is full, or the source has no more to give.
    Done,
    /// The caps have refused so many items that the rest of the source was left unread.
    GivenUp,
}

/// Reads on in one source, if it allows that and the page is still short. `head` is what the source gave within its
/// depth, and all those candidates must have been offered already.
pub fn read_on(blend: &Blend, head: &Scored, items: &mut Items, selection: &mut Selection) -> Result<Ending> {
    let source = &blend.sources[head.source];
    if !source.reads_on || !head.may_have_more || selection.is_full() || items.filters.lets_none_pass() {
        return Ok(Ending::Done);
    }
    let (mut ending, filters) = (Ending::Done, items.filters);
    let mut offer_tail = |list: &dyn RankedList, boost| {
        ending = Tail { blend, filters, head, list, boost }.offer(items, selection)?;
        Ok(())
    };
    match &source.lists {
        Lists::One(list) => list.read_list(&mut |list| offer_tail(list, 1.0))?,
        Lists::OfSeeds(rows, seeds) => {
            rows.read_row(seeds.ids[0], &mut |row| offer_tail(row, seeds.boosts[0]))?;
        }
    }
    Ok(ending)
}

/// The part of a source's one list that lies past the source's depth.
struct Tail<'a> {
    blend: &'a Blend<'a>,
    filters: &'a Filters<'a>,
    /// What the source gave within its depth. The tail's scores are scaled in the same way.
    head: &'a Scored,
    list: &'a dyn RankedList,
    /// The boost of the seed whose row the list is, or 1 if the source has no seed.
    boost: f64,
}

impl Tail<'_> {
    /// Reads and offers one stretch after another, until the page is full, the list ends, or the caps leave little hope.
    /// It fails with a limit error if the call may do no more work.
    fn offer(&self, items: &mut Items, selection: &mut Selection) -> Result<Ending> {
        let Self { blend, head, list, .. } = *self;
        let mut start = blend.sources[head.source].depth;
        let keeps_its_order = list.sorted().is_some() && blend.factor.is_none();
        let mut end = if keeps_its_order { 2 * start } else { FIRST_LONG_STRETCH_END.max(2 * start) };
        let (mut scale, mut divisor) = (head.scale, head.divisor);
        let work = self.filters.work();
        let mut spent_at_last_gain = work.spent();
        let (mut shortlisted, mut next_listed) = (None, 0);
        loop {
            if shortlisted.is_none() {
                shortlisted = self.look_up_at(start)?;
            }
            let first_listed = next_listed;
            let offers_needed = selection.offers_needed();
            let mut summation = Summation::new(blend, head.source, scale, items);
            // A stretch is not merged with other lists, so its negative scores do harm only if a factor multiplies
            // them.
            let may_have_more = summation.read(blend.factor.is_some(), |summation| {
                let Some((sorted, entries)) = list.sorted().zip(shortlisted.as_ref()) else {
                    return self.scan(start..end, summation);
                };
                next_listed = self.add_listed(sorted, entries, first_listed, start..end, summation)?;
                Ok(next_listed < entries.len())
            })?;
            let stretch = summation.finish(may_have_more, divisor)?;
            offer(stretch.best_first(), blend.factor, items, selection)?;
            if !may_have_more || selection.is_full() {
                return Ok(Ending::Done);
            }
            if selection.offers_needed() < offers_needed {
                spent_at_last_gain = work.spent();
            } else if selection.refusals_in_a_row >= FEWEST_REFUSALS_TO_GIVE_UP
                && work.spent() - spent_at_last_gain > work.limit() / 16
            {
                return Ok(Ending::GivenUp);
            }
            (start, end) = (end, 2 * end);
            (scale, divisor) = (stretch.scale, stretch.divisor);
        }
    }

    /// Looks a filter's ids up in a sorted list, if that is better than scanning on from this position.
    ///
    /// With `AMONG`, a look-up is always used. With `IN` or a catalogue's `FILTER`, it is used once the scan has passed
    /// as many entries as the filter has ids. But `IN` is not looked up under a factor, where the negative scores of
    /// the entries that fail count too.
    fn look_up_at(&self, position: usize) -> Result<Option<Shortlisted>> {
        let (filters, factor) = (self.filters, self.blend.factor);
        let Some(sorted) = self.list.sorted().filter(|sorted| sorted.can_find()) else { return Ok(None) };
        filters.narrow_within(position * (sorted.prices().next + PRICE_OF_AN_ENTRY))?;
        let may_skip_entries = factor.is_none() || filters.indexed().is_some();
        let shortlist = filters.shortlist();
        let Some(ids) =
            shortlist.filter(|ids| filters.among().is_some() || (may_skip_entries && ids.len() <= position))
        else {
            return Ok(None);
        };
        filters.work().spend(price::look_ups(ids.len(), sorted.prices().sort_key + price::SORTING))?;
        Shortlisted::look_up(sorted, End::Top, ids.ids()?, |_, _| Ok(true)).map(Some)
    }

    /// Adds one entry of the list to the stretch. Gives false if its score is below the source's `MINSCORE`.
    fn add(&self, id: &[u8], score: &Score, position: usize, summation: &mut Summation) -> bool {
        let stored = stored_score(score, position, self.list.higher_is_better());
        summation.add_new_entry(QuickId::new(id), stored, position, self.boost)
    }

    /// Adds the entries at these positions to the stretch. Gives true if the list has further entries that may count.
    fn scan(&self, positions: Range<usize>, summation: &mut Summation) -> Result<bool> {
        let (mut next, mut has_more) = (0, false);
        let (work, price) = (self.filters.work(), price_of_scanning(self.list));
        // The scan starts at the top, since stepping over a sorted set's members is quicker than asking for them by
        // rank.
        self.list.scan(End::Top, 0, &mut |entry| {
            if next == positions.end {
                has_more = true;
                return go_on_if(false);
            }
            work.spend(if next < positions.start { price } else { price + PRICE_OF_AN_ENTRY })?;
            let is_wanted = next < positions.start || self.add(&entry.id, &entry.score, next, summation);
            next += 1;
            go_on_if(is_wanted || self.list.sorted().is_none())
        })?;
        Ok(has_more)
    }

    /// Does what [`Self::scan`] does, from the entries that have been looked up. It starts at the entry `first` of
    /// those, and gives the one at which the next stretch starts. With `AMONG`, all the rest of the list is one
    /// stretch.
    fn add_listed(
        &self,
        list: &dyn SortedList,
        entries: &Shortlisted,
        first: usize,
        positions: Range<usize>,
        summation: &mut Summation,
    ) -> Result<usize> {
        let filters = self.filters;
        for next in first..entries.len() {
            filters.work().spend(list.prices().rank + PRICE_OF_AN_ENTRY)?;
            let entry = entries.entry(next);
            let position = list.position(&entry.id, End::Top)?.unwrap_or_default();
            if position >= positions.end && filters.among().is_none() {
                return Ok(next);
            }
            if position >= positions.start {
                self.add(&entry.id, &entry.score, position, summation);
            }
        }
        Ok(entries.len())
    }
}
