//! Parquet, which the client turns into JSON Lines so that the module need not know it.

mod pandas;
mod rows;
mod values;

pub use rows::{MAGIC, write_json_lines};
