//! An item's attributes, which are a JSON object, and the expressions that `FILTER` and `FACTOR` ask of them.
//!
//! The language is written as that of `VSIM … FILTER` in Redis 8, and means what SQL would. `tokens` and `parser`
//! turn a text into a `program`, which applies `operators` to the fields that `attributes` picks from each object.

mod attributes;
mod bounds;
mod number;
mod operators;
mod parser;
mod program;
#[cfg(test)]
mod tests;
mod tokens;
mod value;

pub use attributes::{as_object, groups_in};
pub use parser::{Parameter, parse};
pub use program::Expression;
pub use tokens::is_parameter_name;
