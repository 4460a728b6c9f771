//! Keeps jobs within `maxmemory`, so that none of them makes the server evict a key.
//!
//! A job gets memory in two ways. While it reads a file, its workers *claim* memory from [`BUDGET`] one step at a time,
//! and the job fails if a claim does not fit. For its row keys, it *reserves* all the memory beforehand, because it
//! cannot give up once it has switched versions.
//!
//! The main thread measures from time to time how much memory is free, and leaves out of that whatever is reserved.

use super::job::Job;
use super::queue::with_unfinished;
use reco_base::error::{Result, fail};
use reco_core::budget::Budget;
use reco_protocol::reports::Phase;
use reco_server::{Context, Flag, Locked};
use std::time::{Duration, Instant};

/// The free memory from which all workers claim. Only the main thread measures it. A forked child never uses it, so its
/// mutex is no risk at a fork.
pub static BUDGET: Budget = Budget::new(reco_server::wake);

/// The bytes that are always left free, for allocations that are too small to claim and for the buffers of the clients
/// that follow a job.
const MARGIN: u64 = 512 << 10;
/// How long a measurement is relied on, unless a worker asks for a new one sooner. It goes out of date because the rest
/// of the server takes memory too.
const MEASUREMENT_LIFE: Duration = Duration::from_millis(10);

static MEASURED_AT: Locked<Option<Instant>> = Locked::new(None);

/// Returns the bytes that a job is expected to take and has not taken yet: for the row keys that it has still to write,
/// and for the pieces of its file that are still to come.
fn still_reserved(job: &Job) -> u64 {
    let unwritten = if job.phase.get() == Phase::Publishing { 1.0 - job.share_done() } else { 1.0 };
    let coming_pieces = job.inbox.as_ref().map_or(0, |inbox| inbox.borrow().bytes_to_expect());
    (job.reserved_bytes.get() as f64 * unwritten) as u64 + coming_pieces
}

/// Returns the bytes that are free under `maxmemory`, less the margin and all reservations. Returns `None` if the
/// server has no such limit.
fn free_memory(context: &Context) -> Option<usize> {
    if !context.is(Flag::MemoryLimited) {
        return None;
    }
    let memory = context.server_info(c"memory");
    let [limit, used, uncounted] =
        [c"maxmemory", c"used_memory", c"mem_not_counted_for_evict"].map(|field| memory.number(field));
    let reserved: u64 = with_unfinished(context, |jobs| jobs.iter().map(|job| still_reserved(job)).sum());
    Some(limit.saturating_sub(used.saturating_sub(uncounted) + reserved + MARGIN) as usize)
}

/// Measures the free memory for the budget, and returns the bytes that no job has claimed or reserved. Without
/// `maxmemory`, the result is close to `usize::MAX`.
pub fn unclaimed_memory(context: &Context) -> usize {
    MEASURED_AT.with(context, |measured_at| *measured_at = Some(Instant::now()));
    BUDGET.measure(|| free_memory(context))
}

/// Fails if there is no room under `maxmemory` for more pieces of a streamed file. This must be asked before the sender
/// is told to go on, because the server takes a piece into memory before the module sees it.
pub fn require_room_for_pieces(context: &Context) -> Result<()> {
    if free_memory(context) == Some(0) {
        fail!(Oom, "its next pieces need more memory than is free under maxmemory");
    }
    Ok(())
}

/// Measures the free memory if a worker is waiting for that, or if there are jobs and the last measurement is old. It
/// is called in each tick.
pub(super) fn measure_if_due(context: &Context) {
    let is_old = MEASURED_AT.with(context, |at| at.is_none_or(|at| at.elapsed() >= MEASUREMENT_LIFE));
    if BUDGET.is_measurement_awaited() || (is_old && with_unfinished(context, |jobs| !jobs.is_empty())) {
        unclaimed_memory(context);
    }
}

impl Job {
    /// Reserves `bytes` for this job, in place of any earlier reservation, or fails with `OOM` if they are not free.
    /// `purpose` begins that error's sentence, as in "its row keys need 100 more bytes".
    pub(in crate::jobs) fn reserve(&self, context: &Context, bytes: u64, purpose: &str) -> Result<()> {
        self.reserved_bytes.set(0);
        let free = unclaimed_memory(context);
        if bytes > free as u64 {
            fail!(Oom, "{purpose} need {bytes} more bytes, and {free} are free under maxmemory");
        }
        self.reserved_bytes.set(bytes);
        // Measure again, so that workers cannot claim the bytes that have just been reserved.
        unclaimed_memory(context);
        Ok(())
    }
}
