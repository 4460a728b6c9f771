//! From bytes to blocks of whole lines, in UTF-8.

mod block;
mod blocks;

pub use block::{Block, Lines};
pub use blocks::{Blocks, claim_for_parsing};
