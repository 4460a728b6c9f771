//! Decides, once for a file and from its first lines, how its lines are read and which are headings.
//!
//! `detect` chooses among three readings: a key and a list (`lists`), columns of single values (`grid`)
//! and JSON Lines (`json`). `foreign` knows the files that are none of these.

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
