//! One line to one row: cutting it into a key and a list, and checking each id and score.

mod cells;
mod entries;
mod fault;
mod ids;
mod row;
mod spaced;
mod splitter;
mod words;

pub use cells::cells;
pub use entries::ListParser;
pub use fault::Fault;
pub use row::{Line, is_ignored, parse_line};
pub use splitter::{MOST_BREAKS, Splitter};
pub use words::{has_digit, starts_with_digit, trim};
