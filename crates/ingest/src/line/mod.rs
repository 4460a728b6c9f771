//! One line to one row: cutting it into a key and entries, and checking each id and score.
//!
//! A line has one of three formats: a key and a list (`splitter`), columns picked by number (`columns`),
//! or a JSON object (`json`). `list` reads the lists in any of them.

mod cells;
mod columns;
mod entries;
mod fault;
mod format;
mod ids;
mod json;
mod list;
mod pick;
mod plain_json;
mod plain_list;
mod plain_pairs;
mod row;
mod spaced;
mod splitter;
mod words;

pub use cells::cells;
pub use columns::{Columns, Content, with_decimal_point};
pub use entries::{Scoring, reads_as_list};
pub use fault::Fault;
pub use format::{Format, MOST_BREAKS, is_wrapped};
pub use ids::check_lone;
pub use json::{JsonFields, json_text};
pub use list::{Colon, Entry, Form, ListSyntax, is_null, is_phrase, looks_like_a_list, split_at_colon};
pub use pick::Pick;
pub use plain_pairs::PlainPairs;
pub use row::{Line, RowParser, commented_row, is_ignored};
pub use splitter::Splitter;
pub use words::{
    contains_any, ends_like_a_list, has_digit, has_wide_gap, is_digits, is_fraction, is_lone_entry,
    starts_with_digit, trim,
};
