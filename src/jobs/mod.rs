//! Background work: jobs on indexes, and the upkeep of feed networks.
//!
//! | folder | holds |
//! |---|---|
//! | `operations` | what a job does: a load, a day's loads, a rollback, a verification, a drop, and the repair after a restart |
//! | `steps` | what those are made of: reading, checking, staging, and making the row keys match |
//! | `runner` | the queue, the slices of the main thread, the workers, and the upkeep |
//! | `cluster` | which slots this node may write, and where an index belongs |
//!
//! A job is a future that the main thread polls between rounds of serving clients. Only the main
//! thread touches keys; workers parse and render.

mod cluster;
mod operations;
mod runner;
mod steps;

pub use cluster::Ownership;
pub use operations::{
    Load, Nightly, drop_index, plan_resumption, repair, resume_unfinished, roll_back, verify,
};
pub use runner::{
    Job, admit_upload, all_jobs, describe_jobs, give_way_if_worker, interrupt, require_room, submit, tick,
};
pub use steps::Input;
