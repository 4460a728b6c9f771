//! A blend's steps, in order.

use super::items::Items;
use super::merge;
use super::request::{Blend, Merge, Recommendation, Source};
use super::scored::Scored;
use super::selection::{Offer, Selection};
use reco_base::error::Result;

impl Blend<'_> {
    pub fn run(&self) -> Result<Vec<Recommendation>> {
        let lists = self.sources.iter().map(Source::list_count).sum();
        let mut items = Items::new(self.filters, lists, self.explain);
        for seed in self.sources.iter().flat_map(Source::seed_items) {
            items.ban(seed);
        }

        let mut merged = Vec::with_capacity(self.merged);
        for source in 0..self.merged {
            merged.push(Scored::read(self, source, &mut items)?);
        }
        let mut selection = Selection::new(self);
        match self.merge {
            Merge::Sum | Merge::Max => merge::by_score(&merged, self.merge, &mut items, &mut selection)?,
            Merge::Rrf => merge::by_reciprocal_rank(&merged, &mut items, &mut selection)?,
            Merge::Interleave => merge::in_turns(&merged, &mut items, &mut selection)?,
        }

        for source in self.merged..self.sources.len() {
            if selection.is_full() {
                break;
            }
            let fallback = Scored::read(self, source, &mut items)?;
            merge::in_turns(&[fallback], &mut items, &mut selection)?;
        }
        Ok(self.recommendations(&selection.page, &items))
    }

    fn recommendations(&self, page: &[Offer], items: &Items) -> Vec<Recommendation> {
        let mut reasons = items.reasons_for(page.iter().map(|offer| offer.item));
        let recommend = |offer: &Offer| {
            let mut from = reasons.remove(&offer.item).unwrap_or_default();
            match offer.source {
                Some(only) => from.retain(|reason| reason.source == only),
                None => from.retain(|reason| reason.source < self.merged),
            }
            Recommendation { id: items.id(offer.item).into(), score: offer.score, from }
        };
        page.iter().map(recommend).collect()
    }
}
