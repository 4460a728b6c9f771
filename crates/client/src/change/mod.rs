//! The operations that change indexes, shops and networks. They need a primary.
//!
//! [`load`] and [`rollback`] make another version the current one, and tell what happened to each index as an
//! [`Outcome`]. [`repair`] brings the row keys back into line with the current version, and mends split networks.
//! [`hide`] blocks items and erases rows, and is the only one that also changes live indexes. [`shop`] sets a shop's
//! definition, and [`split`] copies a feed network into parts.
//!
//! No node of a cluster talks to another, so it is the client that keeps the shards of an index together. Before a
//! load or a rollback that one primary might refuse alone, it has all of them make a dry run.

pub mod hide;
pub mod load;
mod outcome;
pub mod repair;
pub mod rollback;
pub mod shop;
pub mod split;

pub use outcome::{NodeReport, Outcome};
