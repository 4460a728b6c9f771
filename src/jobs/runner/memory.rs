//! The memory that jobs may take under `maxmemory`, so that none of them makes the server evict a key.
//!
//! Workers claim memory from [`BUDGET`] step by step. A job *reserves* the memory of its row keys all at once,
//! since it cannot stop after its switch. Each measurement leaves out what is reserved.

use super::job::Job;
use super::queue::with_unfinished;
use reco_base::error::{Result, fail};
use reco_core::budget::Budget;
use reco_protocol::reports::Phase;
use reco_server::{Context, Flag, Locked};
use std::time::{Duration, Instant};

/// Only a tick measures it, and a forked child never looks at it.
pub static BUDGET: Budget = Budget::new(reco_server::wake);

/// Left free for what is too small to claim, and for the buffers of the clients that follow a job.
const MARGIN: u64 = 512 << 10;
/// How long a measurement serves if no worker asks for another. The rest of the server takes memory too.
const MEASUREMENT_LIFE: Duration = Duration::from_millis(10);

static MEASURED_AT: Locked<Option<Instant>> = Locked::new(None);

/// What a job is sure to take, and has not taken yet.
fn still_reserved(job: &Job) -> u64 {
    let unwritten = if job.phase.get() == Phase::Publishing { 1.0 - job.share_done() } else { 1.0 };
    let coming_pieces = job.inbox.as_ref().map_or(0, |inbox| inbox.borrow().bytes_to_expect());
    (job.reserved_bytes.get() as f64 * unwritten) as u64 + coming_pieces
}

/// `None` without `maxmemory`.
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

/// Measures afresh, and gives the bytes that no job has claimed or reserved.
pub fn unclaimed_memory(context: &Context) -> usize {
    MEASURED_AT.with(context, |measured_at| *measured_at = Some(Instant::now()));
    BUDGET.measure(|| free_memory(context))
}

/// For a stream whose sender is about to be told to go on. The server takes a piece in before the module sees it.
pub fn require_room_for_pieces(context: &Context) -> Result<()> {
    if free_memory(context) == Some(0) {
        fail!(Oom, "its next pieces need more memory than is free under maxmemory");
    }
    Ok(())
}

/// Called in each tick.
pub(super) fn measure_if_due(context: &Context) {
    let is_old = MEASURED_AT.with(context, |at| at.is_none_or(|at| at.elapsed() >= MEASUREMENT_LIFE));
    if BUDGET.is_measurement_awaited() || (is_old && with_unfinished(context, |jobs| !jobs.is_empty())) {
        unclaimed_memory(context);
    }
}

impl Job {
    /// Replaces the job's reservation. `purpose` is the subject of "need" in the refusal.
    pub(in crate::jobs) fn reserve(&self, context: &Context, bytes: u64, purpose: &str) -> Result<()> {
        self.reserved_bytes.set(0);
        let free = unclaimed_memory(context);
        if bytes > free as u64 {
            fail!(Oom, "{purpose} need {bytes} more bytes, and {free} are free under maxmemory");
        }
        self.reserved_bytes.set(bytes);
        // Workers must no longer count on those bytes.
        unclaimed_memory(context);
        Ok(())
    }
}
