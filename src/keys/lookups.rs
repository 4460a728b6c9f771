//! How often a list that was asked for was there.

use reco_server::Info;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

static HITS: AtomicU64 = AtomicU64::new(0);
static MISSES: AtomicU64 = AtomicU64::new(0);

/// Only called under the server's lock, which spares an atomic addition.
#[inline]
pub(super) fn count_lookups(found: bool, count: usize) {
    let counter = if found { &HITS } else { &MISSES };
    counter.store(counter.load(Relaxed) + count as u64, Relaxed);
}

pub fn describe_lookups(info: &Info) {
    info.field("list_hits", HITS.load(Relaxed));
    info.field("list_misses", MISSES.load(Relaxed));
}
