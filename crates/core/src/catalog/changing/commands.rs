//! Turns the arguments of `RECO.CATALOG.SET` and `RECO.CATALOG.INCR` into values.

use super::edit::{Edit, Types};
use crate::catalog::storage::{Table, field_name, sum};
use crate::expression::{Date, FieldType, Number, Scalar, Value, fields_of};
use reco_base::error::{Result, error, fail, quoted};

/// Gives a value from JSON the type that its field needs, where JSON has no such type. A text in ISO 8601 is a date
/// unless the field holds texts, and a number in a list is its digits.
fn typed(value: Value<'static>, field_type: FieldType) -> Value<'static> {
    match (value, field_type) {
        (Value::Text(text), FieldType::Date | FieldType::Empty) => {
            Date::spelled_by(&text).map_or(Value::Text(text), Value::Date)
        }
        (Value::List(elements), _) => {
            let as_text = |element: Value<'static>| match element {
                Value::Scalar(Scalar::Number(_)) => element.spelling().map_or(Value::Opaque, Value::Text),
                other => other,
            };
            Value::List(elements.into_iter().map(as_text).collect())
        }
        (other, _) => other,
    }
}

impl Table {
    /// Makes the edits that merge JSON objects into the items with these ids.
    pub fn edits_from_json<'a>(&self, items: impl Iterator<Item = [&'a [u8]; 2]>) -> Result<Vec<Edit<'a>>> {
        let (mut types, mut edits) = (Types::of(self), Vec::new());
        for [id, json] in items {
            let Some(fields) = fields_of(json) else {
                fail!("the fields of the item {} must be a JSON object, not {}", quoted(id), quoted(json));
            };
            let mut values = Vec::with_capacity(fields.len());
            for (given, value) in fields {
                let name = field_name(given.as_bytes())?.into_owned();
                let value = typed(value, types.get(&name));
                types.admit(id, &name, &value)?;
                values.push((name.into(), value));
            }
            edits.push(Edit::Set(id, values));
        }
        Ok(edits)
    }

    /// The number that an item has in a field, if it has one.
    pub fn number_in(&self, id: &[u8], name: &str) -> Option<Number> {
        let column = self.column(name).filter(|column| column.field.field_type == FieldType::Number)?;
        Some(column.key(self.ids().find(id)?)?.number())
    }

    /// Adds to a number, which counts as 0 if it is absent, and gives the result.
    pub fn increment(&mut self, id: &[u8], name: &str, amount: Number) -> Result<Number> {
        let result = sum(self.number_in(id, name).unwrap_or(Number::Integer(0)), amount)
            .ok_or_else(|| error!("the field {} of the item {} would overflow", quoted(name), quoted(id)))?;
        self.apply(&[Edit::Set(id, vec![(name.into(), Value::Scalar(Scalar::Number(result)))])])?;
        Ok(result)
    }
}
