//! How a catalogue's items lie in memory.
//!
//! A `table` has the `ids` of the items, and a `column` for each `field`. A column has one `block` for each segment, of
//! one of two kinds:
//!
//! - `numbers` holds numbers, booleans and dates, as the exact and ordered values that `key` defines.
//! - `texts` holds texts and lists, as codes from the column's `dictionary`.
//!
//! Both are built from two containers: `packed` keeps integers in as few bytes as they need, and `jagged` keeps many
//! short lists in one allocation.

mod block;
mod column;
mod dictionary;
mod field;
mod ids;
mod jagged;
mod key;
mod numbers;
mod packed;
mod table;
mod texts;

pub use column::{Column, Wanted};
pub use field::{Field, MOST_ELEMENTS, MOST_FIELDS, Notation, field_name, type_of};
pub use ids::{Ids, Item, LOADED_SEGMENT};
pub use key::{Key, sum};
pub use numbers::NumberBlock;
pub use table::{Origin, Table};
