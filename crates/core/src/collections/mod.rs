//! Containers for indexes, boards and feeds.
//!
//! A `Vec` or a `HashMap` grows by copying all that it holds, which would stop the server for as long as a
//! large one takes. The containers here are made of small pieces, and a change copies only a piece or two.
//!
//! | type | stands in for | its pieces |
//! |---|---|---|
//! | `Slab` | a `Vec` | chunks of 4,096 values |
//! | `Arena` | a map from numbers, which it hands out itself, to values | a `Slab`, and a set of free numbers |
//! | `Lookup` | a `HashMap` from names to numbers | small hash tables, which `subtable` implements |
//! | `Sorted` | a sorted `Vec` | runs of a few hundred values |
//!
//! They are made to be used together. A model keeps each thing once, for example in an `Arena`, and refers
//! to it everywhere else by its 32-bit number. A `Lookup` or a `Sorted` then holds only such numbers, and
//! its caller passes a closure that reads the name or the sort key behind a number.
//!
//! Three helpers have no pieces: `NumberSet`, a set of such numbers at one bit each; `Sieve`, which rules hashes
//! out quickly; and `first_not_before`, a binary search over indexes.

mod arena;
mod lookup;
mod number_set;
mod search;
mod sieve;
mod slab;
mod sorted;
mod subtable;

pub use arena::Arena;
pub use lookup::{Lookup, NameHash};
pub use number_set::NumberSet;
pub use search::first_not_before;
pub use sieve::Sieve;
pub use slab::Slab;
pub use sorted::{Place, Sorted, USUAL_LONGEST_RUN};
