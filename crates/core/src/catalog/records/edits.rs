//! The records that change a table: those with which a load patches the live one, or completes the staged one.

use super::values::{check_names, checked_name, put_value, read_value};
use crate::catalog::changing::Edit;
use crate::catalog::storage::{Field, Table};
use reco_base::error::Result;
use reco_base::record::{Put, Reader, damaged};

pub const FIELDS: u8 = b'F';
pub const EDITS: u8 = b'E';

/// Which of a catalogue's tables a record is for. It is the record's second byte.
#[derive(Clone, Copy)]
pub enum Side {
    Live = 0,
    Staged = 1,
}

pub fn fields_record(side: Side, fields: &[Field]) -> Vec<u8> {
    let mut record = vec![FIELDS, side as u8];
    serde_json::to_writer(&mut record, fields).expect("fields can be written as JSON");
    record
}

pub fn apply_fields(table: &mut Table, content: &[u8]) -> Result<()> {
    let fields: Vec<Field> = serde_json::from_slice(content).map_err(|_| damaged("a list of fields"))?;
    check_names(&fields)?;
    fields.into_iter().try_for_each(|field| table.add_field(field).map(drop))
}

/// Each edit is an id, and then 0 for a removal, or one more than the number of names and values that follow.
pub fn edits_record(side: Side, edits: &[Edit]) -> Vec<u8> {
    let mut record = vec![EDITS, side as u8];
    for edit in edits {
        let (Edit::Set(id, _) | Edit::Remove(id)) = edit;
        record.put_bytes(id);
        let Edit::Set(_, values) = edit else {
            record.put_uint(0);
            continue;
        };
        record.put_uint(1 + values.len() as u64);
        for (name, value) in values {
            record.put_bytes(name.as_bytes());
            put_value(&mut record, value);
        }
    }
    record
}

pub fn apply_edits(table: &mut Table, content: &[u8]) -> Result<()> {
    let (mut reader, mut edits) = (Reader::new(content), Vec::new());
    while !reader.rest.is_empty() {
        let (id, count) = (reader.bytes()?, reader.uint::<usize>()?);
        let mut named_value = || Ok((checked_name(reader.bytes()?)?.into(), read_value(&mut reader)?));
        edits.push(match count {
            0 => Edit::Remove(id),
            _ => Edit::Set(id, (1..count).map(|_| named_value()).collect::<Result<_>>()?),
        });
    }
    table.apply(&edits).map(drop)
}
