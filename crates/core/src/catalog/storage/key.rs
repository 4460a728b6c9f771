//! Puts all numbers into one exact order, whether they are integers of 64 bits or doubles.

use crate::expression::Number;
use reco_base::number::{POWERS_OF_TEN, from_word, to_word};

/// The size from which a double cannot hold every integer.
const EXACT_INTEGERS: f64 = (1_u64 << 53) as f64;
/// The most decimal places with which a number is still handled as a decimal.
const MOST_DECIMALS: usize = 9;

/// A number in a form that compares quickly. Equal numbers, such as 5 and 5.0, have equal keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// The nearest double, as a word that sorts like it. It is never 0.
    pub rounded: u64,
    /// What an integer exceeds that double by. It is at most 1,024 either way.
    pub residual: i16,
}

impl Key {
    pub const LEAST: Self = Self { rounded: 0, residual: 0 };
    pub const GREATEST: Self = Self { rounded: u64::MAX, residual: 0 };

    #[inline]
    pub fn of(number: Number) -> Self {
        let real = number.as_real();
        let exact = number.as_integer().filter(|_| real.abs() >= EXACT_INTEGERS);
        Self { rounded: to_word(real), residual: exact.map_or(0, |exact| (exact - real as i128) as i16) }
    }

    #[inline(always)]
    pub fn of_real(real: f64) -> Self {
        Self { rounded: to_word(real), residual: 0 }
    }

    /// The number. A whole one that fits in 64 bits is given as an integer.
    #[inline]
    pub fn number(self) -> Number {
        let real = from_word(self.rounded);
        if real.abs() < EXACT_INTEGERS {
            let whole = real as i64;
            return if whole as f64 == real { Number::Integer(whole) } else { Number::Real(real) };
        }
        integer((real as i128).saturating_add(self.residual.into())).unwrap_or(Number::Real(real))
    }

    /// A key that lies this many places from this one, with no number's key between neighbouring places.
    pub fn moved(self, places: i16) -> Self {
        Self { residual: self.residual + places, ..self }
    }

    /// An integer that sorts like the key, and whose lowest 48 bits are free for breaking ties.
    #[inline(always)]
    pub fn bits(self) -> u128 {
        u128::from(self.rounded) << 64 | u128::from((self.residual ^ i16::MIN) as u16) << 48
    }

    /// The number times ten to the power of `decimals`, if that is an integer from which the number comes back exactly.
    #[inline]
    pub fn mantissa(self, decimals: usize) -> Option<i64> {
        let real = from_word(self.rounded);
        let scaled = real * POWERS_OF_TEN[decimals];
        let mantissa = (scaled + 0.5_f64.copysign(scaled)) as i64;
        (scaled.abs() < EXACT_INTEGERS && Self::of_decimal(mantissa, decimals) == self).then_some(mantissa)
    }

    #[inline(always)]
    pub fn of_decimal(mantissa: i64, decimals: usize) -> Self {
        Self::of_real(if decimals == 0 { mantissa as f64 } else { mantissa as f64 / POWERS_OF_TEN[decimals] })
    }

    /// The fewest decimal places, from `least` on, with which the number has a [mantissa](Self::mantissa).
    #[inline]
    pub fn decimals_from(self, least: usize) -> Option<usize> {
        (least..=MOST_DECIMALS).find(|&decimals| self.mantissa(decimals).is_some())
    }
}

fn integer(exact: i128) -> Option<Number> {
    i64::try_from(exact).map(Number::Integer).or_else(|_| u64::try_from(exact).map(Number::Large)).ok()
}

/// Adds two numbers: integers exactly, and short decimals as decimals, so that 0.1 and 0.2 make 0.3. Gives `None` if
/// the sum of two integers exceeds 64 bits, or that of others is not finite.
pub fn sum(one: Number, other: Number) -> Option<Number> {
    let [one, other] = [one, other].map(Key::of);
    if let (Some(one), Some(other)) = (one.number().as_integer(), other.number().as_integer()) {
        return integer(one + other);
    }
    let as_decimals = || {
        let decimals = other.decimals_from(one.decimals_from(0)?)?;
        Some(Key::of_decimal(one.mantissa(decimals)? + other.mantissa(decimals)?, decimals))
    };
    let real = from_word(one.rounded) + from_word(other.rounded);
    real.is_finite().then(|| as_decimals().unwrap_or(Key::of_real(real)).number())
}
