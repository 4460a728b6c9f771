//! Offers candidates to the page, in the order of their scores or, with a factor, of their products.

use super::items::Items;
use super::order::{or_zero, sort_key};
use super::request::Factor;
use super::selection::{Offer, Selection};
use reco_base::error::Result;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub struct Candidate {
    pub offer: Offer,
    /// Among equal scores, the lowest is first.
    pub read_as: usize,
}

pub trait Candidates {
    /// By falling score. It may give items that do not pass the filters.
    fn next(&mut self, items: &mut Items) -> Result<Option<Candidate>>;
}

pub fn offer(
    mut candidates: impl Candidates,
    factor: Option<&dyn Factor>,
    items: &mut Items,
    selection: &mut Selection,
) -> Result<()> {
    if let Some(factor) = factor {
        return offer_by_product(&mut candidates, factor, items, selection);
    }
    while !selection.is_full()
        && let Some(Candidate { offer, .. }) = candidates.next(items)?
    {
        if items.take(offer.item)? {
            selection.consider(offer, items)?;
        }
    }
    Ok(())
}

/// A product is offered as soon as no later candidate can reach it. Without bounds on the factor, that is
/// only after the last.
fn offer_by_product(
    candidates: &mut dyn Candidates,
    factor: &dyn Factor,
    items: &mut Items,
    selection: &mut Selection,
) -> Result<()> {
    // A negative factor would turn the lowest scores into the highest.
    let bounds = factor.bounds().filter(|bounds| *bounds.start() >= 0.0);
    let best_product_of = |score: f64| match &bounds {
        Some(bounds) => or_zero(score * bounds.start()).max(or_zero(score * bounds.end())),
        None => f64::INFINITY,
    };
    let mut products: Vec<Offer> = Vec::new();
    let mut waiting: BinaryHeap<(Reverse<u128>, usize)> = BinaryHeap::new();
    while !selection.is_full() {
        let next = candidates.next(items)?;
        let within_reach = next.as_ref().map(|next| best_product_of(next.offer.score));
        while !selection.is_full()
            && let Some(&(_, best)) = waiting.peek()
            && within_reach.is_none_or(|within_reach| products[best].score > within_reach)
        {
            waiting.pop();
            if items.take(products[best].item)? {
                selection.consider(products[best], items)?;
            }
        }
        let Some(Candidate { offer, read_as }) = next else { break };
        if !selection.is_full() && !items.is_settled(offer.item) {
            let factor = factor.of(items.id(offer.item))?;
            let score = or_zero(offer.score * factor);
            waiting.push((Reverse(sort_key(read_as, score)), products.len()));
            products.push(Offer { score, factor: Some(factor), ..offer });
        }
    }
    Ok(())
}
