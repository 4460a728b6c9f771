//! The merges. Each offers items to the page, best first, until it is full or they run out.

use super::items::{ItemNumber, Items};
use super::order::BestFirst;
use super::request::Merge;
use super::scored::{Scored, or_zero};
use super::selection::{Offer, Selection};
use reco_base::error::Result;

const RRF_CONSTANT: usize = 60;

fn offer_best(totals: &[f64], order: BestFirst, items: &mut Items, selection: &mut Selection) -> Result<()> {
    for item in order {
        if selection.is_full() {
            break;
        }
        if items.take(item as ItemNumber)? {
            selection.consider(Offer { item: item as ItemNumber, score: totals[item], source: None }, items);
        }
    }
    Ok(())
}

/// `SUM` and `MAX`. An item's total does not depend on which others pass.
pub fn by_score(
    sources: &[Scored],
    merge: Merge,
    items: &mut Items,
    selection: &mut Selection,
) -> Result<()> {
    let mut totals = vec![if merge == Merge::Max { f64::NEG_INFINITY } else { 0.0 }; items.len()];
    for Scored { weight, candidates, .. } in sources {
        for &(item, score) in candidates {
            totals[item as usize] = merge.combine(totals[item as usize], or_zero(weight * score));
        }
    }
    // The only items that no source gave are seeds, and those are never taken.
    offer_best(&totals, BestFirst::new(totals.iter().copied().enumerate()), items, selection)
}

/// `INTERLEAVE`, and a fallback, which is the same with one source.
pub fn in_turns(sources: &[Scored], items: &mut Items, selection: &mut Selection) -> Result<()> {
    let mut orders: Vec<_> = sources.iter().map(Scored::order).collect();
    loop {
        let mut has_offered = false;
        for (scored, order) in sources.iter().zip(&mut orders) {
            let mut turns = (scored.weight as usize).max(1);
            while turns > 0 && !selection.is_full() {
                let Some(at) = order.next() else { break };
                let (item, score) = scored.candidates[at];
                if items.take(item)? {
                    selection.consider(Offer { item, score, source: Some(scored.source) }, items);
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

/// How far down one source the places are known.
struct Descent<'a> {
    scored: &'a Scored,
    order: BestFirst,
    /// Each candidate's place among those that pass, from 1; 0 if it has none yet.
    places: Vec<u32>,
    placed: usize,
}

impl<'a> Descent<'a> {
    fn new(scored: &'a Scored) -> Self {
        Self { scored, order: scored.order(), places: vec![0; scored.candidates.len()], placed: 0 }
    }

    /// Filters candidates from the top until `depth` of them have a place, or none is left.
    fn descend(&mut self, depth: usize, items: &mut Items) -> Result<()> {
        let candidates = &self.scored.candidates;
        while self.placed < depth {
            let next: Vec<_> = self.order.by_ref().take(depth - self.placed).collect();
            if next.is_empty() {
                break;
            }
            items.probe_together(next.iter().map(|&at| candidates[at].0))?;
            for at in next {
                if items.passes(candidates[at].0)? {
                    self.placed += 1;
                    self.places[at] = self.placed as u32;
                }
            }
        }
        Ok(())
    }

    /// Adds this source's share to each item's total. For a candidate with no place yet that is the
    /// most that it could get, and its total is then only an upper bound.
    fn add_shares(&self, totals: &mut [f64], is_upper_bound: &mut [bool]) {
        let share = |place: usize| self.scored.weight / (RRF_CONSTANT + place) as f64;
        let most = share(self.placed + 1).max(0.0);
        for (&(item, _), &place) in self.scored.candidates.iter().zip(&self.places) {
            totals[item as usize] += if place > 0 { share(place as usize) } else { most };
            is_upper_bound[item as usize] |= place == 0;
        }
    }
}

/// `RRF`. A place depends on how many better items pass, so the sources are filtered from the top
/// in rounds. Each round offers the items whose totals are known and beat whatever is not known.
pub fn by_reciprocal_rank(sources: &[Scored], items: &mut Items, selection: &mut Selection) -> Result<()> {
    let mut descents: Vec<_> = sources.iter().map(Descent::new).collect();
    // Without probes to save, go at once to where an item of two sources stops beating those of one.
    let margin = if items.has_filters() { 1 } else { 100 };
    let mut depth = selection.offers_needed().saturating_add(margin);
    while !selection.is_full() {
        let mut totals = vec![0.0; items.len()];
        let mut is_upper_bound = vec![false; items.len()];
        for descent in &mut descents {
            descent.descend(depth, items)?;
            descent.add_shares(&mut totals, &mut is_upper_bound);
        }
        let best_unknown = (0..totals.len())
            .filter(|&item| is_upper_bound[item] && !items.is_dropped(item as ItemNumber))
            .map(|item| totals[item])
            .reduce(f64::max);
        let is_certain = |&(item, total): &(usize, f64)| {
            !is_upper_bound[item] && best_unknown.is_none_or(|best_unknown| total > best_unknown)
        };
        let certain = BestFirst::new(totals.iter().copied().enumerate().filter(is_certain));
        offer_best(&totals, certain, items, selection)?;
        if best_unknown.is_none() {
            break;
        }
        depth = depth.saturating_mul(2);
    }
    Ok(())
}
