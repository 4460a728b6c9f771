//! The types and helpers that both the models and the server layer need, so that neither has to know the other.
//!
//! Three pairs of roles meet here:
//!
//! - A model describes its answer as a [`reply::Reply`]. The server layer supplies a [`reply::Writer`] that sends the
//!   answer as RESP, and [`json::Json`] is a writer that turns the same answer into JSON.
//! - A model implements [`record::Stored`], which turns it into byte strings and back. The server layer puts those byte
//!   strings into RDB files, the AOF and `DUMP` payloads.
//! - A model offers its allocations to a [`mover::Mover`], which the server layer implements with the server's
//!   defragmenter.
//!
//! | file | holds |
//! |---|---|
//! | `error` | the error type that every crate returns |
//! | `args` | a cursor over a command's arguments |
//! | `reply`, `json` | the description of a reply, and its JSON form |
//! | `record` | how a value is stored |
//! | `mover` | how a value is defragmented |
//! | `number`, `digits` | the reading and writing of numbers as text |
//! | `time` | the limits on times and TTLs |
//! | `slot` | a key's slot in a cluster |
//! | `prefetch` | hints that have the processor load memory early |
//!
//! This crate knows no model and makes no call to Redis.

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
