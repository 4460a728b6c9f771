//! Turns a file's parts into blocks of whole lines in UTF-8, which threads can parse independently.
//!
//! [`Blocks`] reads the parts in order, and hands out a *wave* at a time: enough blocks to keep all the parsing threads
//! busy. A [`Block`] holds text from only one part, and [`Lines`] walks through its lines.
//!
//! A block must not end in the middle of a *record*, which is the text of one row. A record is usually one line, but a
//! quoted name can hold line breaks, and NumPy wraps long arrays. Only the file's format tells where such a record
//! ends, and the format is worked out from the first wave. So that wave is cut at any line end, and its cuts are moved
//! afterwards.

mod block;
mod blocks;

pub use block::{Block, Lines};
pub use blocks::{Blocks, claim_for_parsing};
