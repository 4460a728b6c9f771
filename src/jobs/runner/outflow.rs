//! How fast jobs may write: as fast as the slowest replica reads.

use crate::settings;
use reco_server::{Context, Locked};

struct Outflow {
    /// Bytes replicated, by all jobs, since the replicas' buffers were last looked at.
    unchecked: u64,
    is_congested: bool,
}

static OUTFLOW: Locked<Outflow> = Locked::new(Outflow { unchecked: 0, is_congested: false });

pub fn allowance(context: &Context) -> u64 {
    OUTFLOW.with(context, |outflow| {
        (settings::REPLICA_BUFFER_BYTES.get() / 8).saturating_sub(outflow.unchecked).max(1)
    })
}

pub fn note_sent(context: &Context, bytes: u64) {
    OUTFLOW.with(context, |outflow| outflow.unchecked += bytes);
}

/// True while a replica has too much unread. Writing on would end in a full resync.
pub fn replicas_are_behind(context: &Context) -> bool {
    let limit = settings::REPLICA_BUFFER_BYTES.get();
    if !OUTFLOW.with(context, |outflow| outflow.is_congested || outflow.unchecked >= limit / 8) {
        return false;
    }
    let is_congested = context.largest_replica_buffer() > limit;
    OUTFLOW.with(context, |outflow| *outflow = Outflow { unchecked: 0, is_congested });
    is_congested
}
