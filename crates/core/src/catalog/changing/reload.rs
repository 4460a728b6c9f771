//! What a full load owes to the table that it replaces.

use super::edit::Edit;
use crate::catalog::storage::{Field, Item, Table};
use crate::expression::FieldType;
use reco_base::error::{Result, fail, quoted};

/// Fails if a loaded table lacks a field that the live table's file had, or has a field with another type. `dropping`
/// is true if the user has chosen the fields, and `retyped` names those whose types the user has given.
pub fn require_same_fields(live: &Table, loaded: &Table, dropping: bool, retyped: &[&str]) -> Result<()> {
    for old in live.fields().filter(|old| old.field_type != FieldType::Empty) {
        let name = quoted(&old.name);
        match loaded.column(&old.name).map(|new| new.field.field_type) {
            None if old.is_in_file && !dropping => fail!(
                "it lacks the field {name}, which the last file had; restore the column, add PATCH to set only some \
                 fields, or list all the fields to keep with FIELDS"
            ),
            Some(new) if new != old.field_type && !retyped.contains(&&old.name[..]) => fail!(
                "the field {name} would change from {old} to {new}; add TYPE {name} {old} to read it as before, or \
                 TYPE {name} {new} if that is right",
                old = old.field_type.name(),
                new = new.name()
            ),
            _ => {}
        }
    }
    Ok(())
}

/// The fields of the live table that outlast a full load, although its file lacks them. They are those that no file
/// has given a value.
pub fn fields_to_keep(live: &Table, loaded: &Table) -> Vec<Field> {
    let is_kept = |old: &&Field| {
        (!old.is_in_file || old.field_type == FieldType::Empty) && loaded.number_of(&old.name).is_none()
    };
    live.fields().filter(is_kept).map(|old| Field { is_in_file: false, ..old.clone() }).collect()
}

/// The edits that copy the `kept` fields of some live items to the loaded table, for the items that it has too.
pub fn carried_edits<'a>(live: &'a Table, items: &[Item], kept: &[Field], loaded: &Table) -> Vec<Edit<'a>> {
    let columns: Vec<_> = kept.iter().filter_map(|field| live.column(&field.name)).collect();
    let edit = |&item: &Item| {
        let values = columns.iter().map(|&column| ((&column.field.name).into(), column.value(item)));
        let (id, values): (_, Vec<_>) =
            (live.ids().id(item), values.filter(|(_, value)| !value.is_unknown()).collect());
        (!values.is_empty() && loaded.ids().find(id).is_some()).then_some(Edit::Set(id, values))
    };
    items.iter().filter_map(edit).collect()
}
