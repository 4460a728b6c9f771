//! The types that a store may know its fields to have, and the search for operations that those types make pointless.

use super::date::Date;
use super::number::Number;
use super::operators::Operator;
use super::program::{Expression, Step};
use super::value::{Scalar, Value};
use reco_base::error::{Result, fail, quoted};
use serde::{Deserialize, Serialize};

/// The type that all the values of a field have.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FieldType {
    Number,
    Text,
    Boolean,
    Date,
    /// A list of texts.
    List,
    /// The field has never had a value. It takes the type of its first.
    Empty,
}

impl FieldType {
    pub fn name(self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::Text => "text",
            Self::Boolean => "boolean",
            Self::Date => "date",
            Self::List => "list",
            Self::Empty => "empty",
        }
    }

    /// Values of this type among which one equals `other`, or has an order beside it, if any value of the type does.
    fn examples<'a>(self, other: &[Value<'a>]) -> Vec<Value<'a>> {
        let elements = other.iter().flat_map(Value::elements);
        let scalar = Value::Scalar;
        match self {
            Self::Number => {
                let numbers = elements.filter_map(Value::as_number).chain([Number::Integer(1)]);
                numbers.map(|number| scalar(Scalar::Number(number))).collect()
            }
            Self::Boolean => vec![scalar(Scalar::Boolean(true)), scalar(Scalar::Boolean(false))],
            Self::Text => {
                let texts = elements.filter_map(Value::spelling).chain([b"1".into(), b"a".into()]);
                texts.map(Value::Text).collect()
            }
            Self::Date => {
                let dates = elements.filter_map(|element| Date::spelled_by(&element.spelling()?));
                dates.chain(Date::new(0, false)).map(Value::Date).collect()
            }
            Self::List => vec![Value::List(Self::Text.examples(other))],
            Self::Empty => Vec::new(),
        }
    }

    fn advice(self) -> &'static str {
        match self {
            Self::List => "; look for an element with `in`, as in \"sale\" in .tags",
            Self::Date => "; write a date as \"2026-01-31\", or use age()",
            Self::Boolean => "; compare it with true or false",
            Self::Number | Self::Text | Self::Empty => "",
        }
    }
}

/// A field or a constant that is one whole operand.
#[derive(Clone, Copy)]
enum Operand<'e, 'a> {
    Field(&'a [u8], FieldType),
    Constant(&'e Value<'a>),
}

impl<'a> Operand<'_, 'a> {
    fn examples(self, other: &[Value<'a>]) -> Vec<Value<'a>> {
        match self {
            Self::Field(_, field_type) => field_type.examples(other),
            Self::Constant(value) => vec![value.clone()],
        }
    }

    fn description(self) -> String {
        match self {
            Self::Field(name, field_type) => format!("the {} field {}", field_type.name(), quoted(name)),
            Self::Constant(value) => value.spelling().map_or("this list".into(), quoted),
        }
    }
}

/// Whether one value is a date and the other a text that is neither a date nor a month, such as `31/01/2026`. Their
/// order by bytes would mean nothing.
fn is_no_date_beside_one(left: &Value, right: &Value) -> bool {
    let ((Value::Date(_), Value::Text(text)) | (Value::Text(text), Value::Date(_))) = (left, right) else {
        return false;
    };
    Date::spelled_by(text).or_else(|| Date::spelled_by(&[text, &b"-01"[..]].concat())).is_none()
}

/// Whether some values of these operands give the operator a result: true for `==` and `in`, and any for the others.
fn can_succeed(operator: Operator, left: Operand, right: Operand) -> bool {
    let lefts = left.examples(&right.examples(&[]));
    let rights = right.examples(&left.examples(&[]));
    let succeeds = |left, right| match (operator, operator.apply(left, right)) {
        // A text may be a piece of some date, although it is none of the example's.
        (Operator::In, _) if matches!((left, right), (Value::Text(_), Value::Date(_))) => true,
        (Operator::Equal | Operator::In, result) => result == Scalar::Boolean(true),
        (Operator::Over | Operator::Remainder | Operator::Power, _) => {
            left.as_number().is_some() && right.as_number().is_some()
        }
        (_, result) => result != Scalar::Unknown && !is_no_date_beside_one(left, right),
    };
    lefts.iter().any(|left| rights.iter().any(|right| succeeds(left, right)))
}

impl Expression<'_> {
    /// Fails if the expression applies an operator to a field whose type can never suit it. `type_of` gives the type of
    /// the field at each position, if that is known. `option` is the option that gave the expression.
    pub(super) fn require_fitting_types(
        &self,
        option: &str,
        type_of: impl Fn(usize) -> Option<FieldType>,
    ) -> Result<()> {
        let operand = |step| match step {
            &Step::Field(at) => {
                Some(Operand::Field(self.fields[at], type_of(at).filter(|&known| known != FieldType::Empty)?))
            }
            // An empty list matches nothing whatever the types are, and a program may well have built one.
            Step::Constant(value) if value.elements().iter().all(Value::is_unknown) => None,
            Step::Constant(value) => Some(Operand::Constant(value)),
            _ => None,
        };
        for (at, step) in self.steps.iter().enumerate() {
            match (&self.steps[..at], step) {
                ([.., last], Step::Age) => {
                    if let Some(field @ Operand::Field(_, FieldType::Boolean | FieldType::List)) =
                        operand(last)
                    {
                        fail!("in {option}, age() needs a date, and not {}", field.description());
                    }
                }
                ([.., left, right], &Step::Apply(operator)) => {
                    let (Some(left), Some(right)) = (operand(left), operand(right)) else { continue };
                    let ((Operand::Field(_, field_type), _) | (_, Operand::Field(_, field_type))) =
                        (left, right)
                    else {
                        continue;
                    };
                    if !is_usual(operator, left, right) && !can_succeed(operator, left, right) {
                        let (left, right) = (left.description(), right.description());
                        fail!(
                            "in {option}, {left} can never be matched with {right} in this way{}",
                            field_type.advice()
                        );
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// Recognises the commonest operations that can succeed, which spares most calls the making of examples.
fn is_usual(operator: Operator, left: Operand, right: Operand) -> bool {
    use Operand::{Constant, Field};
    match (left, operator, right) {
        (Constant(Value::Text(_)), Operator::In, Field(_, FieldType::List | FieldType::Text)) => true,
        (Field(_, FieldType::Text), Operator::Equal | Operator::Unequal, Constant(Value::Text(_))) => true,
        (_, Operator::In, _) => false,
        (Field(_, FieldType::Number), _, Constant(value))
        | (Constant(value), _, Field(_, FieldType::Number)) => value.as_number().is_some(),
        _ => false,
    }
}
