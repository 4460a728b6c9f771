//! Tells whether any client is reading keys, from the server's counts of hits and misses. Jobs add to neither count.

use reco_server::{Context, Locked};
use std::time::{Duration, Instant};

/// How often the counts are fetched, which takes some tens of microseconds.
const LOOK_INTERVAL: Duration = Duration::from_millis(10);
/// For how long after the last read more of them are expected.
const ALERT_TIME: Duration = Duration::from_secs(1);

/// What the last look at the counts has found.
#[derive(Clone, Copy)]
struct Look {
    at: Instant,
    reads: u64,
    /// The time until which reads are expected.
    alert_until: Instant,
}

static LAST_LOOK: Locked<Option<Look>> = Locked::new(None);

/// Returns true if a client has read a key lately. Reads since the last look count as recent, however old that look is.
pub fn has_readers(context: &Context) -> bool {
    let now = Instant::now();
    let last = LAST_LOOK.with(context, |last| *last);
    if let Some(last) = last.filter(|last| now < last.at + LOOK_INTERVAL) {
        return now < last.alert_until;
    }
    let stats = context.server_info(c"stats");
    let reads = stats.number(c"keyspace_hits") + stats.number(c"keyspace_misses");
    let alert_until = match last {
        Some(last) if last.reads == reads => last.alert_until,
        None if reads == 0 => now,
        _ => now + ALERT_TIME,
    };
    LAST_LOOK.with(context, |last| *last = Some(Look { at: now, reads, alert_until }));
    now < alert_until
}
