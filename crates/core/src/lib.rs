//! Reco's models: its data structures and algorithms, in plain Rust.
//!
//! | folder | holds |
//! |---|---|
//! | `index` | packed tables of rows, and the versions that an index keeps |
//! | `live` | indexes that learn from events |
//! | `catalog` | items and their fields, stored by column |
//! | `query` | the grammar and the defaults of a recommendation, and of the options that other reads share |
//! | `recommend` | the blend of several lists into one page |
//! | `expression` | items' attributes, and the language in which `FILTER` and `FACTOR` are written |
//! | `shop` | a shop's definition and counts, and its shoppers' histories |
//! | `board` | leaderboards |
//! | `feed` | activity feeds |
//! | `list` | the traits that all ranked lists implement, and the Top-N, ranks and filters that work on any of them |
//! | `collections` | containers that grow without a pause, for boards, feeds and live indexes |
//!
//! `index`, `live`, `board`, `catalog` and `feed` each hold one data type. The first four meet in `list`: a board is a
//! ranked list, and so are each row of an index and a catalogue in the order of a field. The readers in `list` and
//! `recommend` see only the traits of a list, so they also serve the lists that the module finds in Redis's own types.
//! `query` turns a command's words into a request for those readers, with the help of `expression`. `shop` holds two
//! more data types, and stands on top of the others: it stores queries, and says what live indexes and boards are to
//! learn.
//!
//! Five files serve several folders. `decay` has the arithmetic of half-lives, and `work` the limit on a filtered read.
//! `host` lets the program that uses this crate step in during long work, and `budget` is how such work asks for memory.
//! `identity` tells a value from the next one under its key.
//!
//! This crate knows nothing of Redis, of files or of the clock: a caller passes the time in, and `clippy.toml` enforces
//! that. So `cargo test -p reco-core` needs no server and no libclang.

#![allow(clippy::len_without_is_empty, reason = "a length is asked for where emptiness never is")]

pub mod board;
pub mod budget;
pub mod catalog;
mod collections;
pub mod decay;
pub mod expression;
pub mod feed;
pub mod host;
mod identity;
pub mod index;
pub mod list;
pub mod live;
pub mod query;
#[cfg(test)]
#[path = "../../../tests/support/random.rs"]
mod random;
pub mod recommend;
#[cfg(test)]
mod saving;
pub mod shop;
pub mod work;
