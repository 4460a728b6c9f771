//! The records of a whole table.
//!
//! The items are sent in *batches* of a fixed length, whatever the table's own segments are, so that equal tables give
//! equal records. Each batch becomes a segment of the reader's table.

use super::values::{check_names, put_value, read_value};
use crate::catalog::storage::{Field, Item, LOADED_SEGMENT, Origin, Table, type_of};
use crate::expression::FieldType;
use crate::list::LONGEST_ID;
use reco_base::error::Result;
use reco_base::record::{Put, Reader, damaged, require};
use serde::{Deserialize, Serialize};

pub const BEGIN: u8 = b'B';
pub const IDS: u8 = b'I';
pub const COLUMN: u8 = b'C';
/// The size from which a column's values go on in another record.
const FULL_RECORD: usize = 256 << 10;

#[derive(Serialize, Deserialize)]
struct Heading {
    fields: Vec<Field>,
    origin: Option<Origin>,
}

/// How far the sending of a table has come. The table must not change meanwhile.
#[derive(Clone, Default)]
pub struct Cursor {
    /// The number of records so far.
    pub records: usize,
    /// The number of items whose ids have been sent.
    pub items: usize,
    /// The items of the last batch.
    batch: Vec<Item>,
    /// The column that is being sent, and how many of the batch's items are done there.
    column: usize,
    done: usize,
}

impl Cursor {
    /// Gives the table's next record, or `None` after its last.
    pub fn next(&mut self, table: &Table) -> Option<Vec<u8>> {
        let record = match self.records {
            0 => heading_record(table),
            _ => self.next_values(table).or_else(|| self.next_ids(table))?,
        };
        self.records += 1;
        Some(record)
    }

    fn next_ids(&mut self, table: &Table) -> Option<Vec<u8>> {
        let ids = table.ids();
        self.batch = ids.items_from(ids.place_at(self.items)).take(LOADED_SEGMENT).collect();
        (self.items, self.column, self.done) = (self.items + self.batch.len(), 0, 0);
        let mut record = vec![IDS];
        self.batch.iter().for_each(|&item| record.put_bytes(ids.id(item)));
        (!self.batch.is_empty()).then_some(record)
    }

    /// A record of values has the column's number and the first slot. It starts and ends with a value that is present.
    fn next_values(&mut self, table: &Table) -> Option<Vec<u8>> {
        loop {
            let column = table.columns().get(self.column)?;
            // A field that few items have must not cost a look at every item.
            let mut segments = self.batch.first()?.segment..=self.batch.last()?.segment;
            let may_have_values = segments.any(|segment| column.may_have_values_in(segment));
            let rest = if may_have_values { &self.batch[self.done..] } else { &[] };
            let Some(absent) = rest.iter().position(|&item| !column.value(item).is_unknown()) else {
                (self.column, self.done) = (self.column + 1, 0);
                continue;
            };
            self.done += absent;
            let (mut record, mut end) = (vec![COLUMN], 0);
            record.put_uint(self.column as u64);
            record.put_uint(self.done as u64);
            while self.done < self.batch.len() && end < FULL_RECORD {
                let value = column.value(self.batch[self.done]);
                put_value(&mut record, &value);
                end = if value.is_unknown() { end } else { record.len() };
                self.done += 1;
            }
            record.truncate(end);
            return Some(record);
        }
    }
}

fn heading_record(table: &Table) -> Vec<u8> {
    let heading = Heading { fields: table.fields().cloned().collect(), origin: table.origin.clone() };
    let mut record = vec![BEGIN];
    serde_json::to_writer(&mut record, &heading).expect("a heading can be written as JSON");
    record
}

/// Makes a table without items from the content of its first record.
pub fn begin(content: &[u8]) -> Result<Table> {
    let Heading { fields, origin } =
        serde_json::from_slice(content).map_err(|_| damaged("a table's heading"))?;
    check_names(&fields)?;
    let mut table = Table::default();
    table.origin = origin;
    for (number, field) in fields.into_iter().enumerate() {
        require(table.add_field(field) == Ok(number), "a table's fields")?;
    }
    Ok(table)
}

pub fn apply_ids(table: &mut Table, content: &[u8]) -> Result<()> {
    // Only the last batch may be short, or a small payload could make a great many segments.
    require(table.len().is_multiple_of(LOADED_SEGMENT), "a batch follows the last")?;
    let (mut reader, mut ids) = (Reader::new(content), Vec::new());
    let mut last = table.ids().last().unwrap_or_default();
    while !reader.rest.is_empty() || ids.is_empty() {
        let id = reader.bytes()?;
        require(id > last && id.len() <= LONGEST_ID && ids.len() < LOADED_SEGMENT, "a batch's ids")?;
        ids.push(id);
        last = id;
    }
    table.append(&ids);
    Ok(())
}

pub fn apply_column(table: &mut Table, content: &[u8]) -> Result<()> {
    let mut reader = Reader::new(content);
    let (number, slot): (usize, u16) = (reader.uint()?, reader.uint()?);
    let (Some((segment, len)), Some(column)) = (
        table
            .ids()
            .segment_lens()
            .len()
            .checked_sub(1)
            .map(|last| (last as u32, table.ids().segment_len(last))),
        table.columns().get(number),
    ) else {
        return Err(damaged("values without items or without a field"));
    };
    let is_free = (slot..len as u16).all(|slot| column.value(Item { segment, slot }).is_unknown());
    let mut values = Vec::with_capacity(len);
    while !reader.rest.is_empty() || values.is_empty() {
        let value = read_value(&mut reader)?;
        let fits = type_of(&value)
            .is_some_and(|given| given == column.field.field_type || given == FieldType::Empty);
        require(is_free && fits && usize::from(slot) + values.len() < len, "a column's values")?;
        values.push(value);
    }
    table.columns_mut()[number].fill(Item { segment, slot }, values.iter());
    Ok(())
}
