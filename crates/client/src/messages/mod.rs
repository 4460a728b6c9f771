//! The wording that errors, warnings and findings share.
//!
//! A cluster has many primaries, which mostly fail in the same words, so `grouping` says each thing once. `hints`
//! adds the client's flag to an error in which the server advises one of its own options. `units` spells lengths of
//! time, sizes and rates.

mod grouping;
mod hints;
pub mod units;

pub use grouping::{Failure, distinct, grouped, merge};
pub use hints::with_hint;
