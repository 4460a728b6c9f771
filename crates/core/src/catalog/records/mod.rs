//! The stored format of a catalogue, whose records also carry a load to replicas.
//!
//! A table is always sent as a staged one, and then switched to. So a saved catalogue is `H`, its live table, `W`, and
//! as much of any staged table as has been sent. The first byte of a record tells its kind:
//!
//! | record | content |
//! |---|---|
//! | `H` | nothing. It makes a blank catalogue |
//! | `B` | begins a staged table: its fields and its origin, as JSON |
//! | `I` | the staged table's next ids, in byte order |
//! | `C` | the values of one column for some of those ids |
//! | `F`, `E` | fields to add, as JSON, or edits to make, in the live table or the staged one |
//! | `W`, `D` | nothing. They make the staged table live, or discard it |
//!
//! `values` writes and reads one value, `tables` has the records of a whole table, and `edits` those of changes.

mod edits;
mod tables;
mod values;

pub use edits::{EDITS, FIELDS, Side, apply_edits, apply_fields, edits_record, fields_record};
pub use tables::{BEGIN, COLUMN, Cursor, IDS, apply_column, apply_ids, begin};
