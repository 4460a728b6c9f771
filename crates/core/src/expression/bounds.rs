//! The least and the most that an expression can give, whatever the attributes are.
//!
//! For `1 + 0.5 * (.brand == "Fern")` they are 1 and 1.5, so an item that is further behind than that need
//! not be looked up. Rounding never reverses an order, so bounds that are computed with the same operations
//! hold exactly.

use super::number::Number;
use super::operators::Operator;
use super::program::{Expression, OPERAND, Step};
use super::value::{Scalar, Value};
use std::ops::RangeInclusive;

/// The least and the most, both finite. `None` if they are not known.
type Bounds = Option<[f64; 2]>;

/// From here on, arithmetic on integers is more exact than that on the bounds, which are doubles.
const LARGEST: f64 = (1_u64 << 53) as f64;

const TRUTH: Bounds = Some([0.0, 1.0]);

impl Expression<'_> {
    /// Of the numbers that [`Self::number`] gives.
    pub fn bounds(&self) -> Option<RangeInclusive<f64>> {
        let mut stack: Vec<Bounds> = Vec::new();
        for step in &self.steps {
            let mut operand = || stack.pop().expect(OPERAND);
            let bounds = match step {
                Step::Constant(value) => value.as_number().and_then(|number| around(&[number.as_real()])),
                Step::Field(_) => None,
                Step::FieldAsCondition(_) => TRUTH,
                Step::Not => {
                    operand();
                    TRUTH
                }
                Step::Negate => operand().map(|[least, most]| [-most, -least]),
                Step::Otherwise => {
                    operand().zip(operand()).and_then(|(right, left)| around([left, right].as_flattened()))
                }
                Step::AreUnknown => {
                    operand();
                    operand();
                    TRUTH
                }
                Step::Apply(operator) => {
                    let (right, left) = (operand(), operand());
                    of_operation(*operator, left, right)
                }
            };
            stack.push(bounds);
        }
        let [least, most] = stack.pop().expect(OPERAND)?;
        Some(least..=most)
    }
}

fn around(numbers: &[f64]) -> Bounds {
    if !numbers.iter().all(|number| number.abs() < LARGEST) {
        return None;
    }
    let least = numbers.iter().copied().reduce(f64::min)?;
    let most = numbers.iter().copied().reduce(f64::max)?;
    Some([least, most])
}

fn of_operation(operator: Operator, left: Bounds, right: Bounds) -> Bounds {
    match operator {
        Operator::Plus | Operator::Minus | Operator::Times => at_the_corners(operator, left?, right?),
        Operator::Over => {
            at_the_corners(operator, left?, right.filter(|&[least, most]| least > 0.0 || most < 0.0)?)
        }
        Operator::Power | Operator::Remainder => None,
        Operator::Greater
        | Operator::AtLeast
        | Operator::Less
        | Operator::AtMost
        | Operator::Equal
        | Operator::Unequal
        | Operator::In
        | Operator::And
        | Operator::Or => TRUTH,
    }
}

/// For an operation that only rises, or only falls, with each operand.
fn at_the_corners(operator: Operator, left: [f64; 2], right: [f64; 2]) -> Bounds {
    let corner = |left, right| {
        let [left, right] = [left, right].map(|bound| Value::Scalar(Scalar::of_real(bound)));
        Value::Scalar(operator.apply(&left, &right)).as_number().map_or(f64::NAN, Number::as_real)
    };
    around(left.map(|left| right.map(|right| corner(left, right))).as_flattened())
}
