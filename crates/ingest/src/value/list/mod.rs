//! Cuts the text of one list into entries, in whichever syntax the list is written.
//!
//! `syntax` names the syntaxes and guesses which one a list has. [`ListSyntax::for_each_entry`] then hands the list to
//! one of two parsers:
//!
//! - `flat` reads lists that have only separators, such as `21:0.9,22:0.8`.
//! - `literal` reads lists as a programming language prints them, such as `[('21', 0.9), ('22', 0.8)]`. It uses
//!   `nesting` to tell the commas between elements from those inside brackets and quotes.
//!
//! Both give each entry as an [`Entry`], whose id and score are still unchecked text.

mod entry;
mod flat;
mod literal;
mod nesting;
mod syntax;

pub use entry::{Colon, Entry, parse_score, split_at_colon};
pub use literal::only_element;
pub use syntax::{Form, HIVE_ELEMENTS, HIVE_VALUES, ListSyntax, is_phrase, looks_like_a_list};
