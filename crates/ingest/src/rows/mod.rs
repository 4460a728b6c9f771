//! Reads a whole index file into a packed table, and counts its good, bad and empty lines.
//!
//! `read` runs the loop. It works out the layout from the file's sample, and then has a pool of threads parse each
//! *wave* of blocks while the next one is read. `parse` is the work of one thread: it
//! turns one block into a batch of rows, and notes the lines that were bad.
//!
//! Batches are added to the table in the file's order, so the result does not depend on which thread finishes first. A
//! block knows its line numbers only from its own start, and `read` turns them into numbers within the part.

mod parse;
mod read;
#[cfg(test)]
mod tests;

pub use read::{Content, read};
