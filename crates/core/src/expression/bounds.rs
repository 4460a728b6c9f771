//! Works out the least and the greatest number that an expression can give, for any item.
//!
//! For `1 + 0.5 * (.brand == "Fern")` they are 1 and 1.5. A blend with that factor need not look up an item whose score
//! is too low to reach the page even when multiplied by 1.5. A catalogue knows the least and the greatest value of each
//! field, so there `1 + .margin` has bounds too.
//!
//! The bounds are computed with the same operations as the values. Rounding never reverses an order, so they hold
//! exactly.

use super::date::days_between;
use super::fields::Extremes;
use super::number::Number;
use super::operators::Operator;
use super::program::{Expression, OPERAND, Step};
use super::value::{Scalar, Value};
use std::ops::RangeInclusive;

/// The least and the greatest number that a part of an expression can give, both finite. `None` if they are not known.
type Bounds = Option<[f64; 2]>;

/// The size from which bounds are given up. Bounds are doubles, which cannot hold every integer from here on, while the
/// language's arithmetic on integers stays exact.
const LARGEST: f64 = (1_u64 << 53) as f64;

/// The bounds of a condition, which counts as 0 or 1.
const TRUTH: Bounds = Some([0.0, 1.0]);

impl Expression<'_> {
    /// Gives a range that holds every number that the expression can give, for any item. `None` if no such range is
    /// known. `extremes_of` gives those of the field at each position, if the store knows them.
    pub(super) fn bounds(
        &self,
        extremes_of: impl Fn(usize) -> Option<Extremes>,
    ) -> Option<RangeInclusive<f64>> {
        let mut stack: Vec<Bounds> = Vec::new();
        for (at, step) in self.steps.iter().enumerate() {
            let mut operand = || stack.pop().expect(OPERAND);
            let bounds = match step {
                Step::Constant(value) => {
                    value.as_number().and_then(|number| bounds_around(&[number.as_real()]))
                }
                &Step::Field(field) => match extremes_of(field) {
                    Some(Extremes::Numbers(numbers)) => bounds_around(&numbers),
                    Some(Extremes::Dates(_)) | None => None,
                },
                Step::Age => {
                    operand();
                    if let Step::Field(field) = self.steps[at - 1]
                        && let Some(Extremes::Dates(times)) = extremes_of(field)
                    {
                        bounds_around(&times.map(|then| days_between(then, self.now)))
                    } else {
                        None
                    }
                }
                Step::FieldAsCondition(_) => TRUTH,
                Step::Not => {
                    operand();
                    TRUTH
                }
                Step::Negate => operand().map(|[least, most]| [-most, -least]),
                Step::Otherwise => match (operand(), operand()) {
                    (Some(right), Some(left)) => bounds_around([left, right].as_flattened()),
                    _ => None,
                },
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

/// The tightest bounds that hold all these numbers. `None` if any of them is NaN or too large.
fn bounds_around(numbers: &[f64]) -> Bounds {
    if !numbers.iter().all(|number| number.abs() < LARGEST) {
        return None;
    }
    let least = numbers.iter().copied().reduce(f64::min)?;
    let most = numbers.iter().copied().reduce(f64::max)?;
    Some([least, most])
}

/// The bounds of an operator's result, given the bounds of its two operands.
fn of_operation(operator: Operator, left: Bounds, right: Bounds) -> Bounds {
    match operator {
        Operator::Plus | Operator::Minus | Operator::Times => at_the_corners(operator, left?, right?),
        Operator::Over => {
            at_the_corners(operator, left?, right.filter(|&[least, most]| least > 0.0 || most < 0.0)?)
        }
        Operator::Power => {
            // A power is not always rounded correctly, so its bounds are widened a little.
            const SLACK: f64 = 1e-9;
            let [least, most] = at_the_corners(operator, left.filter(|&[least, _]| least > 0.0)?, right?)?;
            Some([least * (1.0 - SLACK), most * (1.0 + SLACK)])
        }
        Operator::Remainder => None,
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

/// Bounds an operation by applying it to the four combinations of its operands' bounds. That is right only for an
/// operation that moves in one direction with each operand, while the other is held still.
fn at_the_corners(operator: Operator, left: [f64; 2], right: [f64; 2]) -> Bounds {
    let corner = |left, right| {
        let [left, right] = [left, right].map(|bound| Value::Scalar(Scalar::of_real(bound)));
        Value::Scalar(operator.apply(&left, &right)).as_number().map_or(f64::NAN, Number::as_real)
    };
    bounds_around(left.map(|left| right.map(|right| corner(left, right))).as_flattened())
}
