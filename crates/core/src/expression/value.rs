//! The language's values, and how each reads as a number or as a condition.

use super::number::Number;
use std::borrow::Cow;

/// A value that holds no text or list. Every operator gives one of these.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    /// An absent field, `null` or NaN, and most of what is computed from one of them.
    Unknown,
    /// True or false. In arithmetic, and in a comparison with a number, it counts as 1 or 0.
    Boolean(bool),
    Number(Number),
}

/// Any value of the language: a constant in an expression, a field of an item, or a result.
#[derive(Clone, Debug, PartialEq)]
pub enum Value<'a> {
    Scalar(Scalar),
    Text(Cow<'a, [u8]>),
    List(Vec<Value<'a>>),
    /// A JSON object, or an array within an array. No operator looks into it.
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

/// Reads the text `true` or `false` as a boolean. It ignores case, since Python spells them `True` and `False`.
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

    /// The most that one operator can cost by going through this value's text or elements.
    #[inline]
    pub(super) fn price(&self) -> usize {
        match self {
            Self::Scalar(_) | Self::Opaque => 0,
            Self::Text(text) => text.len(),
            Self::List(elements) => elements.iter().map(|element| 8 + element.price()).sum(),
        }
    }

    /// The value as a number, if it is a number, a boolean, or a text that spells a number.
    #[inline]
    pub fn as_number(&self) -> Option<Number> {
        match *self {
            Self::Scalar(Scalar::Number(number)) => Some(number),
            Self::Scalar(Scalar::Boolean(boolean)) => Some(Number::Integer(boolean.into())),
            Self::Text(ref text) => Number::spelled_by(text.trim_ascii()),
            Self::Scalar(Scalar::Unknown) | Self::List(_) | Self::Opaque => None,
        }
    }

    /// The value as a condition, or `None` if it is unknown. A text is false if it is empty, or spells `false` or 0.
    /// That matters because every parameter is a text.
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
