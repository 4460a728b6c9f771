//! Works out what an entry of a list counts in a blend, from the score that is stored with it.

use crate::list::Score;

/// The score that stands in for an entry without a usable one: 1, 1/2, 1/3 and so on down its list.
#[inline]
pub fn score_of_position(position: usize) -> f64 {
    1.0 / (position + 1) as f64
}

/// An entry's score as a blend reads it. An entry without a score is scored by its position. So is an entry of a list
/// in which lower is better, as in a race, because such scores cannot be added to those of other lists.
#[inline]
pub fn stored_score(score: &Score, position: usize, higher_is_better: bool) -> f64 {
    match score.first_column() {
        Some(score) if higher_is_better => score,
        _ => score_of_position(position),
    }
}

/// How the stored scores of a list are converted before they are added up.
#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    /// The scores are used as they are.
    AsStored,
    /// The scores are divided by this one, which is the best in their row.
    Over(f64),
    /// The scores are ignored, and entries are scored by their positions. This is for a source with negative scores, on
    /// which boosts, factors and sums would all work the wrong way.
    ByPlace,
}

impl Scale {
    /// The scale that turns a row's best score into 1. If that score is not positive and finite, scores stay as they
    /// are.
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
