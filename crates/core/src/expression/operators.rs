//! Applies the language's binary operators. None of them can fail: where there is no answer, the result is unknown, as
//! in SQL.

use super::date::Date;
use super::number::Number;
use super::value::{Scalar, Value, boolean_spelled_by};
use std::cmp::Ordering;

/// An operator with two operands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Power,
    Times,
    /// Division, `/`.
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

impl Operator {
    /// The comparison that means the same with its operands swapped. `None` if the operator is no comparison.
    pub fn mirrored(self) -> Option<Self> {
        match self {
            Self::Greater => Some(Self::Less),
            Self::Less => Some(Self::Greater),
            Self::AtLeast => Some(Self::AtMost),
            Self::AtMost => Some(Self::AtLeast),
            Self::Equal | Self::Unequal => Some(self),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn apply(self, left: &Value, right: &Value) -> Scalar {
        if matches!((left, right), (Value::Date(_), _) | (_, Value::Date(_))) {
            return self.apply_to_dates(left, right);
        }
        let is_ordered = |is_so: fn(Ordering) -> bool| Scalar::of_truth(order(left, right).map(is_so));
        match self {
            Self::Power => arithmetic(left, right, |_, _| None, f64::powf),
            Self::Times => arithmetic(left, right, i64::checked_mul, |left, right| left * right),
            Self::Over => arithmetic(left, right, |_, _| None, |left, right| left / right),
            Self::Remainder => arithmetic(left, right, |_, _| None, |left, right| left % right),
            Self::Plus => arithmetic(left, right, i64::checked_add, |left, right| left + right),
            Self::Minus => arithmetic(left, right, i64::checked_sub, |left, right| left - right),
            Self::Greater => is_ordered(Ordering::is_gt),
            Self::AtLeast => is_ordered(Ordering::is_ge),
            Self::Less => is_ordered(Ordering::is_lt),
            Self::AtMost => is_ordered(Ordering::is_le),
            Self::Equal => Scalar::of_truth(equals(left, right)),
            Self::Unequal => Scalar::of_truth(equals(left, right).map(|is_equal| !is_equal)),
            Self::In => Scalar::of_truth(is_in(left, right)),
            Self::And => Scalar::of_truth(settled_by(false, [left.truth(), right.truth()])),
            Self::Or => Scalar::of_truth(settled_by(true, [left.truth(), right.truth()])),
        }
    }

    /// Applies the operator with each date spelled out, so that it gives what it would for the date's text in JSON.
    #[inline(never)]
    fn apply_to_dates(self, left: &Value, right: &Value) -> Scalar {
        let [left_text, right_text] = [left, right].map(|value| match value {
            Value::Date(_) => value.spelling().map(Value::Text),
            _ => None,
        });
        self.apply(left_text.as_ref().unwrap_or(left), right_text.as_ref().unwrap_or(right))
    }
}

/// Applies an arithmetic operator, or gives unknown if either operand is not a number. Two integers go to `exactly`.
/// All other numbers go to `in_doubles`, and so do integers for which `exactly` gives `None`, as on an overflow.
#[inline(always)]
fn arithmetic(
    left: &Value,
    right: &Value,
    exactly: impl Fn(i64, i64) -> Option<i64>,
    in_doubles: impl Fn(f64, f64) -> f64,
) -> Scalar {
    let (Some(left), Some(right)) = (left.as_number(), right.as_number()) else { return Scalar::Unknown };
    if let (Number::Integer(left), Number::Integer(right)) = (left, right)
        && let Some(result) = exactly(left, right)
    {
        return Scalar::Number(Number::Integer(result));
    }
    Scalar::of_real(in_doubles(left.as_real(), right.as_real()))
}

/// Combines conditions as SQL's `and` does if `decisive` is false, and as its `or` does if `decisive` is true. One
/// operand that equals `decisive` settles the result. Without such an operand, any unknown one makes the result
/// unknown.
#[inline]
fn settled_by(decisive: bool, operands: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(!decisive);
    for operand in operands {
        match operand {
            Some(truth) if truth == decisive => return Some(decisive),
            Some(_) => {}
            None => result = None,
        }
    }
    result
}

/// Reads `value` as a number for a comparison with `other`. Beside a boolean, the texts `true` and `false` count as 1
/// and 0.
#[inline]
pub fn number_beside(value: &Value, other: &Value) -> Option<Number> {
    if let (Value::Text(text), Value::Scalar(Scalar::Boolean(_))) = (value, other)
        && let Some(boolean) = boolean_spelled_by(text)
    {
        return Some(Number::Integer(boolean.into()));
    }
    value.as_number()
}

/// Orders two values: as numbers if both read as numbers, by time if both spell dates, and by their bytes if both are
/// other texts. Any other two have no order.
#[inline]
fn order(left: &Value, right: &Value) -> Option<Ordering> {
    match (number_beside(left, right), number_beside(right, left), left, right) {
        (Some(left), Some(right), ..) => Some(left.compare(right)),
        (None, None, Value::Text(left), Value::Text(right)) => {
            Date::compare_texts(left, right).or_else(|| Some(left.cmp(right)))
        }
        _ => None,
    }
}

/// Whether two values are equal, or `None` if that is unknown. Two texts are compared byte by byte, unless
/// both spell dates.
#[inline]
fn equals(left: &Value, right: &Value) -> Option<bool> {
    match (left, right) {
        (Value::Text(left), Value::Text(right)) => {
            Some(left == right || Date::compare_texts(left, right) == Some(Ordering::Equal))
        }
        // A text that spells no number cannot be ordered against a number, but it is known to differ from it.
        (Value::Text(_), Value::Scalar(other)) | (Value::Scalar(other), Value::Text(_))
            if *other != Scalar::Unknown =>
        {
            Some(order(left, right) == Some(Ordering::Equal))
        }
        _ => order(left, right).map(Ordering::is_eq),
    }
}

/// A small value that equals the same numbers and booleans as this text, which spells `number` if any. It saves reading
/// a long text again for each element of a list.
fn beside_scalars(text: &[u8], number: Option<Number>) -> Value<'_> {
    match number {
        Some(number) => Value::Scalar(Scalar::Number(number)),
        None => Value::Text(if boolean_spelled_by(text).is_some() { text } else { b"" }.into()),
    }
}

/// Evaluates `part in whole`, which looks for an element of a list or for a piece of a text. `None` is unknown.
fn is_in(part: &Value, whole: &Value) -> Option<bool> {
    match (part, whole) {
        (_, Value::List(elements)) => {
            let mut stand_in = None;
            let is_part = |element: &Value| match (part, element) {
                (Value::Text(text), Value::Scalar(_)) => {
                    equals(stand_in.get_or_insert_with(|| beside_scalars(text, part.as_number())), element)
                }
                _ => equals(part, element),
            };
            settled_by(true, elements.iter().map(is_part))
        }
        (Value::Text(part), Value::Text(whole)) => {
            Some(part.len() <= whole.len() && memchr::memmem::find(whole, part).is_some())
        }
        (_, Value::Opaque) => None,
        _ if part.is_unknown() || whole.is_unknown() => None,
        _ => Some(false),
    }
}
