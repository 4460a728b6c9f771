//! How fast jobs may write: as fast as the slowest replica reads, and no faster than `RATE`.

use crate::server::{Context, Locked};
use crate::settings;
use std::time::Instant;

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

/// A token bucket that holds a twentieth of a second, so a pause is not followed by a burst.
pub struct Throttle {
    per_second: Option<u64>,
    tokens: f64,
    filled: Instant,
}

impl Throttle {
    pub const WAIT: &str = "RATE";

    pub fn new(per_second: Option<u64>) -> Self {
        Self { per_second, tokens: 1.0, filled: Instant::now() }
    }

    pub fn is_open(&mut self) -> bool {
        let Some(rate) = self.per_second.map(|rate| rate as f64) else { return true };
        if self.tokens < 1.0 {
            let elapsed = std::mem::replace(&mut self.filled, Instant::now()).elapsed();
            self.tokens = (self.tokens + elapsed.as_secs_f64() * rate).min(1.0 + rate / 20.0);
        }
        self.tokens >= 1.0
    }

    pub fn spend(&mut self, keys: f64) {
        self.tokens -= keys;
    }
}
