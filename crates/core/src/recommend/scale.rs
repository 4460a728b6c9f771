//! What an entry of a list counts in a blend, from the score that is stored with it.

use crate::list::Score;

/// What an entry without a score counts: 1, 1/2, 1/3 and so on down its list.
#[inline]
pub fn score_of_position(position: usize) -> f64 {
    1.0 / (position + 1) as f64
}

/// Where lower is better, as in a race, scores cannot be added to those of other lists.
#[inline]
pub fn stored_score(score: &Score, position: usize, higher_is_better: bool) -> f64 {
    match score.first_column() {
        Some(score) if higher_is_better => score,
        _ => score_of_position(position),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    AsStored,
    /// Over this score, which is the best of the entry's row.
    Over(f64),
    /// As if the list had no scores. Boosts, factors and sums all go the wrong way on negative ones.
    ByPlace,
}

impl Scale {
    /// The scale that makes a row's best score 1, if there is one.
    pub fn to_one(best: f64) -> Self {
        if best > 0.0 && best.is_finite() && best != 1.0 { Self::Over(best) } else { Self::AsStored }
    }

    #[inline]
    pub fn apply(self, stored: f64, position: usize) -> f64 {
        match self {
            Self::AsStored => stored,
            Self::Over(best) => stored / best,
            Self::ByPlace => score_of_position(position),
        }
    }
}
