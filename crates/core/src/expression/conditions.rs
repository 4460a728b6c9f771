//! Takes an expression apart into the simple tests that an item must pass for it to be true, so that a store with
//! indexes can find those items without trying all.
//!
//! `.stock > 0 and (.price < 10 or .price * 2 < .old_price)` is `All` of a test of the stock and of `Any` of a test of
//! the price and `Other`.

use super::operators::Operator;
use super::program::{Expression, OPERAND, Step};
use super::value::{Scalar, Value};
use std::borrow::Cow;

/// What must hold for an expression to be true. A field is named by its position among the expression's fields.
pub enum Condition<'e> {
    /// `field operator constant` is true. The operator is a comparison, or `In` for a list of constants.
    Compares {
        field: usize,
        operator: Operator,
        constant: Cow<'e, Value<'e>>,
    },
    /// `constant in field` is true.
    Contains {
        field: usize,
        constant: Cow<'e, Value<'e>>,
    },
    /// `age(field) operator constant` is true.
    ComparesAge {
        field: usize,
        operator: Operator,
        constant: Cow<'e, Value<'e>>,
    },
    /// The field by itself is true.
    Holds {
        field: usize,
    },
    All(Vec<Self>),
    Any(Vec<Self>),
    /// Only an evaluation of the whole expression can tell.
    Other,
}

/// What is known of one operand.
enum Part<'e> {
    Constant(Cow<'e, Value<'e>>),
    Field(usize),
    AgeOf(usize),
    Condition(Condition<'e>),
}

impl<'e> Part<'e> {
    const OTHER: Self = Self::Condition(Condition::Other);

    fn into_condition(self) -> Condition<'e> {
        match self {
            Self::Condition(condition) => condition,
            Self::Field(field) => Condition::Holds { field },
            Self::Constant(_) | Self::AgeOf(_) => Condition::Other,
        }
    }
}

fn condition_of<'e>(left: Part<'e>, operator: Operator, right: Part<'e>) -> Condition<'e> {
    match (left, operator, operator.mirrored(), right) {
        // A chain of one operator stays flat, so that conditions nest no deeper than parentheses may.
        (Part::Condition(Condition::All(mut all)), Operator::And, _, right) => {
            all.push(right.into_condition());
            Condition::All(all)
        }
        (Part::Condition(Condition::Any(mut any)), Operator::Or, _, right) => {
            any.push(right.into_condition());
            Condition::Any(any)
        }
        (left, Operator::And, _, right) => {
            Condition::All(vec![left.into_condition(), right.into_condition()])
        }
        (left, Operator::Or, _, right) => Condition::Any(vec![left.into_condition(), right.into_condition()]),
        (Part::Constant(constant), Operator::In, _, Part::Field(field)) => {
            Condition::Contains { field, constant }
        }
        (Part::Field(field), operator @ Operator::In, _, Part::Constant(constant))
        | (Part::Field(field), operator, Some(_), Part::Constant(constant))
        | (Part::Constant(constant), _, Some(operator), Part::Field(field)) => {
            Condition::Compares { field, operator, constant }
        }
        (Part::AgeOf(field), operator, Some(_), Part::Constant(constant))
        | (Part::Constant(constant), _, Some(operator), Part::AgeOf(field)) => {
            Condition::ComparesAge { field, operator, constant }
        }
        _ => Condition::Other,
    }
}

impl Expression<'_> {
    /// Gives the condition that holds exactly when the expression is true.
    pub fn condition(&self) -> Condition<'_> {
        let mut stack: Vec<Part> = Vec::new();
        for step in &self.steps {
            let mut operand = || stack.pop().expect(OPERAND);
            let part = match *step {
                Step::Constant(ref value) => Part::Constant(Cow::Borrowed(value)),
                Step::Field(field) => Part::Field(field),
                Step::FieldAsCondition(field) => Part::Condition(Condition::Holds { field }),
                Step::Negate | Step::Age | Step::Not => match (step, operand()) {
                    (Step::Age, Part::Field(field)) => Part::AgeOf(field),
                    (Step::Negate, Part::Constant(value)) => {
                        let negated = Scalar::of_number(value.as_number().map(|number| number.negated()));
                        Part::Constant(Cow::Owned(Value::Scalar(negated)))
                    }
                    _ => Part::OTHER,
                },
                Step::Otherwise | Step::AreUnknown => {
                    operand();
                    operand();
                    Part::OTHER
                }
                Step::Apply(operator) => {
                    let (right, left) = (operand(), operand());
                    Part::Condition(condition_of(left, operator, right))
                }
            };
            stack.push(part);
        }
        stack.pop().expect(OPERAND).into_condition()
    }
}
