//! Background work: the jobs on indexes and catalogues, and the upkeep of values such as feed networks.
//!
//! | folder | holds |
//! |---|---|
//! | `operations` | the jobs themselves: the loads of indexes and catalogues, a patch, a block, a rollback, a repair and others |
//! | `steps` | the steps that jobs are made of: reading a file, checking, staging, and writing row keys |
//! | `runner` | what runs the jobs: the queue, the turns on the main thread, the worker threads, and the upkeep |
//! | `cluster` | which slots this node may write, and under which key an index belongs |
//!
//! Only the server's main thread may touch keys, and no client is served while a job uses that thread. So a job does
//! its work on keys in many small pieces, and leaves long computations, such as parsing, to *worker* threads. These
//! words describe how:
//!
//! - A *job* is one operation on an index, such as a load. It is written as an `async` function.
//! - A *round* is one pass of the server's event loop, in which it serves the clients that have sent something.
//! - A *tick* is one call of the module by the server, between rounds, for background work.
//! - A *slice* is the time that one tick may take, which is at most `reco.slice-micros`. All jobs share it.
//! - A *turn* is one job's part of a tick. The job's future is polled once, and runs until it has to wait or the slice
//!   is used up.
//!
//! For example, with two loads that both have many row keys to write, and a server that is not busy:
//!
//! ```text
//! round | tick: load 1 | round | round | tick: load 2 | round | round | tick: load 1 | ...
//! ```
//!
//! Each load uses up a whole slice, so they take turns from tick to tick, and an extra round is left to clients after
//! each. If load 1 were waiting for a worker, its turn would be over at once, and load 2 would get the rest of the same
//! slice. Clients can change any key between two ticks, so in each turn a job checks again that it may go on.

mod cluster;
mod operations;
mod runner;
mod steps;

pub use cluster::Ownership;
pub use operations::{
    CatalogLoad, Load, Nightly, block, drop_index, erase, patch, plan_resumption, repair, resume_unfinished,
    roll_back, verify,
};
pub use runner::{
    Job, admit_upload, all_jobs, describe_jobs, empty_report, give_way_if_worker, interrupt, note_for_loads,
    require_room, submit, tick,
};
pub use steps::{Input, event_of};
