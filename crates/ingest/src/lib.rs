//! Reads index files and events.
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
//!
//! `options` says how to read one file, and `names` has the usual names of columns.
//!
//! This crate knows nothing of Redis. The client is built from it, so it must not need libclang.

pub mod events;
pub mod files;
mod layout;
mod line;
mod names;
pub mod options;
#[cfg(test)]
#[path = "../../../tests/support/random.rs"]
mod random;
pub mod rows;
mod text;
