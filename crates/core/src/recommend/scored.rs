//! One source, read and scored.

use super::items::Items;
use super::numbers::ItemNumber;
use super::offering::{Candidate, Candidates};
use super::order::{BestFirst, or_zero};
use super::request::Merge;
use super::scale::Scale;
use super::selection::Offer;
use reco_base::error::Result;

pub struct Scored {
    pub source: usize,
    pub weight: f64,
    /// In the order in which the source first gave them, and not yet filtered.
    pub candidates: Vec<(ItemNumber, f64)>,
    /// Of the last list that was read, which is the one that may be read on.
    pub scale: Scale,
    /// What `NORMALIZE` has divided the scores by.
    pub divisor: Option<f64>,
    /// A list was not seen to end.
    pub may_have_more: bool,
}

impl Merge {
    #[inline]
    pub(super) fn combine(self, so_far: f64, next: f64) -> f64 {
        if self == Self::Max { so_far.max(next) } else { or_zero(so_far + next) }
    }
}

impl Scored {
    /// Places in `candidates`, best first.
    pub fn order(&self) -> BestFirst {
        BestFirst::new(self.candidates.iter().map(|&(_, score)| score).collect())
    }

    pub fn best_first(&self) -> impl Candidates {
        OwnOrder { scored: self, order: self.order() }
    }

    /// `None` unless it is positive. An infinite score is passed over, since dividing by it would leave all at 0.
    pub fn best_passing_score(&self, items: &mut Items) -> Result<Option<f64>> {
        for at in self.order() {
            let (item, score) = self.candidates[at];
            if score <= 0.0 {
                break;
            }
            if score.is_finite() && items.passes(item)? {
                return Ok(Some(score));
            }
        }
        Ok(None)
    }
}

/// One source's candidates with their own scores, without its weight.
struct OwnOrder<'a> {
    scored: &'a Scored,
    order: BestFirst,
}

impl Candidates for OwnOrder<'_> {
    #[inline]
    fn next(&mut self, _: &mut Items) -> Result<Option<Candidate>> {
        let Some(at) = self.order.next() else { return Ok(None) };
        let (item, score) = self.scored.candidates[at];
        let offer = Offer { item, score, factor: None, source: Some(self.scored.source) };
        Ok(Some(Candidate { offer, read_as: at }))
    }
}
