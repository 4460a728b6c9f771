//! The language's numbers: integers that are exact to 64 bits, and doubles.

use reco_base::number::parse_likely_decimal;
use std::cmp::Ordering;
use std::fmt;

/// The most bytes in the text of a number. A longer text does not count as a number, however it is spelled.
const LONGEST: usize = 255;

/// A number in an expression or in an item's attributes. Integers are kept apart from doubles, so that large ids
/// compare exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i64),
    /// An integer above the range of the signed ones, such as a hash that serves as an id.
    Large(u64),
    /// A double, which is never NaN.
    Real(f64),
}

impl Number {
    /// Parses a text of decimal digits, with an optional sign, point and exponent. Gives `None` for any other text,
    /// including words such as `Infinity`.
    #[inline]
    pub fn spelled_by(text: &[u8]) -> Option<Self> {
        let (is_negative, digits) = match text {
            [b'-', digits @ ..] => (true, digits),
            [b'+', digits @ ..] | digits => (false, digits),
        };
        if !matches!(digits, [b'0'..=b'9' | b'.', ..]) || text.len() > LONGEST {
            return None;
        }
        let magnitude = digits.iter().try_fold(0_u64, |value, &digit| match digit {
            b'0'..=b'9' => value.checked_mul(10)?.checked_add(u64::from(digit - b'0')),
            _ => None,
        });
        let number = match magnitude {
            Some(magnitude) => i64::try_from(magnitude).map_or(Self::Large(magnitude), Self::Integer),
            None => Self::Real(parse_likely_decimal(digits)?),
        };
        Some(if is_negative { number.negated() } else { number })
    }

    #[inline]
    pub fn negated(self) -> Self {
        let exact = self.as_integer().and_then(|integer| i64::try_from(-integer).ok());
        exact.map_or_else(|| Self::Real(-self.as_real()), Self::Integer)
    }

    #[inline]
    pub fn as_real(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Large(integer) => integer as f64,
            Self::Real(real) => real,
        }
    }

    #[inline]
    pub fn as_integer(self) -> Option<i128> {
        match self {
            Self::Integer(integer) => Some(integer.into()),
            Self::Large(integer) => Some(integer.into()),
            Self::Real(_) => None,
        }
    }

    /// Compares two numbers exactly, even if one is an integer that the other, a double, could not hold.
    #[inline]
    pub fn compare(self, other: Self) -> Ordering {
        // Rounding never reverses an order, so only numbers that round to one double need a closer look.
        match self.as_real().partial_cmp(&other.as_real()) {
            Some(order @ (Ordering::Less | Ordering::Greater)) => order,
            _ => {
                let whole = |number: Self| number.as_integer().unwrap_or_else(|| number.as_real() as i128);
                whole(self).cmp(&whole(other))
            }
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.as_integer() {
            Some(integer) => integer.fmt(out),
            // Adding 0 turns -0 into 0, so that both are written alike.
            None => (self.as_real() + 0.0).fmt(out),
        }
    }
}
