//! Binds an expression, or a field that names groups, to the attributes of all items, so that it can be asked about an
//! id.

use super::fields::{Binding, Fields};
use super::program::Expression;
use super::value::Value;
use reco_base::error::Result;
use smallvec::SmallVec;

/// An expression that is bound to the fields of all items, so that it can be evaluated for an id.
pub struct Rule<'a> {
    pub expression: Expression<'a>,
    fields: &'a dyn Fields,
    binding: Binding,
}

impl<'a> Rule<'a> {
    pub fn new(expression: Expression<'a>, fields: &'a dyn Fields) -> Self {
        Self { binding: fields.bind(&expression.fields, expression.bytes), expression, fields }
    }

    /// Whether the expression is true of this item. It is not if the item has no attributes, or if the result is
    /// unknown.
    pub fn is_true_of(&self, id: &[u8]) -> Result<bool> {
        let mut truth = None;
        self.fields.read(id, &self.binding, &mut |values| {
            truth = values.and_then(|values| self.expression.truth(values));
        })?;
        Ok(truth.unwrap_or(false))
    }

    /// The number that the expression gives for this item, or `None` if its result is unknown or no number. For an
    /// item without attributes, every field is unknown.
    pub fn number_of(&self, id: &[u8]) -> Result<Option<f64>> {
        let mut number = None;
        self.fields.read(id, &self.binding, &mut |values| {
            number = match values {
                Some(values) => self.expression.number(values),
                None => self.expression.number(&vec![Value::UNKNOWN; self.binding.numbers.len()]),
            };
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
    pub fn new(name: &[u8], fields: &'a dyn Fields) -> Self {
        Self { binding: fields.bind(&[name], 0), fields }
    }

    /// The distinct names of this item's groups: one for a text or a number, and one for each element of a list.
    pub fn names_of(&self, id: &[u8]) -> Result<SmallVec<[Vec<u8>; 1]>> {
        let mut names = SmallVec::new();
        self.fields.read(id, &self.binding, &mut |values| match values {
            Some([Value::List(elements)]) => names.extend(elements.iter().filter_map(group_name)),
            Some([value]) => names.extend(group_name(value)),
            _ => {}
        })?;
        names.sort_unstable();
        names.dedup();
        Ok(names)
    }
}

/// The name of the group that a value stands for, if it stands for one. A number is in the same group as the text that
/// spells it.
fn group_name(value: &Value) -> Option<Vec<u8>> {
    match value {
        Value::Text(text) => Some(text.to_vec()),
        other => Some(other.as_number()?.to_string().into_bytes()),
    }
}
