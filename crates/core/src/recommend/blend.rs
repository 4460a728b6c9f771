//! Runs the steps of a blend in their order.

use super::fusion::Fusion;
use super::items::Items;
use super::merge::{self, Totals};
use super::offering::offer;
use super::reading_on::{Ending, read_on};
use super::request::{Blend, Merge, Page, Reason, Recommendation};
use super::scored::Scored;
use super::selection::{Placed, Selection};
use super::summation::read_source;
use crate::list::{Filters, IdList};
use reco_base::error::{Code, Result};
use smallvec::SmallVec;

impl Blend<'_> {
    /// Reads and merges the sources, falls back and reads on while the page is short, and gives the page.
    pub fn run(&self) -> Result<Page> {
        let mut items = self.items_without_seeds(self.filters);
        let mut selection = Selection::new(self, &items)?;
        self.resting_ids().for_each(|id| items.ban(id));
        let was_cut_short = self.fill(&mut items, &mut selection)?;
        if !selection.is_full() && self.resting_ids().next().is_some() {
            return self.end_with_resting(&items, selection, was_cut_short);
        }
        Ok(Page { items: self.recommendations(selection.finish(), &items), was_cut_short })
    }

    pub(super) fn resting_ids(&self) -> impl Iterator<Item = &[u8]> {
        self.resting.into_iter().flat_map(IdList::iter)
    }

    #[inline]
    pub(super) fn items_without_seeds<'f>(&self, filters: &'f Filters<'f>) -> Items<'f> {
        let mut items = Items::new(filters, self.list_count(), self.explain);
        self.dropped_seeds().for_each(|seed| items.ban(seed));
        items
    }

    /// Goes on with a short page by blending once more, among the resting items alone. `earlier` has the items that are
    /// on the page so far.
    fn end_with_resting(
        &self,
        earlier: &Items,
        mut selection: Selection,
        was_cut_short: bool,
    ) -> Result<Page> {
        let mut only_resting = Filters::new(self.filters.work());
        only_resting.keep_only(self.resting_ids());
        only_resting.require(self.filters, true);
        let mut items = self.items_without_seeds(&only_resting);
        let first_resting = selection.len();
        let was_cut_short = match self.fill(&mut items, &mut selection) {
            Ok(is_cut_short) => is_cut_short || (was_cut_short && !selection.is_full()),
            // The first blend may have used up the call's work, and its page is still an answer.
            Err(error) if error.code == Code::Limit => true,
            Err(error) => return Err(error),
        };
        let (others, resting) = selection.finish().split_at(first_resting);
        let mut page = self.recommendations(others, earlier);
        page.extend(self.recommendations(resting, &items));
        Ok(Page { items: page, was_cut_short })
    }

    /// Offers the sources' items to the selection until that is full. Gives true if the page is still short because
    /// reading on has met a limit.
    pub(super) fn fill(&self, items: &mut Items, selection: &mut Selection) -> Result<bool> {
        let is_fallback = |source: &usize| self.sources[*source].is_fallback;
        let mut read = SmallVec::<[Scored; 4]>::new();
        for source in (0..self.sources.len()).filter(|source| !is_fallback(source)) {
            read.push(read_source(self, source, items)?);
        }
        self.offer_merged(&read, items, selection)?;

        for source in (0..self.sources.len()).filter(is_fallback) {
            if selection.is_full() {
                break;
            }
            let fallback = read_source(self, source, items)?;
            offer(fallback.best_first(), self.factor, items, selection)?;
            read.push(fallback);
        }

        read.sort_by_key(|head| head.source);
        let mut was_cut_short = false;
        for head in &read {
            match read_on(self, head, items, selection) {
                Ok(ending) => was_cut_short |= ending == Ending::GivenUp,
                // The caller did not ask for the lists to be read past their depth, so meeting a limit there only ends
                // the page, and is no error. But under a catalogue's filter, a page is promised to be full.
                Err(error) if error.code == Code::Limit && items.filters.indexed().is_none() => {
                    was_cut_short = true;
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(was_cut_short && !selection.is_full())
    }

    /// Merges the sources by the blend's method, and offers their items to the page, best first, until it is full.
    fn offer_merged(&self, sources: &[Scored], items: &mut Items, selection: &mut Selection) -> Result<()> {
        match self.merge {
            Merge::Sum | Merge::Max => {
                offer(Totals::new(sources, self.merge, items.len()), self.factor, items, selection)
            }
            Merge::Rrf => {
                offer(Fusion::new(sources, items, selection.offers_needed())?, self.factor, items, selection)
            }
            Merge::Interleave => merge::in_turns(sources, items, selection),
        }
    }

    /// Turns the page's items into the answer, with their ids and, under `EXPLAIN`, the entries behind their scores.
    pub(super) fn recommendations(&self, page: &[Placed], items: &Items) -> Vec<Recommendation> {
        let mut reasons = items.reasons_for(page.iter().filter_map(Placed::item));
        let recommend = |placed: &Placed| match *placed {
            Placed::Pinned(id) => {
                Recommendation { id: SmallVec::from_slice(id), score: None, factor: None, from: Vec::new() }
            }
            Placed::Offered(offer) => {
                let has_counted = |reason: &Reason| match offer.source {
                    Some(only) => reason.source == only,
                    None => !self.sources[reason.source].is_fallback,
                };
                let mut from =
                    if self.explain { reasons.remove(&offer.item).unwrap_or_default() } else { Vec::new() };
                from.retain(has_counted);
                Recommendation {
                    id: SmallVec::from_slice(items.id(offer.item)),
                    score: Some(offer.score),
                    factor: offer.factor,
                    from,
                }
            }
        };
        page.iter().map(recommend).collect()
    }
}
