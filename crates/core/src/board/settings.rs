//! A board's settings, and the conversions between scores and sort keys that depend on them.
//!
//! A sort key has one word for each column of the score. A value is first mapped to a word that rises with the value.
//! In a column where higher is better, the word's bits are then inverted, so that a smaller key is always a better one.
//! A trending score takes two words, and `TIES FIRST` adds a sequence number as a last word.

use crate::decay::{Moment, TimeScaled};
use crate::list::Score;
use reco_base::error::{Result, error, fail, quoted};
use reco_base::number;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

const MOST_COLUMNS: usize = 5;
const SIGN: u64 = 1 << 63;

/// A score encoded as words, so that comparing two keys word by word puts the better score first. On a board with
/// `TIES FIRST`, a stored key has a sequence number after the score.
pub type SortKey = SmallVec<[u64; MOST_COLUMNS + 1]>;

/// The options with which a board was created. They never change afterwards.
#[derive(Clone, Serialize, Deserialize)]
pub struct Settings {
    /// For each column of the score, whether a higher value is better.
    pub descends: Vec<bool>,
    /// Whether tied members rank by who reached the score first (`TIES FIRST`), and not by name.
    pub first_wins_ties: bool,
    /// Whether scores are exact 64-bit integers (`INT`), and not doubles.
    pub is_integer: bool,
    /// The most members that the board keeps. The worst ones beyond that are dropped.
    pub cap: Option<usize>,
    /// The time in which a score fades to half, in milliseconds. A board that has one is a *trending* board.
    pub half_life_millis: Option<i64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            descends: vec![true],
            first_wins_ties: false,
            is_integer: false,
            cap: None,
            half_life_millis: None,
        }
    }
}

/// Turns a signed integer into an unsigned word that sorts in the same order.
#[inline]
pub(super) fn integer_to_word(value: i64) -> u64 {
    value as u64 ^ SIGN
}

#[inline]
pub(super) fn integer_from_word(word: u64) -> i64 {
    (word ^ SIGN) as i64
}

/// Encodes a trending score as a sort key: its exponent and then its mantissa, both inverted so that a larger score
/// sorts first.
pub(super) fn key_of_trending(score: TimeScaled) -> SortKey {
    SortKey::from_slice(&[!integer_to_word(score.exponent), !score.mantissa.to_bits()])
}

pub(super) fn trending_of_key(key: &[u64]) -> TimeScaled {
    TimeScaled { exponent: integer_from_word(!key[0]), mantissa: f64::from_bits(!key[1]) }
}

impl Settings {
    /// Fails if the number of columns is not allowed, or if the half-life is not positive or does not suit the other
    /// settings.
    pub fn check(&self) -> Result<()> {
        if !(1..=MOST_COLUMNS).contains(&self.descends.len()) {
            fail!("ORDER takes 1 to {MOST_COLUMNS} columns");
        }
        if let Some(millis) = self.half_life_millis
            && (millis < 1 || self.descends != [true] || self.is_integer)
        {
            fail!("HALFLIFE needs one descending column without INT");
        }
        Ok(())
    }

    /// Returns how many words of a sort key hold the score. A sequence number is not among them.
    pub fn score_width(&self) -> usize {
        if self.half_life_millis.is_some() { 2 } else { self.descends.len() }
    }

    /// Returns true if each score is a single double that does not fade, as in a sorted set.
    #[inline]
    pub(super) fn has_plain_scores(&self) -> bool {
        self.descends.len() == 1 && !self.is_integer && self.half_life_millis.is_none()
    }

    /// Returns the time that `unix_millis` gives, in the form in which trending scores are read and written. On any
    /// other board it returns `None`, and does not call the function.
    #[inline]
    pub fn moment(&self, unix_millis: impl FnOnce() -> i64) -> Option<Moment> {
        self.half_life_millis.map(|half_life| Moment::new(unix_millis(), half_life))
    }

    /// Applies a column's direction to a word that rises with the column's value, so that a smaller result is a better
    /// value. Applying it to the result gives the first word back.
    #[inline]
    pub(super) fn directed(&self, column: usize, word: u64) -> u64 {
        if self.descends[column] { !word } else { word }
    }

    /// Parses a score, such as `42` or for three columns `89,64,93`, into a sort key without a sequence number.
    ///
    /// `written` must be given on a trending board, and only there. It is the moment at which the amount in `text` was
    /// earned.
    pub fn parse(&self, text: &[u8], written: Option<Moment>) -> Result<SortKey> {
        if let Some(written) = written {
            let amount = number::parse(text).filter(|amount| *amount > 0.0 && amount.is_finite());
            let amount = amount.ok_or_else(|| {
                error!("score must be positive and finite on a trending board, not {}", quoted(text))
            })?;
            return Ok(key_of_trending(TimeScaled::new(amount, written)));
        }
        let columns = self.descends.len();
        let mut texts = text.split(|&byte| byte == b',');
        let mut key = SortKey::new();
        for column in 0..columns {
            let Some(word) = texts.next().and_then(|text| self.parse_word(text)) else { break };
            key.push(self.directed(column, word));
        }
        if key.len() < columns || texts.next().is_some() {
            let kind = if self.is_integer { "64-bit integer" } else { "number" };
            let wanted = if columns == 1 {
                format!("one {kind}")
            } else {
                format!("{columns} {kind}s with commas between")
            };
            fail!("score must be {wanted} on this board, not {}", quoted(text));
        }
        Ok(key)
    }

    /// Parses one column's value into a word that rises with the value. Returns `None` if the text is not a number of
    /// the board's type, or is NaN.
    fn parse_word(&self, text: &[u8]) -> Option<u64> {
        if self.is_integer {
            return str::from_utf8(text).ok()?.parse().ok().map(integer_to_word);
        }
        number::parse_likely_decimal(text).filter(|value| !value.is_nan()).map(number::to_word)
    }

    /// Adds two scores that are given as sort keys, and returns the sort key of the sum, without a sequence number.
    /// Fails if an integer overflows. Infinity plus minus infinity has no value, so `sum_of_opposite_infinities`
    /// supplies the result or the error for that case.
    #[inline]
    pub(super) fn sum(
        &self,
        a: &[u64],
        b: &[u64],
        sum_of_opposite_infinities: impl Fn() -> Result<f64>,
    ) -> Result<SortKey> {
        if self.half_life_millis.is_some() {
            return Ok(key_of_trending(trending_of_key(a).plus(trending_of_key(b))));
        }
        let mut sum = SortKey::new();
        for column in 0..self.descends.len() {
            let [a, b] = [a, b].map(|key| self.directed(column, key[column]));
            let word = if self.is_integer {
                let total = integer_from_word(a).checked_add(integer_from_word(b));
                integer_to_word(total.ok_or_else(|| error!("INCR would overflow a 64-bit score"))?)
            } else {
                let total = number::from_word(a) + number::from_word(b);
                number::to_word(if total.is_nan() { sum_of_opposite_infinities()? } else { total })
            };
            sum.push(self.directed(column, word));
        }
        Ok(sum)
    }

    /// Returns true if the sort key encodes a score that this board could hold. A key from a damaged record might
    /// encode NaN, for example.
    pub fn is_valid(&self, key: &[u64]) -> bool {
        let is_float = |column| {
            let word = self.directed(column, key[column]);
            !number::from_word(word).is_nan() && number::to_word(number::from_word(word)) == word
        };
        match self.half_life_millis {
            Some(_) => trending_of_key(key).is_valid(),
            None => self.is_integer || (0..self.descends.len()).all(is_float),
        }
    }

    /// Decodes a sort key into the score that a reader sees. `now` must be given on a trending board, and only there:
    /// it is the moment to which the score has faded.
    #[inline]
    pub fn score(&self, key: &[u64], now: Option<Moment>) -> Score {
        let column = |column| match self.directed(column, key[column]) {
            word if self.is_integer => Score::Int(integer_from_word(word)),
            word => Score::Float(number::from_word(word)),
        };
        match now {
            Some(now) => Score::Decayed(trending_of_key(key).value_at(now), Box::new(trending_of_key(key))),
            None if self.descends.len() == 1 => column(0),
            None => Score::Columns((0..self.descends.len()).map(column).collect()),
        }
    }
}
