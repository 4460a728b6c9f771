//! Compares the current version of an index with another version, or with a file.
//!
//! `sides` decides which two things are compared, and which of them is the older. `tables` reads each into this
//! process's memory, as the same packed table that the module keeps. The share of changed ids is therefore worked out
//! by the same code as in a load's report. `summary` describes each side alone, and `comparison` how the two differ.

mod comparison;
mod sides;
mod summary;
mod tables;

pub use comparison::{ChangedRow, Comparison, SomeRows};
pub use sides::{Against, run};
pub(crate) use summary::rows_by_id;
pub use summary::{IdReach, Summary};
pub(crate) use tables::of_version as table_of_version;
