//! A board's settings, and its scores as sort keys: words that rise from best to worst, whatever the
//! columns' types and directions. A trending score takes two words, and `TIES FIRST` adds one.

use crate::decay::{Moment, TimeScaled};
use crate::list::Score;
use reco_base::error::{Result, error, fail, quoted};
use reco_base::number;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

const MOST_COLUMNS: usize = 5;
const SIGN: u64 = 1 << 63;

/// A score as words that rise from best to worst.
pub type SortKey = SmallVec<[u64; MOST_COLUMNS + 1]>;

#[derive(Clone, Serialize, Deserialize)]
pub struct Settings {
    /// For each column, whether higher is better.
    pub descends: Vec<bool>,
    pub first_wins_ties: bool,
    pub is_integer: bool,
    pub cap: Option<usize>,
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

#[inline]
pub(super) fn integer_to_word(value: i64) -> u64 {
    value as u64 ^ SIGN
}

#[inline]
pub(super) fn integer_from_word(word: u64) -> i64 {
    (word ^ SIGN) as i64
}

pub(super) fn key_of_trending(score: TimeScaled) -> SortKey {
    SortKey::from_slice(&[!integer_to_word(score.exponent), !score.mantissa.to_bits()])
}

pub(super) fn trending_of_key(key: &[u64]) -> TimeScaled {
    TimeScaled { exponent: integer_from_word(!key[0]), mantissa: f64::from_bits(!key[1]) }
}

impl Settings {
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

    pub fn score_width(&self) -> usize {
        if self.half_life_millis.is_some() { 2 } else { self.descends.len() }
    }

    /// True if a score is one double, which does not fade.
    #[inline]
    pub(super) fn has_plain_scores(&self) -> bool {
        self.descends.len() == 1 && !self.is_integer && self.half_life_millis.is_none()
    }

    /// `None` unless the board is a trending one.
    #[inline]
    pub fn moment(&self, unix_millis: impl FnOnce() -> i64) -> Option<Moment> {
        self.half_life_millis.map(|half_life| Moment::new(unix_millis(), half_life))
    }

    /// Turns a rising word into the column's key word, and back.
    #[inline]
    pub(super) fn directed(&self, column: usize, word: u64) -> u64 {
        if self.descends[column] { !word } else { word }
    }

    /// Reads `89,64,93`, or on a trending board an amount written at that moment.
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

    /// One column's value, as a word that rises with it.
    fn parse_word(&self, text: &[u8]) -> Option<u64> {
        if self.is_integer {
            return str::from_utf8(text).ok()?.parse().ok().map(integer_to_word);
        }
        number::parse_likely_decimal(text).filter(|value| !value.is_nan()).map(number::to_word)
    }

    /// `of_infinities` gives the sum of two that have opposite signs.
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

    /// True if some score has this key.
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
