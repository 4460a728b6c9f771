//! Parquet, which the client turns into JSON Lines so that the module need not know the format.
//!
//! `rows` chooses the columns and writes an object for each row, and `values` spells each value. `pandas` finds the
//! index of the data frame that wrote the file, since that index is often the key of the rows. `panics` turns a panic
//! of the `parquet` crate into an error.

mod pandas;
mod panics;
mod rows;
mod values;

pub use panics::is_catching_panics;
pub use rows::{MAGIC, Wanted, write_json_lines};
