//! A board's settings, and its scores as keys: words that rise from best to worst, whatever the
//! columns' types and directions. A trending score takes two words, and `TIES FIRST` adds one.

use crate::decay::{Grown, Moment};
use crate::error::{Result, error, fail, quoted};
use crate::list::Score;
use crate::number;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

pub const MOST_COLUMNS: usize = 5;
const SIGN: u64 = 1 << 63;

pub type Key = SmallVec<[u64; MOST_COLUMNS + 1]>;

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

fn grown_key(grown: Grown) -> Key {
    Key::from_slice(&[!(grown.exponent as u64 ^ SIGN), !grown.mantissa.to_bits()])
}

fn key_grown(key: &[u64]) -> Grown {
    Grown { exponent: (!key[0] ^ SIGN) as i64, mantissa: f64::from_bits(!key[1]) }
}

impl Settings {
    pub fn check(&self) -> Result<()> {
        if !(1..=MOST_COLUMNS).contains(&self.descends.len()) {
            fail!("ORDER takes 1 to {MOST_COLUMNS} columns");
        }
        if self
            .half_life_millis
            .is_some_and(|millis| millis < 1 || self.descends != [true] || self.is_integer)
        {
            fail!("HALFLIFE needs one descending column without INT");
        }
        Ok(())
    }

    pub fn score_width(&self) -> usize {
        if self.half_life_millis.is_some() { 2 } else { self.descends.len() }
    }

    /// `None` unless the board is a trending one.
    #[inline]
    pub fn moment(&self, unix_millis: impl FnOnce() -> i64) -> Option<Moment> {
        self.half_life_millis.map(|half_life| Moment::new(unix_millis(), half_life))
    }

    /// Turns a rising word into the column's key word, and back.
    #[inline]
    fn directed(&self, column: usize, word: u64) -> u64 {
        if self.descends[column] { !word } else { word }
    }

    /// Reads `89,64,93`, or on a trending board an amount written at that moment.
    pub fn parse(&self, text: &[u8], written: Option<Moment>) -> Result<Key> {
        if let Some(written) = written {
            let amount = number::parse(text).filter(|amount| *amount > 0.0 && amount.is_finite());
            let amount = amount.ok_or_else(|| {
                error!("score must be positive and finite on a trending board, not {}", quoted(text))
            })?;
            return Ok(grown_key(Grown::new(amount, written)));
        }
        let word = |text: &[u8]| match self.is_integer {
            true => Some(str::from_utf8(text).ok()?.parse::<i64>().ok()? as u64 ^ SIGN),
            false => number::parse(text).filter(|value| !value.is_nan()).map(number::to_word),
        };
        let (columns, mut texts) = (self.descends.len(), text.split(|&byte| byte == b','));
        let key: Key =
            (0..columns).map_while(|column| Some(self.directed(column, word(texts.next()?)?))).collect();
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

    /// A sorted set's score, for a board of one plain column.
    pub fn convert(&self, score: f64) -> Result<Key> {
        let word = match self.is_integer {
            true if score.fract() == 0.0 && (-(SIGN as f64)..SIGN as f64).contains(&score) => {
                score as i64 as u64 ^ SIGN
            }
            true => fail!("FROM holds the score {score}, which INT does not allow"),
            false => number::to_word(score),
        };
        Ok(Key::from_slice(&[self.directed(0, word)]))
    }

    pub fn sum(&self, a: &[u64], b: &[u64]) -> Result<Key> {
        if self.half_life_millis.is_some() {
            return Ok(grown_key(key_grown(a).plus(key_grown(b))));
        }
        let mut sum = Key::new();
        for column in 0..self.descends.len() {
            let [a, b] = [a, b].map(|key| self.directed(column, key[column]));
            let word = if self.is_integer {
                let sum = ((a ^ SIGN) as i64).checked_add((b ^ SIGN) as i64);
                sum.ok_or_else(|| error!("INCR would overflow a 64-bit score"))? as u64 ^ SIGN
            } else {
                let sum = Some(number::from_word(a) + number::from_word(b)).filter(|sum| !sum.is_nan());
                number::to_word(sum.ok_or_else(|| error!("INCR would make a score NaN"))?)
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
            Some(_) => key_grown(key).is_valid(),
            None => self.is_integer || (0..self.descends.len()).all(is_float),
        }
    }

    #[inline]
    pub fn score(&self, key: &[u64], now: Option<Moment>) -> Score {
        let column = |column| match self.directed(column, key[column]) {
            word if self.is_integer => Score::Int((word ^ SIGN) as i64),
            word => Score::Float(number::from_word(word)),
        };
        match now {
            Some(now) => Score::Decayed(key_grown(key).value_at(now), Box::new(key_grown(key))),
            None if self.descends.len() == 1 => column(0),
            None => Score::Columns((0..self.descends.len()).map(column).collect()),
        }
    }
}
