//! Notes what commands write while a load runs, so that the load can put it on top of its file.

use super::edit::Edit;
use crate::catalog::storage::{Table, sum};
use crate::expression::{Number, Scalar, Value};
use std::collections::BTreeMap;

/// All that has been written to one field of one item.
struct Written {
    /// The value that the last write has left.
    result: Value<'static>,
    /// The sum of the amounts, if every write was an increment.
    increments: Option<Number>,
}

impl Written {
    /// The value that the writes would have left if the field had had the file's number first.
    fn over(&self, in_file: Option<Number>) -> Value<'static> {
        let total = in_file.zip(self.increments).and_then(|(in_file, increments)| sum(in_file, increments));
        total.map_or_else(|| self.result.clone(), |total| Value::Scalar(Scalar::Number(total)))
    }
}

/// All that has been written to one item.
#[derive(Default)]
pub struct ItemWrites {
    was_removed: bool,
    /// The fields that have been written since any removal. `None` if the item has not been written since.
    fields: Option<BTreeMap<String, Written>>,
}

impl ItemWrites {
    /// The edits that make these writes again, in a table that a full load has read.
    pub fn edits<'a>(&'a self, id: &'a [u8], loaded: &Table) -> impl Iterator<Item = Edit<'a>> + use<'a> {
        let value = |(name, written): (&'a String, &Written)| {
            // A field that is carried over from the live table has had its increments already.
            let is_from_file =
                !self.was_removed && loaded.column(name).is_some_and(|column| column.field.is_in_file);
            (name.into(), written.over(loaded.number_in(id, name).filter(|_| is_from_file)))
        };
        let set = self.fields.as_ref().map(|fields| Edit::Set(id, fields.iter().map(value).collect()));
        self.was_removed.then_some(Edit::Remove(id)).into_iter().chain(set)
    }
}

/// The writes that a load has yet to take into account. It has one entry for each item, however often that is written.
#[derive(Default)]
pub struct Journal {
    items: BTreeMap<Vec<u8>, ItemWrites>,
}

impl Journal {
    /// The number of items that have been written.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    fn fields_of(&mut self, id: &[u8]) -> &mut BTreeMap<String, Written> {
        self.items.entry(id.into()).or_default().fields.get_or_insert_default()
    }

    pub fn note(&mut self, edit: &Edit) {
        match edit {
            Edit::Remove(id) => {
                _ = self.items.insert(id.to_vec(), ItemWrites { was_removed: true, fields: None })
            }
            Edit::Set(id, values) => {
                let written = |value: &Value| Written { result: value.to_static(), increments: None };
                self.fields_of(id)
                    .extend(values.iter().map(|(name, value)| (name.to_string(), written(value))));
            }
        }
    }

    pub fn note_increment(&mut self, id: &[u8], name: &str, amount: Number, result: Number) {
        let fields = self.fields_of(id);
        let increments = fields.get(name).map_or(Some(amount), |earlier| sum(earlier.increments?, amount));
        fields.insert(name.into(), Written { result: Value::Scalar(Scalar::Number(result)), increments });
    }

    /// Takes out the writes to some item, with the item's id.
    pub fn pop(&mut self) -> Option<(Vec<u8>, ItemWrites)> {
        self.items.pop_first()
    }

    pub(super) fn has_removed(&self, id: &[u8]) -> bool {
        self.items.get(id).is_some_and(|writes| writes.was_removed)
    }

    /// The value that a field is to have, given the one that a file has for it.
    pub(super) fn over<'a>(&self, id: &[u8], name: &str, in_file: Value<'a>) -> Value<'a> {
        match self.items.get(id).and_then(|writes| writes.fields.as_ref()?.get(name)) {
            Some(written) => written.over(in_file.as_number()),
            None => in_file,
        }
    }
}
