//! Runs jobs and upkeep without holding clients up. The documentation of [`crate::jobs`] explains rounds, ticks, slices
//! and turns.
//!
//! A command makes a [`Job`], from `job`, and submits it to `queue` together with the future that does its work.
//! `turns` decides when the job may start, so that each index has one job at work at a time. In each tick, `tick` asks
//! `breaks` how long the slice is, which depends on whether there are `readers`. It then polls the running jobs, and
//! leaves the rest of the time to `upkeep`. When a job ends, `stats` logs and counts it.
//!
//! A job's future has two ways to get work done:
//!
//! - `slices` runs a step on the main thread, once in each tick until it is done. It first checks that the server can
//!   take the step's writes, and asks `outflow` whether the replicas are keeping up.
//! - `workers` runs a function on another thread, which may share its work out among the threads of `parsers`.
//!   `yielding` keeps all of those out of the main thread's way.
//!
//! `memory` keeps jobs within `maxmemory`, and `throttle` keeps a job to its `RATE`. For a load whose file is sent in
//! pieces, `uploads` decides whether it may start, and `inbox` holds each piece until the job takes it.

mod breaks;
mod inbox;
mod job;
mod memory;
mod outflow;
mod parsers;
mod queue;
mod readers;
mod slices;
mod stats;
mod throttle;
mod tick;
mod turns;
mod upkeep;
mod uploads;
mod workers;
mod yielding;

pub use inbox::Inbox;
pub use job::{Job, empty_report};
pub use memory::{BUDGET, require_room_for_pieces, unclaimed_memory};
pub use parsers::parsers;
pub use queue::{all_jobs, interrupt, note_for_loads, require_room, submit, with_unfinished};
pub use slices::{Effect, Slice, Step, refusal_to_write};
pub use stats::describe_jobs;
pub use throttle::Throttle;
pub use tick::tick;
pub use uploads::admit_upload;
pub use workers::{Abandoned, Outlet, Stream, WAIT_FOR_WORKER};
pub use yielding::give_way_if_worker;
