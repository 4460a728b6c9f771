//! Parses one line into one row: cuts it into a key and entries, and checks each id and score.
//!
//! [`RowParser`] is the way in. It is given the file's [`Format`], which `layout` has worked out and which is one of
//! three:
//!
//! | format | example | cut by |
//! |---|---|---|
//! | a key, perhaps a name, and a list | `11⇥Green tea⇥21:0.9,22:0.8` | `splitter`, or at spaces by `spaced` |
//! | columns with known numbers | `11,21,0.9` | `columns` |
//! | a JSON object | `{"item":11,"similar":[21,22]}` | `json`, which takes the fields that a `pick` names |
//!
//! `cells` cuts a line at its delimiter for the first two formats. Where a cell or a JSON string holds a whole list,
//! `list` cuts that into entries. `entries` has each id checked by `ids`, and adds it with its score to the *open row*
//! of a batch. The row is ended with its key if all is well, and is dropped if the line has a [`Fault`]. `words` has
//! small tests on pieces of text.
//!
//! The files `plain_*` are fast parsers for the commonest lines. They report no faults: at anything unusual they give
//! up, and the general parser reads the same text again. So they must accept only what the general parser accepts, and
//! give the same result.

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
