//! Items' attributes, and the language of the expressions that `FILTER` and `FACTOR` evaluate over them.
//!
//! The language is written like that of `VSIM … FILTER` in Redis 8, and means what it would in SQL. An expression goes
//! through these steps, once for each call:
//!
//! 1. `tokens` and `parser` turn its text into a `program`: steps on a stack, which apply `operators` to `value`s.
//!    `number` keeps the integers among those values exact, and `date` has the dates.
//! 2. `rule` binds the program to the `fields` of all items. It can then be evaluated for any id. If the fields'
//!    `types` are known, an operation that could never succeed is an error.
//! 3. `bounds` can tell the least and the greatest number that the program may give, without reading any item.
//!    `conditions` can tell which simple tests an item must pass, so that a catalogue can use its indexes.
//!
//! `fields` is a trait, so a rule does not know how attributes are stored. `json_fields` implements it for a store of
//! JSON objects, which `json` parses. The other store is the [catalogue](crate::catalog).
//!
//! As in SQL, an absent field is *unknown*, and so is most of what is computed from it. For an item without a price,
//! `.price < 10` and `not (.price < 10)` are both unknown, so it passes neither filter. `(.price ?? 0) < 10` is true.

mod bounds;
mod conditions;
mod date;
mod fields;
mod json;
mod json_fields;
mod number;
mod operators;
mod parser;
mod program;
mod rule;
#[cfg(test)]
pub(crate) mod tests;
mod tokens;
mod types;
mod value;

pub(crate) use conditions::Condition;
pub use date::{DAY_MILLIS, Date, UNIX_EPOCH, parse_iso_time, unix_micros};
pub use fields::{Binding, Extremes, Fields, PerField, ReadValues};
pub use json::{as_object, fields_of};
pub use json_fields::{JsonFields, JsonObjects};
pub use number::Number;
pub(crate) use operators::{Operator, number_beside};
pub use parser::{Parameter, parse, parse_unfilled};
pub use program::Expression;
pub use rule::{GroupField, Rule};
pub use tokens::is_parameter_name;
pub use types::FieldType;
pub use value::{Scalar, Value};
