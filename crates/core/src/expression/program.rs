//! Holds a parsed expression as a sequence of steps on a stack, and runs it without recursion.
//!
//! `.price * 2 < 10` is the steps `Field`, `Constant`, `Apply(Times)`, `Constant`, `Apply(Less)`.

use super::date::days_between;
use super::number::Number;
use super::operators::Operator;
use super::value::{Scalar, Value};
use smallvec::SmallVec;

/// One step of an expression. It takes its operands, if it has any, from the top of the stack, and pushes its result.
#[derive(Clone, Debug)]
pub(super) enum Step<'a> {
    Constant(Value<'a>),
    /// Pushes the item's value for the field at this position in `Expression::fields`.
    Field(usize),
    /// Pushes a field as true or false, with unknown as false. It is for a field that stands alone under `not`, `and`
    /// or `or`.
    FieldAsCondition(usize),
    Not,
    Negate,
    /// The function `age`: gives the days from its operand until `Expression::now`.
    Age,
    /// The operator `??`: gives its left operand, or its right one if the left is unknown.
    Otherwise,
    /// Gives whether both operands are unknown. It stands for `==` where one operand is the word `null`.
    AreUnknown,
    Apply(Operator),
}

/// A parsed expression, with the values of its parameters put in. A [`Rule`](super::Rule) evaluates it for items.
#[derive(Clone, Debug, Default)]
pub struct Expression<'a> {
    /// The steps in the order in which they run. Each comes after the steps that give its operands.
    pub(super) steps: Vec<Step<'a>>,
    /// The names of the fields that the expression reads, each once.
    pub(super) fields: Vec<&'a [u8]>,
    /// The time of the call in Unix milliseconds, from which ages are counted.
    pub now: i64,
}

/// The message for a step that finds too few operands on the stack, which the parser never lets happen.
pub(super) const OPERAND: &str = "a step has its operands";

impl<'a> Expression<'a> {
    /// Gives the position of a field's name in `fields`, and first adds the name if it is new.
    pub(super) fn number_of_field(&mut self, name: &'a [u8]) -> usize {
        self.fields.iter().position(|field| *field == name).unwrap_or_else(|| {
            self.fields.push(name);
            self.fields.len() - 1
        })
    }

    /// Evaluates the expression as a condition. `values` has the item's value for each of `fields`. `None` is unknown.
    pub(super) fn truth(&self, values: &[Value]) -> Option<bool> {
        self.run(values).with(Value::truth)
    }

    /// Evaluates the expression as a number. `values` has the item's value for each of `fields`. Gives `None` if the
    /// result is unknown, or is not a number.
    pub(super) fn number(&self, values: &[Value]) -> Option<f64> {
        self.run(values).with(Value::as_number).map(Number::as_real)
    }

    #[inline]
    fn run<'v>(&'v self, fields: &'v [Value<'v>]) -> Operand<'v> {
        let mut below = SmallVec::<[Operand; 8]>::new();
        let mut top = Operand::Computed(Scalar::Unknown);
        for step in &self.steps {
            top = match step {
                Step::Constant(value) => {
                    below.push(top);
                    Operand::Stored(value)
                }
                Step::Field(number) => {
                    below.push(top);
                    Operand::Stored(&fields[*number])
                }
                Step::FieldAsCondition(number) => {
                    below.push(top);
                    Operand::Computed(Scalar::Boolean(fields[*number].truth().unwrap_or(false)))
                }
                Step::Not => Operand::Computed(Scalar::of_truth(top.with(Value::truth).map(|truth| !truth))),
                Step::Negate => {
                    Operand::Computed(Scalar::of_number(top.with(Value::as_number).map(Number::negated)))
                }
                Step::Age => {
                    let age = top.with(Value::as_unix_millis).map(|then| days_between(then, self.now));
                    Operand::Computed(age.map_or(Scalar::Unknown, Scalar::of_real))
                }
                Step::Otherwise => {
                    let left = below.pop().expect(OPERAND);
                    if left.with(Value::is_unknown) { top } else { left }
                }
                Step::AreUnknown => {
                    let left = below.pop().expect(OPERAND);
                    Operand::Computed(Scalar::Boolean(
                        left.with(Value::is_unknown) && top.with(Value::is_unknown),
                    ))
                }
                Step::Apply(operator) => {
                    let left = below.pop().expect(OPERAND);
                    Operand::Computed(left.with(|left| top.with(|right| operator.apply(left, right))))
                }
            };
        }
        top
    }
}

/// A value on the stack. It is a computed scalar, or a reference to a constant or a field, so it is small and a run
/// never copies a text or a list.
#[derive(Clone, Copy)]
enum Operand<'v> {
    Computed(Scalar),
    Stored(&'v Value<'v>),
}

impl<'v> Operand<'v> {
    /// Lends the operand to `read` as a [`Value`].
    #[inline(always)]
    fn with<T>(self, read: impl FnOnce(&Value<'v>) -> T) -> T {
        match self {
            Self::Computed(scalar) => read(&Value::Scalar(scalar)),
            Self::Stored(value) => read(value),
        }
    }
}
