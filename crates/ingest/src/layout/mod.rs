//! Decides, once for a file and from its first lines, how lines split and which are headings.
//!
//! Each possible layout is tried on the sample, and the one that reads the most rows wins.

mod detect;
mod headings;
mod keys;
mod sample;
mod splitters;

pub use detect::Layout;
