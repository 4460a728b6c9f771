//! The ways in which a list is written, and how each is cut into entries.

mod entry;
mod flat;
mod literal;
mod nesting;
mod syntax;

pub use entry::{Colon, Entry, parse_score, split_at_colon};
pub use syntax::{Form, ListSyntax, is_null, is_phrase, looks_like_a_list};
