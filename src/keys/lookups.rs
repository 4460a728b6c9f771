//! Counts how often a list or a row that a call asked for was there, for `INFO reco`.

use reco_server::Info;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

static HITS: AtomicU64 = AtomicU64::new(0);
static MISSES: AtomicU64 = AtomicU64::new(0);

/// Adds `count` to the hits if `found` is true, and otherwise to the misses. It is only called under the server's lock,
/// so it needs no atomic addition.
#[inline]
pub(super) fn count_lookups(found: bool, count: usize) {
    let counter = if found { &HITS } else { &MISSES };
    counter.store(counter.load(Relaxed) + count as u64, Relaxed);
}

/// Writes the hits and the misses as fields of `INFO reco`.
pub fn describe_lookups(info: &Info) {
    info.field("list_hits", HITS.load(Relaxed));
    info.field("list_misses", MISSES.load(Relaxed));
}
