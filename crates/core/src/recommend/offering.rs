//! Offers candidates to the page, best first. With a `FACTOR`, the best is the one with the highest *product* of its
//! score and its factor.

use super::items::Items;
use super::order::{or_zero, sort_key};
use super::request::Factor;
use super::selection::{Offer, Selection};
use reco_base::error::Result;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// How many candidates are taken at a time under a factor, so that the waits for their attributes overlap.
const READ_AHEAD: usize = 16;

/// An item with its score, before the factor and the filters have been applied.
pub struct Candidate {
    pub offer: Offer,
    /// Where the item came in the order of reading. Among equal scores, the candidate with the lowest value is first.
    pub read_order: usize,
}

/// A stream of candidates, best first, from one source or from a merge of several.
pub trait Candidates {
    /// Gives the candidate with the next highest score, or `None` after the last. The candidate need not pass the
    /// filters.
    fn next(&mut self, items: &mut Items) -> Result<Option<Candidate>>;
}

/// Offers the candidates that pass the filters to the selection, until the page is full or no candidate is left. An
/// item that has been offered before is passed over.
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

/// Does the work of [`offer`] if there is a factor, which can change the order of the candidates.
///
/// Each product waits until no later candidate can reach it. With a factor from 0.5 to 2, a product of 0.9 is offered
/// once the candidates' scores have fallen below 0.45. If the factor has no known bounds, every candidate must be read
/// first.
fn offer_by_product(
    candidates: &mut dyn Candidates,
    factor: &dyn Factor,
    items: &mut Items,
    selection: &mut Selection,
) -> Result<()> {
    // Bounds that allow a negative factor are of no use, since it would turn the lowest scores into the highest.
    let bounds = factor.bounds().filter(|bounds| *bounds.start() >= 0.0);
    let best_product_of = |score: f64| match &bounds {
        Some(bounds) => or_zero(score * bounds.start()).max(or_zero(score * bounds.end())),
        None => f64::INFINITY,
    };
    let mut products: Vec<Offer> = Vec::new();
    let mut waiting: BinaryHeap<(Reverse<u128>, usize)> = BinaryHeap::new();
    let mut ahead = Vec::with_capacity(READ_AHEAD);
    while !selection.is_full() {
        if ahead.is_empty() {
            read_ahead(candidates, factor, items, &mut ahead)?;
        }
        let next = ahead.pop();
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
        let Some(Candidate { offer, read_order }) = next else { break };
        if !selection.is_full() && !items.is_settled(offer.item) {
            let factor = factor.of(items.id(offer.item))?;
            let score = or_zero(offer.score * factor);
            waiting.push((Reverse(sort_key(read_order, score)), products.len()));
            products.push(Offer { score, factor: Some(factor), ..offer });
        }
    }
    Ok(())
}

/// Puts the next candidates into `ahead`, the best last, and tells the factor of them.
fn read_ahead(
    candidates: &mut dyn Candidates,
    factor: &dyn Factor,
    items: &mut Items,
    ahead: &mut Vec<Candidate>,
) -> Result<()> {
    while ahead.len() < READ_AHEAD
        && let Some(candidate) = candidates.next(items)?
    {
        ahead.push(candidate);
    }
    let ids: SmallVec<[_; READ_AHEAD]> = ahead.iter().map(|next| items.id(next.offer.item)).collect();
    factor.prefetch(&ids);
    ahead.reverse();
    Ok(())
}
