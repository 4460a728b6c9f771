//! Binds an expression, or a field that names groups, to the attributes of all items, so that it can be asked about an
//! id.

use super::fields::{Binding, Fields, PerField};
use super::program::{Expression, Step};
use super::value::Value;
use crate::work::price;
use reco_base::error::Result;
use smallvec::SmallVec;
use std::borrow::Cow;
use std::ops::RangeInclusive;

/// What one step of an expression costs, apart from going through a text or a list.
const PRICE_OF_A_STEP: usize = 8;
/// What `age` costs if it has to parse a text.
const PRICE_OF_AN_AGE: usize = 80;
/// How many times an operator's price it costs to make a field's value from what is stored.
const USES_TO_PREPARE: usize = 3;

/// An expression that is bound to the fields of all items, so that it can be evaluated for an id.
pub struct Rule<'a> {
    pub expression: Expression<'a>,
    fields: &'a dyn Fields,
    pub(crate) binding: Binding,
    /// What the steps and the constants cost in each evaluation.
    fixed_price: usize,
    /// For each field, how many times its value's price is paid in each evaluation.
    uses: PerField<usize>,
}

impl<'a> Rule<'a> {
    /// Fails if the expression does not suit what the store knows of its fields. `option` is the option that gave the
    /// expression, which such an error names.
    pub fn new(option: &str, mut expression: Expression<'a>, fields: &'a dyn Fields) -> Result<Self> {
        let binding = fields.bind(&expression.fields)?;
        expression.require_fitting_types(option, |at| fields.type_of(binding.numbers[at]))?;
        expression.now = fields.now();
        let mut fixed_price = PRICE_OF_A_STEP * expression.steps.len();
        let mut uses = PerField::from_elem(USES_TO_PREPARE, expression.fields.len());
        for step in &expression.steps {
            match *step {
                Step::Constant(ref value) => fixed_price += value.price(),
                Step::Field(number) | Step::FieldAsCondition(number) => uses[number] += 1,
                Step::Age => fixed_price += PRICE_OF_AN_AGE,
                _ => {}
            }
        }
        Ok(Self { binding, expression, fields, fixed_price, uses })
    }

    /// A range that holds every number that the rule can give, if one is known.
    pub fn range(&self) -> Option<RangeInclusive<f64>> {
        self.expression.bounds(|at| self.fields.extremes_of(self.binding.numbers[at]))
    }

    /// The least that one evaluation costs, once an item's values have been read.
    pub(crate) fn least_price_of_evaluating(&self) -> usize {
        self.fixed_price
    }

    /// The least that it costs to apply the rule to one item.
    pub fn least_price_of_an_item(&self) -> usize {
        self.fields.least_price()
    }

    /// Says that the rule is about to be applied to these items.
    pub fn prefetch(&self, ids: &[&[u8]]) {
        self.fields.prefetch(ids, &self.binding);
    }

    /// Pays for an evaluation over these values. An operator uses its operands up, so their prices only add up.
    #[inline]
    fn pay_for(&self, values: &[Value]) -> Result<()> {
        let of_values: usize = values.iter().zip(&self.uses).map(|(value, uses)| value.price() * uses).sum();
        self.fields.work().spend(self.fixed_price + of_values)
    }

    /// Whether the expression is true of this item. It is not if the item has no attributes, or if the result is
    /// unknown.
    pub fn is_true_of(&self, id: &[u8]) -> Result<bool> {
        let mut is_true = false;
        self.fields.read(id, &self.binding, &mut |values| {
            is_true = values.map_or(Ok(false), |values| self.is_true_for(values))?;
            Ok(())
        })?;
        Ok(is_true)
    }

    /// Whether the expression is true of an item that has these values in the bound fields.
    #[inline]
    pub(crate) fn is_true_for(&self, values: &[Value]) -> Result<bool> {
        self.pay_for(values)?;
        Ok(self.expression.truth(values) == Some(true))
    }

    /// The number that the expression gives for this item, or `None` if its result is unknown or no number. For an
    /// item without attributes, every field is unknown.
    pub fn number_of(&self, id: &[u8]) -> Result<Option<f64>> {
        let mut number = None;
        self.fields.read(id, &self.binding, &mut |values| {
            self.pay_for(values.unwrap_or_default())?;
            number = match values {
                Some(values) => self.expression.number(values),
                None => self.expression.number(&vec![Value::UNKNOWN; self.binding.numbers.len()]),
            };
            Ok(())
        })?;
        Ok(number)
    }
}

/// A field whose value names the groups that its item is in, such as a brand or a list of tags.
pub struct GroupField<'a> {
    fields: &'a dyn Fields,
    binding: Binding,
}

impl<'a> GroupField<'a> {
    pub fn new(name: &[u8], fields: &'a dyn Fields) -> Result<Self> {
        Ok(Self { binding: fields.bind(&[name])?, fields })
    }

    /// The distinct names of this item's groups: one for a text or a number, and one for each element of a list. A
    /// number is in the same group as the text that spells it.
    pub fn names_of(&self, id: &[u8]) -> Result<SmallVec<[Vec<u8>; 1]>> {
        let mut names = SmallVec::new();
        self.fields.read(id, &self.binding, &mut |values| {
            let Some([value]) = values else { return Ok(()) };
            let elements = value.elements();
            self.fields.work().spend(USES_TO_PREPARE * value.price() + price::SORTING * elements.len())?;
            names.extend(elements.iter().filter_map(Value::spelling).map(Cow::into_owned));
            Ok(())
        })?;
        names.sort_unstable();
        names.dedup();
        Ok(names)
    }
}
