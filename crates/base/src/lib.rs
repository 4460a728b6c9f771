//! What the models and the server layer both speak, so that neither has to know the other.
//!
//! | file | holds |
//! |---|---|
//! | `error` | the one error type |
//! | `args` | a cursor over a command's arguments |
//! | `reply`, `json` | a reply described once, and its JSON form |
//! | `record` | how a value is stored |
//! | `mover` | how a value is defragmented |
//! | `number`, `digits`, `time` | numbers as text; the limits of a time |
//! | `slot` | a key's slot in a cluster |
//! | `prefetch` | a hint to the processor |
//!
//! It knows no model and makes no call to Redis.

pub mod args;
pub mod digits;
pub mod error;
pub mod json;
pub mod mover;
pub mod number;
pub mod prefetch;
#[cfg(test)]
#[path = "../../../tests/support/random.rs"]
mod random;
pub mod record;
pub mod reply;
pub mod slot;
pub mod time;
