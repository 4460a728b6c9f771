//! An expression as steps on a stack, so that running it needs no recursion.

use super::attributes::with_fields;
use super::value::{Operator, Value};
use smallvec::SmallVec;

#[derive(Debug)]
pub(super) enum Step<'a> {
    Constant(Value<'a>),
    /// By its place in `fields`.
    Field(usize),
    Not,
    Negate,
    Apply(Operator),
}

#[derive(Debug, Default)]
pub struct Expression<'a> {
    /// Each comes after those that give its operands.
    pub(super) steps: Vec<Step<'a>>,
    fields: Vec<&'a [u8]>,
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

    /// Of its text, and of each parameter's value wherever it is used. The cost of a run follows this.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// False without attributes, or without any field that it names, whichever side of `or` that is on.
    pub fn is_true_of(&self, attributes: &[u8]) -> bool {
        with_fields(attributes, &self.fields, |fields| self.run(fields).with(Value::is_true)).unwrap_or(false)
    }

    /// `None` if a field is missing, or if the result is null or NaN. Without fields, `attributes` is not read.
    pub fn number_of(&self, attributes: &[u8]) -> Option<f64> {
        let number = |fields: &[Value]| match self.run(fields) {
            Operand::Stored(Value::Null) => None,
            result => Some(result.with(Value::as_number)).filter(|number| !number.is_nan()),
        };
        if self.fields.is_empty() { number(&[]) } else { with_fields(attributes, &self.fields, number)? }
    }

    #[inline]
    fn run<'v>(&'v self, fields: &'v [Value<'v>]) -> Operand<'v> {
        let mut below = SmallVec::<[Operand; 8]>::new();
        let mut top = Operand::Computed(0.0);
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
                Step::Not => Operand::Computed(f64::from(!top.with(Value::is_true))),
                Step::Negate => Operand::Computed(-top.with(Value::as_number)),
                Step::Apply(operator) => {
                    let left = below.pop().expect(OPERAND);
                    Operand::Computed(left.with(|left| top.with(|right| operator.apply(left, right))))
                }
            };
        }
        top
    }
}

/// Small enough for a pair of registers, unlike a value.
#[derive(Clone, Copy)]
enum Operand<'v> {
    Computed(f64),
    Stored(&'v Value<'v>),
}

impl<'v> Operand<'v> {
    #[inline(always)]
    fn with<T>(self, read: impl FnOnce(&Value<'v>) -> T) -> T {
        match self {
            Self::Computed(number) => read(&Value::Number(number)),
            Self::Stored(value) => read(value),
        }
    }
}
