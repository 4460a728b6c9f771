//! The main thread's break between two slices.
//!
//! The server runs timers after it has read requests and before it sends the replies. With a slice in
//! every round, a request that arrives during one slice would be answered only after the next.

use crate::pacing::Pacer;
use crate::server::{Context, Locked};
use std::time::{Duration, Instant};

struct Breaks {
    /// When the last slice ended, if it used up its time.
    full_slice_ended: Option<Instant>,
    has_left_a_round: bool,
    pacer: Pacer,
}

static BREAKS: Locked<Breaks> =
    Locked::new(Breaks { full_slice_ended: None, has_left_a_round: false, pacer: Pacer::new() });

/// True if this round is left to the clients. A server whose round took as long as a slice is so
/// busy that jobs would fall behind, and leaves none.
pub fn take_if_due(context: &Context, slice: Duration) -> bool {
    BREAKS.with(context, |breaks| {
        let Some(ended) = breaks.full_slice_ended else { return false };
        if !breaks.has_left_a_round && ended.elapsed() < slice {
            breaks.has_left_a_round = true;
            return true;
        }
        breaks.full_slice_ended = None;
        breaks.has_left_a_round = false;
        // The replies have gone out, and a client on this host may be waiting for this very core.
        breaks.pacer.give_way();
        false
    })
}

pub fn note_full_slice(context: &Context) {
    BREAKS.with(context, |breaks| breaks.full_slice_ended = Some(Instant::now()));
}
