//! Reads JSON Lines as a table, in which each field that is not an object is a column.
//!
//! `flatten` finds the columns in the sample. `scan` then takes the chosen ones from every line. An array on the way to
//! a field makes its column a list: `{"user":7,"recs":[{"id":21},{"id":22}]}` has the columns `user` and `recs.id`.

mod flatten;
mod scan;

pub use flatten::flatten;
pub use scan::{Pick, Scanner};
