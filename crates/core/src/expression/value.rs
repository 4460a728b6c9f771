//! The language's values, and what its operators make of them. No operation can fail.

use reco_base::number;
use std::borrow::Cow;

/// A longer string counts as 0, however it is spelled.
const LONGEST_NUMBER: usize = 255;

/// `true` and `false` are the numbers 1 and 0.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value<'a> {
    Null,
    Number(f64),
    Text(Cow<'a, [u8]>),
    List(Vec<Value<'a>>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operator {
    Power,
    Times,
    Over,
    Remainder,
    Plus,
    Minus,
    Greater,
    AtLeast,
    Less,
    AtMost,
    Equal,
    Unequal,
    In,
    And,
    Or,
}

impl Value<'_> {
    /// 0 for whatever does not spell a number.
    #[inline]
    pub fn as_number(&self) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Text(text) if text.len() <= LONGEST_NUMBER => {
                number::parse(text.trim_ascii_start()).unwrap_or(0.0)
            }
            _ => 0.0,
        }
    }

    #[inline]
    pub fn is_true(&self) -> bool {
        match self {
            Self::Null => false,
            Self::Number(number) => *number != 0.0,
            Self::Text(text) => !text.is_empty(),
            Self::List(_) => true,
        }
    }

    fn equals(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(ours), Self::Text(theirs)) => ours == theirs,
            (Self::Null, Self::Null) => true,
            (Self::Null, _) | (_, Self::Null) => false,
            _ => self.as_number() == other.as_number(),
        }
    }

    fn is_in(&self, whole: &Self) -> bool {
        match (self, whole) {
            (_, Self::List(elements)) => elements.iter().any(|element| self.equals(element)),
            (Self::Text(part), Self::Text(whole)) => {
                part.len() <= whole.len() && memchr::memmem::find(whole, part).is_some()
            }
            _ => false,
        }
    }
}

impl Operator {
    #[inline]
    pub fn apply(self, left: &Value, right: &Value) -> f64 {
        match self {
            Self::Power => left.as_number().powf(right.as_number()),
            Self::Times => left.as_number() * right.as_number(),
            Self::Over => left.as_number() / right.as_number(),
            Self::Remainder => left.as_number() % right.as_number(),
            Self::Plus => left.as_number() + right.as_number(),
            Self::Minus => left.as_number() - right.as_number(),
            Self::Greater => f64::from(left.as_number() > right.as_number()),
            Self::AtLeast => f64::from(left.as_number() >= right.as_number()),
            Self::Less => f64::from(left.as_number() < right.as_number()),
            Self::AtMost => f64::from(left.as_number() <= right.as_number()),
            Self::Equal => f64::from(left.equals(right)),
            Self::Unequal => f64::from(!left.equals(right)),
            Self::In => f64::from(left.is_in(right)),
            Self::And => f64::from(left.is_true() && right.is_true()),
            Self::Or => f64::from(left.is_true() || right.is_true()),
        }
    }
}
