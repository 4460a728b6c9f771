//! The catalogue: a shop's items with their fields, stored by column.
//!
//! The items are kept in the byte order of their ids, and are cut into *segments* of a few thousand. An item is known
//! by its segment and its *slot* there, so comparing two items compares their ids. Each field is a *column*, which has
//! a *block* for each segment. A block holds the values of its slots, and an index of the slots by value:
//!
//! ```text
//!            segment 0             segment 1
//! id         cup   jug   mug       pan   pot
//! price      4.5   24    4.5       -     12
//! its index  cup, mug, jug         pot
//! ```
//!
//! So a write shifts the data of only one segment, and a search makes one binary search in each.
//!
//! | part | holds |
//! |---|---|
//! | `storage` | a [`Table`]: the ids, the columns and their blocks |
//! | `changing` | edits of a table, and what a load needs in order to lose none |
//! | `reading` | a table as attributes, as a filter, as a ranked list and as an index |
//! | `value` | the [`Catalog`] that a key holds: its live table, and the one that a load is staging |
//! | `records` | the stored format |

mod changing;
mod reading;
mod records;
mod storage;
#[cfg(test)]
mod tests;
mod value;

pub use changing::{Edit, Journal, Patch, carried_edits, fields_to_keep, require_same_fields};
pub use reading::{Alike, ById, CatalogFields, Filter, Ordered, json_of, scan};
pub use records::Side;
pub use storage::{
    Column, Field, Ids, Item, MOST_ELEMENTS, MOST_FIELDS, Notation, Origin, Table, field_name, sum,
};
pub use value::Catalog;
