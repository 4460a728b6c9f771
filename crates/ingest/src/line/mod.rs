//! Parses one record of an index file into one row: finds its key and its entries, and checks each id and score.
//!
//! [`RowParser`] is the way in. It is given the file's [`Format`], which `layout` has worked out and which is one of
//! three:
//!
//! | format | example | read by |
//! |---|---|---|
//! | cells of known columns | `11,21,0.9`, `11⇥Green tea⇥21:0.9,22:0.8` | `columns` |
//! | a JSON object with a list or a pair | `{"item":11,"similar":[21,22]}` | `json` |
//! | a key and a list with only spaces between them | `11 Green tea 21:0.9,22:0.8` | `spaced` |
//!
//! All three use `entries`, which adds each id with its score to the *open row* of a batch. The row is ended with its key
//! if all is well, and is dropped if the record has a fault.
//!
//! The files `plain_*` are fast parsers for the commonest lines. They report no faults: at anything unusual they give
//! up, and the general parser reads the same text again. So they must accept only what the general parser accepts, and
//! give the same result.

mod columns;
mod entries;
mod json;
mod padding;
mod plain_list;
mod plain_pairs;
mod row;
mod spaced;

pub use columns::{Columns, Content, Place, Places};
pub use entries::{Scoring, reads_as_list};
pub use json::JsonFields;
pub use plain_pairs::PlainPairs;
pub use row::{Format, Line, RowParser, Slope, Syntax};
pub use spaced::Spaced;
