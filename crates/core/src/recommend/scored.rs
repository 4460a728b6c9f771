//! Holds the candidates of one source once it has been read, and gives them best first.

use super::items::Items;
use super::numbers::ItemNumber;
use super::offering::{Candidate, Candidates};
use super::order::{BestFirst, or_zero};
use super::request::Merge;
use super::scale::Scale;
use super::selection::Offer;
use reco_base::error::Result;

/// The candidates of one source, or of one stretch of its list, each with its total score in that source.
pub struct Scored {
    /// The position of the source in the blend's list of sources.
    pub source: usize,
    pub weight: f64,
    /// Each item with its score, in the order in which the source first gave the items. The filters have not been
    /// applied.
    pub candidates: Vec<(ItemNumber, f64)>,
    /// How the scores of the last list were converted. Reading on continues that list on the same scale.
    pub scale: Scale,
    /// The number that `NORMALIZE` has divided the scores by, if it has.
    pub divisor: Option<f64>,
    /// True if reading stopped before the end of a list was seen, so that reading on may find more entries.
    pub may_have_more: bool,
}

impl Merge {
    /// Combines two scores of one item: the larger under `MAX`, and the sum under every other method.
    #[inline]
    pub(super) fn combine(self, so_far: f64, next: f64) -> f64 {
        if self == Self::Max { so_far.max(next) } else { or_zero(so_far + next) }
    }
}

impl Scored {
    /// The positions in `candidates`, with the best score first.
    pub fn order(&self) -> BestFirst {
        BestFirst::new(self.candidates.iter().map(|&(_, score)| score).collect())
    }

    /// The candidates as a stream, best first, with their own scores and without the source's weight.
    pub fn best_first(&self) -> impl Candidates {
        OwnOrder { scored: self, order: self.order() }
    }

    /// The best score of a candidate that passes the filters, for `NORMALIZE` to divide by. `None` if no such score is
    /// positive. An infinite score is passed over, since dividing by it would make all the scores 0.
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

/// A stream of one source's candidates, best first, with their own scores and without the source's weight.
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
        Ok(Some(Candidate { offer, read_order: at }))
    }
}
