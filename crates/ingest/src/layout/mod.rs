//! Works out a file's *layout* from its first lines: how every line is read, and which lines are headings.
//!
//! `sample` takes about a hundred lines. `detect` then chooses among three readings of them, each with its own folder:
//!
//! | folder | reads a line as | example |
//! |---|---|---|
//! | `json` | a JSON object | `{"item":11,"similar":[21,22]}` |
//! | `lists` | a key and a list in one column | `11⇥21:0.9,22:0.8` |
//! | `grid` | columns, usually of single values | `11,21,0.9` |
//!
//! The readings share `syntax`, which finds how the sample's lists are written, and `trial`, which parses sample lines
//! to see whether a format fits. `foreign` recognises files that are none of the three, such as Excel workbooks. The
//! result is a [`Layout`], which `decided` defines.
//!
//! A *heading* is any line above the data, such as a title. The *header* is the heading that names the columns.
//!
//! Where the user's meaning is in doubt, the file is refused with a message that names the option to add. Some doubts
//! only the whole file can settle, and the layout then carries a *proviso* that is checked at the end. For example,
//! `11,21,3` is either a pair with the score 3, or a row with the ids 21 and 3. It is read as a pair, provided that
//! some key turns out to repeat, as the keys of pairs do.

mod decided;
mod detect;
mod foreign;
mod grid;
mod json;
mod lists;
mod sample;
mod syntax;
mod trial;

pub use decided::{Heading, Layout};
pub use detect::detect;
pub use foreign::{require_no_document, require_text};
pub use json::fields_in_written_order;
