//! Reco's models: the data structures and the algorithms, in plain Rust.
//!
//! | folder | holds |
//! |---|---|
//! | `index` | packed tables of rows, and the versions that an index keeps |
//! | `live` | indexes that learn from events |
//! | `query` | the grammar and the defaults of a recommendation, and of the options that other reads share |
//! | `recommend` | the blend of several lists into one page |
//! | `expression` | items' attributes, and the language that `FILTER` and `FACTOR` ask of them |
//! | `board` | leaderboards |
//! | `feed` | activity feeds |
//! | `list` | what all ranked lists offer, and the Top-N, ranks and filters over that |
//! | `collections` | containers that grow without a pause, for boards, feeds and live indexes |
//!
//! `decay` is the arithmetic of half-lives, `host` is how long work lets the program step in, and `budget` is
//! how it asks for memory.
//!
//! This crate knows nothing of Redis, of files or of the clock: a caller passes the time in, and
//! `clippy.toml` holds the code to that. So `cargo test -p reco-core` needs no server and no libclang.

#![allow(clippy::len_without_is_empty, reason = "a length is asked for where emptiness never is")]

pub mod board;
pub mod budget;
mod collections;
pub mod decay;
pub mod expression;
pub mod feed;
pub mod host;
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
