//! The unit tests of expressions. `language` has fixed and random cases, `sqlite` compares with SQL, and `one_item`
//! lets both apply a rule to one JSON object.

mod language;
mod one_item;
pub(crate) mod sqlite;
