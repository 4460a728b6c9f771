//! The commands that load and maintain indexes in the background, and those that watch their jobs.

mod load;
mod maintain;
mod starting;
mod watch;

pub use load::{load_all, load_i2i, load_interest};
pub use maintain::{drop_index, roll_back, verify};
pub use watch::{cancel, list_jobs};
