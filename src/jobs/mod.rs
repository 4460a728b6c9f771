//! Background work on indexes. Loading, rollback, repair and drop are one operation: choose a
//! manifest, then make the row keys match it.
//!
//! ```text
//! file ─ workers ─▶ table ─ staged in chunks ─▶ one switch ─ short slices ─▶ row keys
//! ```
//!
//! A job is a future that the main thread polls between rounds of serving clients. Only the main
//! thread touches keys; workers parse and render.

mod admission;
mod audit;
mod breaks;
mod changes;
mod cluster;
mod job;
mod load;
mod maintain;
mod nightly;
mod pace;
mod publish;
mod queue;
mod reading;
mod report;
mod slices;
mod snapshot;
mod stats;
mod workers;

pub use cluster::Ownership;
pub use job::Job;
pub use load::{Load, LoadOptions, Source};
pub use maintain::{drop_index, roll_back, verify};
pub use nightly::{Nightly, date_in};
pub use queue::{all, interrupt, require_room, submit, tick};
pub use report::Status;
pub use stats::describe;
