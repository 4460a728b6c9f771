//! Describes the shape of one version of an index: its row lengths, its scores, and how much of a catalogue it reaches.
//!
//! `measuring` reads the whole version into this process's memory, as a diff does, and then the catalogue's ids.
//! `histogram` sorts numbers into bins with round edges.

mod histogram;
mod measuring;

pub use histogram::{Bin, Histogram};
pub use measuring::{Coverage, Profile, run};
