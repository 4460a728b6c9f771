//! Reads a shop's product file into a catalogue's table.
//!
//! A column's type is decided by all its cells, so the cells are kept as text until the file ends:
//!
//! 1. `header` finds the column of ids, and names the fields.
//! 2. `records` cuts each block of the file into ids and cells, with `leaves` for JSON. `texts` keeps each column's
//!    distinct cells once.
//! 3. `items` sorts the ids, and finds the lines that repeat one.
//! 4. `typing` decides each column's type by its cells and by what is `expected`. It reads the distinct cells with
//!    `numbers` and `number_columns`, `dates` or `lists`.
//! 5. `variants` joins the values that one item has on several lines, and fills the column.
//!
//! `read` runs these steps, with the blocks and then the columns side by side.

mod dates;
mod expected;
mod header;
mod items;
mod leaves;
mod lists;
mod number_columns;
mod numbers;
mod read;
mod records;
#[cfg(test)]
mod tests;
mod texts;
mod typing;
mod variants;

pub use read::{Content, Request, read};
