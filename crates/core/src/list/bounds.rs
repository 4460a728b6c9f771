//! The bounds that `MINSCORE` and `MAXSCORE` put on scores. A score of several columns is judged by its first.

use super::entry::Score;
use reco_base::number;
use std::cmp::Ordering;

/// One end of a range of scores.
#[derive(Clone, Copy)]
pub struct Bound {
    pub value: f64,
    /// The bound as an integer, if it was written as one. Integer scores are compared with this, because a double would
    /// round large ones.
    exact: Option<i64>,
    /// True if a score that equals the bound is outside the range.
    pub is_exclusive: bool,
}

impl Bound {
    /// Parses a bound such as `1.5`, `-inf`, or `(10`, which leaves 10 itself out. Gives `None` for any other text.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let digits = text.strip_prefix(b"(").unwrap_or(text);
        let value = number::parse(digits).filter(|value| !value.is_nan())?;
        Some(Self { value, exact: str::from_utf8(digits).ok()?.parse().ok(), is_exclusive: text != digits })
    }

    /// Whether a score is on the wanted side of the bound, or equals a bound that is not exclusive. `side` is `Greater`
    /// for a minimum and `Less` for a maximum.
    fn admits(self, score: &Score, side: Ordering) -> bool {
        let first = if let Score::Columns(columns) = score { &columns[0] } else { score };
        let order = match (first, self.exact) {
            (Score::Int(value), Some(exact)) => Some(value.cmp(&exact)),
            _ => first.first_column().and_then(|value| value.partial_cmp(&self.value)),
        };
        order == Some(side) || (order == Some(Ordering::Equal) && !self.is_exclusive)
    }
}

/// A range of scores, with an optional bound at each end. An entry without a score fails any bound that is given.
#[derive(Clone, Copy, Default)]
pub struct ScoreRange {
    pub min: Option<Bound>,
    pub max: Option<Bound>,
}

impl ScoreRange {
    /// True if the range has no bound at either end, so that every entry is within it.
    #[inline]
    pub fn is_whole(&self) -> bool {
        self.min.is_none() && self.max.is_none()
    }

    pub fn is_high_enough(&self, score: &Score) -> bool {
        self.min.is_none_or(|min| min.admits(score, Ordering::Greater))
    }

    pub fn is_low_enough(&self, score: &Score) -> bool {
        self.max.is_none_or(|max| max.admits(score, Ordering::Less))
    }

    pub fn contains(&self, score: &Score) -> bool {
        self.is_high_enough(score) && self.is_low_enough(score)
    }
}
