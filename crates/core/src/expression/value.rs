//! The language's values, and how each reads as a number or as a condition.

use super::number::Number;
use std::borrow::Cow;

/// What an operator can give.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    /// An absent field, `null` or NaN, and whatever is computed from those.
    Unknown,
    /// In arithmetic and beside a number, it is 1 or 0.
    Boolean(bool),
    Number(Number),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value<'a> {
    Scalar(Scalar),
    Text(Cow<'a, [u8]>),
    List(Vec<Value<'a>>),
    /// An object, or an array within an array. No operator looks into it.
    Opaque,
}

impl Scalar {
    #[inline]
    pub fn of_truth(truth: Option<bool>) -> Self {
        truth.map_or(Self::Unknown, Self::Boolean)
    }

    #[inline]
    pub fn of_number(number: Option<Number>) -> Self {
        number.map_or(Self::Unknown, Self::Number)
    }

    #[inline]
    pub fn of_real(real: f64) -> Self {
        if real.is_nan() { Self::Unknown } else { Self::Number(Number::Real(real)) }
    }
}

/// Also in capitals, since that is how Python turns a boolean into text.
pub(super) fn boolean_spelled_by(text: &[u8]) -> Option<bool> {
    if text.eq_ignore_ascii_case(b"true") {
        Some(true)
    } else if text.eq_ignore_ascii_case(b"false") {
        Some(false)
    } else {
        None
    }
}

impl Value<'_> {
    pub const UNKNOWN: Self = Self::Scalar(Scalar::Unknown);

    #[inline]
    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Scalar(Scalar::Unknown))
    }

    #[inline]
    pub fn as_number(&self) -> Option<Number> {
        match *self {
            Self::Scalar(Scalar::Number(number)) => Some(number),
            Self::Scalar(Scalar::Boolean(boolean)) => Some(Number::Integer(boolean.into())),
            Self::Text(ref text) => Number::spelled_by(text.trim_ascii()),
            Self::Scalar(Scalar::Unknown) | Self::List(_) | Self::Opaque => None,
        }
    }

    /// `None` is unknown. Every parameter is a text, so `"false"` and `"0"` must be false.
    #[inline]
    pub fn truth(&self) -> Option<bool> {
        let is_not_zero = |number: Number| number.as_real() != 0.0;
        match *self {
            Self::Scalar(Scalar::Unknown) => None,
            Self::Scalar(Scalar::Boolean(boolean)) => Some(boolean),
            Self::Scalar(Scalar::Number(number)) => Some(is_not_zero(number)),
            Self::Text(ref text) => {
                let spelled = boolean_spelled_by(text).or_else(|| self.as_number().map(is_not_zero));
                Some(spelled.unwrap_or(!text.is_empty()))
            }
            Self::List(_) | Self::Opaque => Some(true),
        }
    }
}
