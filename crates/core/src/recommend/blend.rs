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
use reco_base::error::{Code, Result};
use smallvec::SmallVec;

impl Blend<'_> {
    /// Reads and merges the sources, falls back and reads on while the page is short, and gives the page.
    pub fn run(&self) -> Result<Page> {
        let mut items = Items::new(self.filters, self.list_count(), self.explain);
        for seed in self.dropped_seeds() {
            items.ban(seed);
        }
        let mut selection = Selection::new(self, &items)?;

        let is_fallback = |source: &usize| self.sources[*source].is_fallback;
        let mut read = SmallVec::<[Scored; 4]>::new();
        for source in (0..self.sources.len()).filter(|source| !is_fallback(source)) {
            read.push(read_source(self, source, &mut items)?);
        }
        self.offer_merged(&read, &mut items, &mut selection)?;

        for source in (0..self.sources.len()).filter(is_fallback) {
            if selection.is_full() {
                break;
            }
            let fallback = read_source(self, source, &mut items)?;
            offer(fallback.best_first(), self.factor, &mut items, &mut selection)?;
            read.push(fallback);
        }

        read.sort_by_key(|head| head.source);
        let mut was_cut_short = false;
        for head in &read {
            match read_on(self, head, &mut items, &mut selection) {
                Ok(ending) => was_cut_short |= ending == Ending::GivenUp,
                // The caller did not ask for the lists to be read past their depth, so meeting a limit there only ends
                // the page, and is no error. But under a catalogue's filter, a page is promised to be full.
                Err(error) if error.code == Code::Limit && self.filters.indexed().is_none() => {
                    was_cut_short = true;
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        was_cut_short &= !selection.is_full();
        Ok(Page { items: self.recommendations(&selection.into_page(), &items), was_cut_short })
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
    fn recommendations(&self, page: &[Placed], items: &Items) -> Vec<Recommendation> {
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
