//! Checks changes to items, and then makes all of them or none.

use crate::catalog::storage::{Field, MOST_ELEMENTS, Table, type_of};
use crate::expression::{FieldType, Value};
use crate::list::LONGEST_ID;
use ahash::AHashMap;
use reco_base::error::{Result, fail, quoted};
use std::borrow::Cow;

/// Values for fields, which are named as [`field_name`](crate::catalog::field_name) gives them.
pub type NamedValues<'a> = Vec<(Cow<'a, str>, Value<'a>)>;

/// A change to one item.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit<'a> {
    /// Gives the item with this id these values, and first adds the item if need be. An unknown value removes a field.
    Set(&'a [u8], NamedValues<'a>),
    Remove(&'a [u8]),
}

/// The types that a table's fields will have once some edits have been made.
pub(super) struct Types<'t> {
    table: &'t Table,
    /// The fields that get their type from the edits.
    new: AHashMap<String, FieldType>,
    /// How many of those the table lacks.
    added_fields: usize,
}

impl<'t> Types<'t> {
    pub fn of(table: &'t Table) -> Self {
        Self { table, new: AHashMap::new(), added_fields: 0 }
    }

    /// The field's type, which is `Empty` if it has none yet.
    pub fn get(&self, name: &str) -> FieldType {
        let stored = self.table.column(name).map(|column| column.field.field_type);
        let known =
            stored.filter(|&stored| stored != FieldType::Empty).or_else(|| self.new.get(name).copied());
        known.unwrap_or(FieldType::Empty)
    }

    /// Fails unless the item with this id can be given the value. A field without a type takes the value's.
    pub fn admit(&mut self, id: &[u8], name: &str, value: &Value) -> Result<()> {
        let place = || format!("the field {} of the item {}", quoted(name), quoted(id));
        let Some(given) = type_of(value) else {
            fail!(
                "{} must be a finite number, a text, a boolean or a list of at most {MOST_ELEMENTS} texts",
                place()
            );
        };
        match self.get(name) {
            known if given == known || given == FieldType::Empty => {}
            FieldType::Empty => {
                self.added_fields += usize::from(self.table.number_of(name).is_none());
                self.table.require_room_for_fields(self.added_fields)?;
                self.new.insert(name.into(), given);
            }
            FieldType::Date => {
                fail!("{} must be a date such as \"2026-01-31\", not a {}", place(), given.name())
            }
            known => fail!("{} must be a {}, not a {}", place(), known.name(), given.name()),
        }
        Ok(())
    }
}

impl Table {
    /// Makes the edits in order, or fails and makes none. Gives the number of items that they added or removed.
    pub fn apply(&mut self, edits: &[Edit]) -> Result<usize> {
        self.check(edits)?;
        let mut count = 0;
        for edit in edits {
            let (Edit::Set(id, _) | Edit::Remove(id)) = edit;
            let found = self.ids().find(id);
            match (edit, found) {
                (Edit::Remove(_), None) => {}
                (Edit::Remove(_), Some(item)) => {
                    self.remove(item);
                    count += 1;
                }
                (Edit::Set(_, values), _) => {
                    count += usize::from(found.is_none());
                    let item = found.unwrap_or_else(|| self.insert(id));
                    for (name, value) in values {
                        if let Some(number) = self.column_for(name, value)? {
                            self.columns_mut()[number].set(item, value);
                        }
                    }
                }
            }
        }
        Ok(count)
    }

    fn check(&self, edits: &[Edit]) -> Result<()> {
        let mut types = Types::of(self);
        for edit in edits {
            let Edit::Set(id, values) = edit else { continue };
            if !(1..=LONGEST_ID).contains(&id.len()) {
                fail!("an id must have 1 to {LONGEST_ID} bytes, unlike {}", quoted(id));
            }
            values.iter().try_for_each(|(name, value)| types.admit(id, name, value))?;
        }
        Ok(())
    }

    /// The number of the column for a value that has been checked. It adds the field, unless the value is absent.
    fn column_for(&mut self, name: &str, value: &Value) -> Result<Option<usize>> {
        match (self.number_of(name), type_of(value)) {
            (number, None | Some(FieldType::Empty)) => Ok(number),
            (Some(number), Some(given)) if self.columns()[number].field.field_type == given => {
                Ok(Some(number))
            }
            (_, Some(given)) => self.add_field(Field::written(name, given)).map(Some),
        }
    }
}
