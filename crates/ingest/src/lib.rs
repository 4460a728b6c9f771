//! Reads index files and events, and holds what the module and the client must agree on.
//!
//! ```text
//! file ─▶ text ─▶ layout ─▶ rows ─▶ the core's packed table
//! ```
//!
//! | folder | holds |
//! |---|---|
//! | `rows` | the whole read: blocks parsed side by side, and the counts of lines |
//! | `events` | a file of sessions' events, from which a live index learns |
//! | `layout` | how this file's lines are read, and which are headings |
//! | `text` | bytes to blocks of whole lines |
//! | `line` | one line to one row |
//! | `files` | the data directory; gzip and zstd |
//! | `presets` | the nine nightly indexes: their keys, their TTLs and their files' names |
//! | `reports` | what the module tells of loads, jobs and indexes |
//!
//! `options` has the options of a load, `target` the index that it makes, and `names` the usual names of
//! columns.
//!
//! This crate knows nothing of Redis. The client is built from it, so it must not need libclang.

pub mod events;
pub mod files;
mod layout;
mod line;
mod names;
pub mod options;
pub mod presets;
#[cfg(test)]
#[path = "../../../tests/support/random.rs"]
mod random;
pub mod reports;
pub mod rows;
pub mod target;
mod text;
