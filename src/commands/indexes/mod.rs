//! The commands that load, maintain and scan indexes, the one that loads a catalogue, and those that attend to jobs.
//!
//! A load, a rollback, a verification or a block takes too long for one command, so its handler only starts a *job*.
//! `load` and `load_catalog`, with `load_options`, `maintain` and `hide` parse the arguments. `starting` checks that
//! the caller may start the job, and blocks the caller until it ends. The work itself is in `crate::jobs`.
//!
//! `watch` lists and cancels jobs, and feeds a streamed load its file. `scan` starts no job, and reads an index's rows
//! a page at a time.

mod hide;
mod load;
mod load_catalog;
mod load_options;
mod maintain;
mod scan;
mod starting;
mod watch;

pub use hide::{block, erase, list_blocked, unblock};
pub use load::{load, load_all, load_i2i, load_interest};
pub use load_catalog::load_catalog;
pub use maintain::{drop_index, roll_back, verify};
pub use scan::scan;
pub use watch::{cancel, list_jobs, upload};
