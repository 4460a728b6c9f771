//! Decides how long the next slice is, and whether a round is left to clients before it.
//!
//! The server runs timers after it has read requests and before it sends the replies. With a slice in every round, a
//! request that arrives during one slice would be answered only after the next. So while the server's rounds are quick,
//! slices are short, and a slice that used up its time is followed by a round without one.
//!
//! On a busy server, clients wait for each other anyway, and jobs need all their time to keep up. There every round has
//! a slice of the full length. The server counts as busy if the round after a slice took at least `reco.slice-micros`.
//! The same goes for a server whose keys nobody is reading, where breaks would only slow the jobs, by a sixth.

use super::readers::has_readers;
use super::yielding::{Pacer, SharedInstant};
use crate::settings;
use reco_server::{Context, Flag, Locked};
use std::time::{Duration, Instant};

/// What has happened since the last slice, from which the length of the next one follows.
struct Breaks {
    /// When the last slice ended, if it used up all its time. Otherwise `None`.
    full_slice_ended: Option<Instant>,
    /// True if a round without a slice has been left to clients since then.
    has_left_a_round: bool,
    /// Offers the main thread's core to other threads between slices.
    pacer: Pacer,
}

static BREAKS: Locked<Breaks> =
    Locked::new(Breaks { full_slice_ended: None, has_left_a_round: false, pacer: Pacer::new() });

/// Until when the main thread counts as at work on jobs.
static AT_WORK_UNTIL: SharedInstant = SharedInstant::new();

/// Returns how long this tick's slice may take, or `None` if the tick is to do nothing and leave the round to clients.
pub fn next_slice(context: &Context) -> Option<Duration> {
    let longest = Duration::from_micros(settings::SLICE_MICROS.get());
    // In a cluster, a job's turn starts by reading the node's slots, which would take up much of a short slice.
    let short = if context.is(Flag::Cluster) { longest } else { longest * 2 / 5 };
    BREAKS.with(context, |breaks| {
        let Some(ended) = breaks.full_slice_ended else { return Some(short) };
        if !has_readers(context) {
            (breaks.full_slice_ended, breaks.has_left_a_round) = (None, false);
            return Some(longest);
        }
        let is_next_round = !breaks.has_left_a_round;
        let was_quick = ended.elapsed() < longest;
        if is_next_round && was_quick {
            breaks.has_left_a_round = true;
            return None;
        }
        let is_busy = is_next_round && !was_quick;
        breaks.full_slice_ended = None;
        breaks.has_left_a_round = false;
        // A client on the same machine may be waiting for the core that this thread runs on.
        breaks.pacer.give_way();
        Some(if is_busy { longest } else { short })
    })
}

/// Notes that the slice which is just ending has used up all its time.
pub fn note_full_slice(context: &Context) {
    BREAKS.with(context, |breaks| breaks.full_slice_ended = Some(Instant::now()));
    AT_WORK_UNTIL.set(Instant::now() + Duration::from_millis(5));
}

/// Returns true if a slice has lately used up all its time. Any thread may ask.
pub fn is_main_thread_at_work() -> bool {
    Instant::now() < AT_WORK_UNTIL.get()
}
