//! The merges. Each offers items to the page, best first, until it is full or they run out.

use super::items::{ItemNumber, Items};
use super::order::BestFirst;
use super::scored::{Scored, or_zero};
use super::{Merge, Offer, Page};
use crate::error::Result;

const RRF_CONSTANT: usize = 60;

fn offer_best(totals: &[f64], order: BestFirst, items: &mut Items, page: &mut Page) -> Result<()> {
    for item in order {
        if page.is_full() {
            break;
        }
        if items.take(item as ItemNumber)? {
            page.consider(Offer { item: item as ItemNumber, score: totals[item], source: None }, items);
        }
    }
    Ok(())
}

/// `SUM` and `MAX`. An item's total does not depend on which others pass.
pub fn by_score(sources: &[Scored], merge: Merge, items: &mut Items, page: &mut Page) -> Result<()> {
    let mut totals = vec![if merge == Merge::Max { f64::NEG_INFINITY } else { 0.0 }; items.len()];
    for Scored { weight, candidates, .. } in sources {
        for &(item, score) in candidates {
            totals[item as usize] = merge.combine(totals[item as usize], or_zero(weight * score));
        }
    }
    // The only items that no source gave are seeds, and those are never taken.
    offer_best(&totals, BestFirst::new(totals.iter().copied().enumerate()), items, page)
}

/// `INTERLEAVE`, and a fallback, which is the same with one source.
pub fn in_turns(sources: &[Scored], items: &mut Items, page: &mut Page) -> Result<()> {
    let mut orders: Vec<_> = sources.iter().map(Scored::order).collect();
    let mut has_more = true;
    while std::mem::take(&mut has_more) {
        for (scored, order) in sources.iter().zip(&mut orders) {
            let mut turns = (scored.weight as usize).max(1);
            while turns > 0 && !page.is_full() {
                let Some((item, score)) = order.next().map(|at| scored.candidates[at]) else { break };
                if items.take(item)? {
                    page.consider(Offer { item, score, source: Some(scored.source) }, items);
                    (turns, has_more) = (turns - 1, true);
                }
            }
        }
    }
    Ok(())
}

/// How far down one source the places are known.
struct Descent {
    order: BestFirst,
    /// Each candidate's place among those that pass, from 1; 0 if it has none yet.
    places: Vec<u32>,
    placed: usize,
}

/// `RRF`. A place depends on how many better items pass, so the sources are filtered from the top
/// in rounds. Each round offers the items whose totals are known and beat whatever is not known.
pub fn by_reciprocal_rank(sources: &[Scored], items: &mut Items, page: &mut Page) -> Result<()> {
    let descent = |scored: &Scored| Descent {
        order: scored.order(),
        places: vec![0; scored.candidates.len()],
        placed: 0,
    };
    let mut descents: Vec<_> = sources.iter().map(descent).collect();
    // Without probes to save, go at once to where an item of two sources stops beating those of one.
    let mut depth =
        page.count.saturating_add(page.to_skip).saturating_add(if items.has_filters() { 1 } else { 100 });
    while !page.is_full() {
        for (scored, Descent { order, places, placed }) in sources.iter().zip(&mut descents) {
            while *placed < depth {
                let next: Vec<_> = order.by_ref().take(depth - *placed).collect();
                if next.is_empty() {
                    break;
                }
                items.probe_together(next.iter().map(|&at| scored.candidates[at].0))?;
                for at in next {
                    if items.passes(scored.candidates[at].0)? {
                        *placed += 1;
                        places[at] = *placed as u32;
                    }
                }
            }
        }
        // An open total is an upper bound: it takes each unknown place to be the next one.
        let (mut totals, mut is_open) = (vec![0.0; items.len()], vec![false; items.len()]);
        for (scored, Descent { places, placed, .. }) in sources.iter().zip(&descents) {
            let share = |place: usize| scored.weight / (RRF_CONSTANT + place) as f64;
            let most = share(placed + 1).max(0.0);
            for (&(item, _), &place) in scored.candidates.iter().zip(places) {
                totals[item as usize] += if place > 0 { share(place as usize) } else { most };
                is_open[item as usize] |= place == 0;
            }
        }
        let open = (0..totals.len()).filter(|&item| is_open[item] && !items.is_dropped(item as ItemNumber));
        let bound = open.map(|item| totals[item]).reduce(f64::max);
        let is_certain =
            |&(item, total): &(usize, f64)| !is_open[item] && bound.is_none_or(|bound| total > bound);
        offer_best(
            &totals,
            BestFirst::new(totals.iter().copied().enumerate().filter(is_certain)),
            items,
            page,
        )?;
        if bound.is_none() {
            break;
        }
        depth = depth.saturating_mul(2);
    }
    Ok(())
}
