//! An item's attributes, which are a JSON object, and the expressions that `FILTER` and `FACTOR` ask of them.
//!
//! The language is that of `VSIM … FILTER` in Redis 8. `tokens` and `parser` turn a text into a `program`,
//! which runs on the fields that `attributes` picks from each object.

mod attributes;
mod bounds;
mod parser;
mod program;
#[cfg(test)]
mod tests;
mod tokens;
mod value;

pub use attributes::{groups_in, is_object};
pub use parser::{Parameter, parse};
pub use program::Expression;
pub use tokens::is_parameter_name;
