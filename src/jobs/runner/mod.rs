//! Runs jobs: one at a time on each index, in short slices of the main thread and on workers.

mod breaks;
mod inbox;
mod job;
mod memory;
mod outflow;
mod queue;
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
pub use queue::{all_jobs, interrupt, require_room, submit, with_unfinished};
pub use slices::{Effect, Slice, Step, refusal_to_write};
pub use stats::describe_jobs;
pub use throttle::Throttle;
pub use tick::tick;
pub use uploads::admit_upload;
pub use workers::{Abandoned, Outlet, Stream, WAIT_FOR_WORKER, parsers};
pub use yielding::give_way_if_worker;
