//! How long the next slice is, and the main thread's break before it.
//!
//! The server runs timers after it has read requests and before it sends the replies. With a slice in
//! every round, a request that arrives during one slice would be answered only after the next. So while
//! the server's rounds are quick, slices are short and every other round has none. A busy server's
//! clients wait for each other anyway, and there jobs need all their time to keep up.

use super::yielding::Pacer;
use crate::settings;
use reco_server::{Context, Flag, Locked};
use std::time::{Duration, Instant};

struct Breaks {
    /// When the last slice ended, if it used up its time.
    full_slice_ended: Option<Instant>,
    has_left_a_round: bool,
    pacer: Pacer,
}

static BREAKS: Locked<Breaks> =
    Locked::new(Breaks { full_slice_ended: None, has_left_a_round: false, pacer: Pacer::new() });

/// `None` if this round is left to the clients.
pub fn next_slice(context: &Context) -> Option<Duration> {
    let longest = Duration::from_micros(settings::SLICE_MICROS.get());
    // In a cluster, a slice starts by reading the slots, which would take much of a short one.
    let short = if context.is(Flag::Cluster) { longest } else { longest * 2 / 5 };
    BREAKS.with(context, |breaks| {
        let Some(ended) = breaks.full_slice_ended else { return Some(short) };
        let is_next_round = !breaks.has_left_a_round;
        let was_quick = ended.elapsed() < longest;
        if is_next_round && was_quick {
            breaks.has_left_a_round = true;
            return None;
        }
        let is_busy = is_next_round && !was_quick;
        breaks.full_slice_ended = None;
        breaks.has_left_a_round = false;
        // A client on this host may be waiting for this very core.
        breaks.pacer.give_way();
        Some(if is_busy { longest } else { short })
    })
}

pub fn note_full_slice(context: &Context) {
    BREAKS.with(context, |breaks| breaks.full_slice_ended = Some(Instant::now()));
}
