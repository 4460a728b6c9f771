//! The language's values, and how each reads as a number or as a condition.

use super::date::{Date, unix_micros};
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
    /// A catalogue's date. It is spelled out as a text only where an operator needs that.
    Date(Date),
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

impl<'a> Value<'a> {
    pub const UNKNOWN: Self = Self::Scalar(Scalar::Unknown);

    #[inline]
    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Scalar(Scalar::Unknown))
    }

    /// The elements of a list. Any other value is its own one element.
    pub fn elements(&self) -> &[Self] {
        if let Self::List(elements) = self { elements } else { std::slice::from_ref(self) }
    }

    /// The text that stands for the value: a text itself, a number's digits, or a date in ISO 8601. A boolean is 1 or
    /// 0.
    pub fn spelling(&self) -> Option<Cow<'a, [u8]>> {
        match self {
            Self::Text(text) => Some(text.clone()),
            Self::Date(date) => Some(date.to_string().into_bytes().into()),
            other => Some(other.as_number()?.to_string().into_bytes().into()),
        }
    }

    /// The value as a time in Unix milliseconds, if it is a date, a text in ISO 8601, or a Unix time in any unit.
    pub(super) fn as_unix_millis(&self) -> Option<f64> {
        match (self, self.as_number()) {
            (Self::Date(date), _) => Some(date.unix_millis() as f64),
            (Self::Text(text), None) => Some(Date::spelled_by(text)?.unix_millis() as f64),
            (Self::Scalar(Scalar::Boolean(_)), _) | (_, None) => None,
            (_, Some(number)) => Some(unix_micros(number.as_real())? as f64 / 1000.0),
        }
    }

    /// A copy of the value that borrows nothing.
    pub fn to_static(&self) -> Value<'static> {
        match self {
            Self::Scalar(scalar) => Value::Scalar(*scalar),
            Self::Text(text) => Value::Text(text.to_vec().into()),
            Self::Date(date) => Value::Date(*date),
            Self::List(elements) => Value::List(elements.iter().map(Self::to_static).collect()),
            Self::Opaque => Value::Opaque,
        }
    }

    /// The most that one operator can cost by going through this value's text or elements.
    #[inline]
    pub(super) fn price(&self) -> usize {
        const PRICE_OF_A_DATE: usize = 90;
        match self {
            Self::Scalar(_) | Self::Opaque => 0,
            Self::Text(text) => text.len() + PRICE_OF_A_DATE * usize::from(Date::may_be(text)),
            Self::Date(_) => PRICE_OF_A_DATE,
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
            Self::Scalar(Scalar::Unknown) | Self::Date(_) | Self::List(_) | Self::Opaque => None,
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
            Self::Date(_) | Self::List(_) | Self::Opaque => Some(true),
        }
    }
}
