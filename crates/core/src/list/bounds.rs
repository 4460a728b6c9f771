//! `MINSCORE` and `MAXSCORE`. They judge the first column of a score.

use super::entry::Score;
use reco_base::number;
use std::cmp::Ordering;

#[derive(Clone, Copy)]
pub struct Bound {
    pub value: f64,
    /// If it was written as an integer, for scores that a double would round.
    exact: Option<i64>,
    pub is_exclusive: bool,
}

impl Bound {
    /// `1.5`, `-inf`, or `(10` to leave 10 itself out.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let digits = text.strip_prefix(b"(").unwrap_or(text);
        let value = number::parse(digits).filter(|value| !value.is_nan())?;
        Some(Self { value, exact: str::from_utf8(digits).ok()?.parse().ok(), is_exclusive: text != digits })
    }

    /// Whether the score lies on this side of the bound.
    fn admits(self, score: &Score, side: Ordering) -> bool {
        let first = if let Score::Columns(columns) = score { &columns[0] } else { score };
        let order = match (first, self.exact) {
            (Score::Int(value), Some(exact)) => Some(value.cmp(&exact)),
            _ => first.first_column().and_then(|value| value.partial_cmp(&self.value)),
        };
        order == Some(side) || (order == Some(Ordering::Equal) && !self.is_exclusive)
    }
}

/// An entry without a score is outside any bound.
#[derive(Clone, Copy, Default)]
pub struct ScoreRange {
    pub min: Option<Bound>,
    pub max: Option<Bound>,
}

impl ScoreRange {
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
