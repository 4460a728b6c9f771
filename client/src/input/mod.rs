//! Files on this host, as one stream of bytes that the module can read.

mod flags;
mod listing;
mod parquet;
mod part;
mod source;

pub use flags::{ReadingFlags, choice, parse_columns};
pub use listing::{STANDARD_INPUT, name_of, names_in};
pub use source::{Effort, Source};
