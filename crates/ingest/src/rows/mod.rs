//! From a whole file to a packed table, and an account of what was in it.
//!
//! Blocks are parsed side by side, a wave at a time, while the next wave is read.

mod parse;
mod read;
#[cfg(test)]
mod tests;

pub use read::{Content, read};
