//! Items' attributes, and the language of the expressions that `FILTER` and `FACTOR` evaluate over them.
//!
//! The language is written like that of `VSIM … FILTER` in Redis 8, and means what it would in SQL. An expression goes
//! through these steps, once for each call:
//!
//! 1. `tokens` and `parser` turn its text into a `program`: steps on a stack, which apply `operators` to `value`s.
//!    `number` keeps the integers among those values exact.
//! 2. `rule` binds the program to the `fields` of all items. It can then be evaluated for any id.
//! 3. `bounds` can tell the least and the greatest number that the program may give, without reading any item.
//!
//! `fields` is a trait, so a rule does not know how attributes are stored. `json_fields` implements it for a store of
//! JSON objects, which `json` parses.
//!
//! As in SQL, an absent field is *unknown*, and so is most of what is computed from it. For an item without a price,
//! `.price < 10` and `not (.price < 10)` are both unknown, so it passes neither filter. `(.price ?? 0) < 10` is true.

mod bounds;
mod fields;
mod json;
mod json_fields;
mod number;
mod operators;
mod parser;
mod program;
mod rule;
#[cfg(test)]
mod tests;
mod tokens;
mod value;

pub use fields::Fields;
pub use json::as_object;
pub use json_fields::{JsonFields, JsonObjects};
pub use parser::{Parameter, parse};
pub use program::Expression;
pub use rule::{GroupField, Rule};
pub use tokens::is_parameter_name;
