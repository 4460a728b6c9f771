//! Keeps jobs from writing faster than the slowest replica reads.
//!
//! Looking at the replicas' buffers is too slow to do for every write. So the jobs' replicated bytes are counted, and
//! the buffers are looked at again after each eighth of `reco.replica-buffer-bytes`.

use crate::settings;
use reco_server::{Context, Locked};

/// What is known about the replicas' buffers.
struct Outflow {
    /// The bytes that all jobs have replicated since the replicas' buffers were last looked at.
    unchecked: u64,
    /// True if a replica's buffer was over the limit at that time.
    is_congested: bool,
}

static OUTFLOW: Locked<Outflow> = Locked::new(Outflow { unchecked: 0, is_congested: false });

/// Returns how many more bytes jobs may replicate before the replicas' buffers must be looked at. It is at least 1.
pub fn allowance(context: &Context) -> u64 {
    OUTFLOW.with(context, |outflow| {
        (settings::REPLICA_BUFFER_BYTES.get() / 8).saturating_sub(outflow.unchecked).max(1)
    })
}

/// Counts bytes that a job has replicated.
pub fn note_sent(context: &Context, bytes: u64) {
    OUTFLOW.with(context, |outflow| outflow.unchecked += bytes);
}

/// Returns true if some replica was last seen to have more than `reco.replica-buffer-bytes` waiting for it. Jobs must
/// then pause, or the server would drop that replica and it would need a full resync.
pub fn replicas_are_behind(context: &Context) -> bool {
    let limit = settings::REPLICA_BUFFER_BYTES.get();
    if !OUTFLOW.with(context, |outflow| outflow.is_congested || outflow.unchecked >= limit / 8) {
        return false;
    }
    let is_congested = context.largest_replica_buffer() > limit;
    OUTFLOW.with(context, |outflow| *outflow = Outflow { unchecked: 0, is_congested });
    is_congested
}
