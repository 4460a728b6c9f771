//! Turns a file that is loaded with `PATCH` into edits of the live table.

use super::edit::Edit;
use super::journal::Journal;
use crate::catalog::storage::{Field, Item, Table};
use crate::expression::FieldType;
use reco_base::error::{Result, fail, quoted};

/// The content of a file that is to set only its own fields of its own items.
pub struct Patch {
    pub table: Table,
    /// For each column, the items of which the file says nothing there, in order. That differs from an empty cell,
    /// which removes the field.
    pub unmentioned: Vec<Vec<Item>>,
}

impl Patch {
    /// The fields that the live table must be given first. Fails if it has one of the patch's with another type, or
    /// would have too many.
    pub fn new_fields(&self, live: &Table) -> Result<Vec<Field>> {
        let (mut fields, mut count) = (Vec::new(), 0);
        for new in self.table.fields() {
            match live.column(&new.name).map(|old| old.field.field_type) {
                Some(old) if old == new.field_type || new.field_type == FieldType::Empty => continue,
                Some(FieldType::Empty) => {}
                None => count += 1,
                Some(old) => fail!(
                    "the field {} would change from {} to {}; only a full load can do that, with TYPE",
                    quoted(&new.name),
                    old.name(),
                    new.field_type.name()
                ),
            }
            fields.push(Field { is_in_file: false, ..new.clone() });
        }
        live.require_room_for_fields(count)?;
        Ok(fields)
    }

    /// The edit for one of the patch's items, or `None` if the live table has nothing to change. What commands have
    /// written since the patch was sent counts as coming after it.
    pub fn edit<'a>(&'a self, item: Item, live: &Table, journal: &Journal) -> Option<Edit<'a>> {
        let id = self.table.ids().id(item);
        if journal.has_removed(id) {
            return None;
        }
        let (found, mut values) = (live.ids().find(id), Vec::new());
        for (column, unmentioned) in self.table.columns().iter().zip(&self.unmentioned) {
            let name = &column.field.name;
            let value = journal.over(id, name, column.value(item));
            let old = found.zip(live.column(name)).map(|(item, column)| column.value(item));
            if old.map_or(!value.is_unknown(), |old| old != value)
                && unmentioned.binary_search(&item).is_err()
            {
                values.push((name.into(), value));
            }
        }
        (found.is_none() || !values.is_empty()).then_some(Edit::Set(id, values))
    }
}
