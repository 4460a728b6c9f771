//! The merges in which an item's score does not depend on which others pass.

use super::items::Items;
use super::numbers::ItemNumber;
use super::offering::{Candidate, Candidates};
use super::order::{BestFirst, or_zero};
use super::request::Merge;
use super::scored::Scored;
use super::selection::{Offer, Selection};
use reco_base::error::Result;

/// `SUM` and `MAX`.
pub struct Totals {
    order: BestFirst,
}

impl Totals {
    pub fn new(sources: &[Scored], merge: Merge, item_count: usize) -> Self {
        let mut by_item = vec![if merge == Merge::Max { f64::NEG_INFINITY } else { 0.0 }; item_count];
        for Scored { weight, candidates, .. } in sources {
            for &(item, score) in candidates {
                by_item[item as usize] = merge.combine(by_item[item as usize], or_zero(weight * score));
            }
        }
        // The only items that no source gave are dropped seeds, and those are never taken.
        Self { order: BestFirst::new(by_item) }
    }
}

impl Candidates for Totals {
    #[inline]
    fn next(&mut self, _: &mut Items) -> Result<Option<Candidate>> {
        let Some(item) = self.order.next() else { return Ok(None) };
        let offer =
            Offer { item: item as ItemNumber, score: self.order.score(item), factor: None, source: None };
        Ok(Some(Candidate { offer, read_as: item }))
    }
}

/// `INTERLEAVE`.
pub fn in_turns(sources: &[Scored], items: &mut Items, selection: &mut Selection) -> Result<()> {
    let mut orders: Vec<_> = sources.iter().map(Scored::best_first).collect();
    loop {
        let mut has_offered = false;
        for (scored, order) in sources.iter().zip(&mut orders) {
            let mut turns = (scored.weight as usize).max(1);
            while turns > 0 && !selection.is_full() {
                let Some(Candidate { offer, .. }) = order.next(items)? else { break };
                if items.take(offer.item)? {
                    selection.consider(offer, items)?;
                    turns -= 1;
                    has_offered = true;
                }
            }
        }
        if !has_offered {
            return Ok(());
        }
    }
}
