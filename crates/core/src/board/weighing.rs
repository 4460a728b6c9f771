//! Converts the scores of one source of a combination: multiplies them by the source's weight, and encodes them as sort
//! keys of the new board.

use super::settings::{
    Settings, SortKey, integer_from_word, integer_to_word, key_of_trending, trending_of_key,
};
use reco_base::error::{Error, Result, error, fail};
use reco_base::number;

/// The conversion of one source's scores into weighted sort keys of the board that is being made.
pub struct Weighing<'a> {
    /// The settings by which the source's scores are encoded.
    from: Settings,
    weight: f64,
    /// The settings of the board that is being made.
    into: &'a Settings,
}

/// Turns a weighted score into a word that rises with it. NaN, which infinity times 0 gives, counts as 0, as it does in
/// `ZUNIONSTORE`.
fn word_of(value: f64) -> u64 {
    number::to_word(if value.is_nan() { 0.0 } else { value })
}

#[cold]
fn overflow() -> Error {
    error!("a score would overflow 64 bits")
}

/// Returns the double as an integer, if it is a whole number that fits in 64 bits.
fn as_integer(value: f64) -> Option<i64> {
    const LIMIT: f64 = (1_u64 << 63) as f64;
    if value.fract() == 0.0 && (-LIMIT..LIMIT).contains(&value) { Some(value as i64) } else { None }
}

impl<'a> Weighing<'a> {
    /// Prepares the conversion from a source with the settings `from` to a board with the settings `into`. Fails if the
    /// two cannot be mixed, or if the weight does not suit them. `from` is `None` for a missing key, which suits any
    /// board. The weight must be finite.
    pub fn new(from: Option<Settings>, weight: f64, into: &'a Settings) -> Result<Self> {
        let from = from.unwrap_or_else(|| into.clone());
        if from.descends.len() != into.descends.len() {
            fail!("scores of {} and of {} columns cannot be mixed", into.descends.len(), from.descends.len());
        }
        match (from.half_life_millis, into.half_life_millis) {
            (None, None) => {}
            (Some(one), Some(other)) if one != other => fail!("trending boards must have the same HALFLIFE"),
            (Some(_), Some(_)) if weight <= 0.0 => fail!("WEIGHTS must be positive for trending boards"),
            (Some(_), Some(_)) => {}
            _ => fail!("a trending board, with HALFLIFE, cannot be mixed with plain scores"),
        }
        // Weights are parsed as doubles, so one of 2^53 or more may already have been rounded.
        if into.is_integer && as_integer(weight).is_none_or(|weight| weight.unsigned_abs() >= 1 << 53) {
            fail!("WEIGHTS must be whole numbers below 2^53 for a board with INT, not {weight}");
        }
        Ok(Self { from, weight, into })
    }

    /// Converts a sort key of a source board. The result has no sequence number.
    #[inline]
    pub fn of_key(&self, key: &[u64]) -> Result<SortKey> {
        if self.from.half_life_millis.is_some() {
            return Ok(key_of_trending(trending_of_key(key).times(self.weight)));
        }
        let mut weighted = SortKey::new();
        for (column, &word) in key.iter().enumerate().take(self.from.descends.len()) {
            let word = self.from.directed(column, word);
            let word = if self.from.is_integer {
                self.of_integer(integer_from_word(word))?
            } else {
                self.of_float(number::from_word(word))?
            };
            weighted.push(self.into.directed(column, word));
        }
        Ok(weighted)
    }

    /// Converts the score of a member of a sorted set.
    pub fn of_plain(&self, score: f64) -> Result<SortKey> {
        Ok(SortKey::from_slice(&[self.into.directed(0, self.of_float(score)?)]))
    }

    /// Multiplies one column's integer by the weight, and returns a word of the new board's type that rises with the
    /// product.
    #[inline]
    fn of_integer(&self, value: i64) -> Result<u64> {
        if !self.into.is_integer {
            return Ok(word_of(value as f64 * self.weight));
        }
        value.checked_mul(self.weight as i64).map(integer_to_word).ok_or_else(overflow)
    }

    /// Multiplies one column's double by the weight, and returns a word of the new board's type that rises with the
    /// product. Fails if the new board holds integers and the double is not one.
    #[inline]
    fn of_float(&self, value: f64) -> Result<u64> {
        if !self.into.is_integer {
            return Ok(word_of(value * self.weight));
        }
        let Some(value) = as_integer(value) else {
            fail!("a source holds the score {value}, which INT does not allow")
        };
        self.of_integer(value)
    }

    /// Adds two scores that have already been converted. Infinity plus minus infinity is 0, as in `ZUNIONSTORE`. Fails
    /// if an integer overflows.
    #[inline]
    pub fn sum(&self, one: &[u64], other: &[u64]) -> Result<SortKey> {
        self.into.sum(one, other, || Ok(0.0)).map_err(|_| overflow())
    }
}
