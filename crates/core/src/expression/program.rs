//! An expression as steps on a stack, so that running it needs no recursion.

use super::number::Number;
use super::operators::Operator;
use super::value::{Scalar, Value};
use smallvec::SmallVec;

#[derive(Clone, Debug)]
pub(super) enum Step<'a> {
    Constant(Value<'a>),
    /// By its place in `fields`.
    Field(usize),
    /// A field that stands alone under `not`, `and` or `or`, and is false if it is unknown.
    FieldAsCondition(usize),
    Not,
    Negate,
    /// `??`
    Otherwise,
    /// `==` with the word `null` as one of its two operands.
    AreUnknown,
    Apply(Operator),
}

#[derive(Clone, Debug, Default)]
pub struct Expression<'a> {
    /// Each comes after those that give its operands.
    pub(super) steps: Vec<Step<'a>>,
    /// The names of the fields that it reads, each once.
    pub(super) fields: Vec<&'a [u8]>,
    /// The bytes of its text, and of each parameter's value wherever that is used. The cost of a run follows this.
    pub(super) bytes: usize,
}

/// The parser has put an operand on the stack for each one that a step takes.
pub(super) const OPERAND: &str = "a step has its operands";

impl<'a> Expression<'a> {
    pub(super) fn number_of_field(&mut self, name: &'a [u8]) -> usize {
        self.fields.iter().position(|field| *field == name).unwrap_or_else(|| {
            self.fields.push(name);
            self.fields.len() - 1
        })
    }

    /// The result as a condition, given a value for each of `fields`. `None` is unknown.
    pub(super) fn truth(&self, values: &[Value]) -> Option<bool> {
        self.run(values).with(Value::truth)
    }

    /// The result as a number, given a value for each of `fields`. `None` if it is unknown, or no number.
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

/// Unlike a value, it is small and owns nothing.
#[derive(Clone, Copy)]
enum Operand<'v> {
    Computed(Scalar),
    Stored(&'v Value<'v>),
}

impl<'v> Operand<'v> {
    #[inline(always)]
    fn with<T>(self, read: impl FnOnce(&Value<'v>) -> T) -> T {
        match self {
            Self::Computed(scalar) => read(&Value::Scalar(scalar)),
            Self::Stored(value) => read(value),
        }
    }
}
