//! The commands that load, maintain and scan indexes, and those that attend to their jobs.

mod load;
mod load_options;
mod maintain;
mod scan;
mod starting;
mod watch;

pub use load::{load, load_all, load_i2i, load_interest};
pub use maintain::{drop_index, roll_back, verify};
pub use scan::scan;
pub use watch::{cancel, list_jobs, upload};
