//! Merges sources by `SUM`, `MAX` or `INTERLEAVE`. Unlike under `RRF`, an item's score here does not depend on which
//! other items pass the filters.

use super::items::Items;
use super::numbers::ItemNumber;
use super::offering::{Candidate, Candidates};
use super::order::{BestFirst, or_zero};
use super::request::Merge;
use super::scored::Scored;
use super::selection::{Offer, Selection};
use reco_base::error::Result;

/// The candidates of several sources, in the order of the sum or the largest of their weighted scores.
pub struct Totals {
    /// The merged scores, by item number.
    order: BestFirst,
}

impl Totals {
    /// Merges the sources' scores by `merge`, which is `Sum` or `Max`. `item_count` is the number of items so far.
    pub fn new(sources: &[Scored], merge: Merge, item_count: usize) -> Self {
        let mut by_item = vec![if merge == Merge::Max { f64::NEG_INFINITY } else { 0.0 }; item_count];
        for Scored { weight, candidates, .. } in sources {
            for &(item, score) in candidates {
                by_item[item as usize] = merge.combine(by_item[item as usize], or_zero(weight * score));
            }
        }
        // An item that no source gave keeps the starting score. Only banned seeds are such items, and they are never
        // taken.
        Self { order: BestFirst::new(by_item) }
    }
}

impl Candidates for Totals {
    #[inline]
    fn next(&mut self, _: &mut Items) -> Result<Option<Candidate>> {
        let Some(item) = self.order.next() else { return Ok(None) };
        let offer =
            Offer { item: item as ItemNumber, score: self.order.score(item), factor: None, source: None };
        Ok(Some(Candidate { offer, read_order: item }))
    }
}

/// Offers the sources' items to the page in turns, as `INTERLEAVE` asks. In each turn a source offers its next best
/// items that pass and have not been offered, as many as its weight.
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
