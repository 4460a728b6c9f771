//! Lines of a key and a list. Each way to split them is tried on the sample, and the one that reads the
//! most rows wins.

mod headings;
mod keys;
mod reading;
mod splitters;

pub use keys::has_dimension_keys;
pub use reading::{Evidence, ListReading};
