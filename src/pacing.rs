//! Keeps background work out of the way of threads that have a client waiting.
//!
//! A thread that wakes on a busy core can wait milliseconds for its turn. A lower priority for the work
//! would cure that, but a hardened service may not ask for one, and it starves the work on a busy host.
//! So the work offers its core to others, many times a millisecond.

use std::cell::RefCell;
use std::time::{Duration, Instant};

const SHORT_TURN: Duration = Duration::from_micros(30);
const LONG_TURN: Duration = Duration::from_millis(20);
/// Threads that serve a request, or that take turns as we do, give the core back sooner than this.
const PATIENCE: Duration = Duration::from_micros(800);

/// One thread's turns on its core.
pub struct Pacer {
    turn_ends: Option<Instant>,
    /// How long it has lately taken to get the core back.
    usual_wait: Duration,
}

impl Pacer {
    pub const fn new() -> Self {
        Self { turn_ends: None, usual_wait: Duration::ZERO }
    }

    /// Offers the core, if this turn is over.
    pub fn give_way(&mut self) {
        let before = Instant::now();
        if self.turn_ends.is_some_and(|end| before < end) {
            return;
        }
        std::thread::yield_now();
        let after = Instant::now();
        // One long wait is chance, so it counts for little.
        self.usual_wait = (self.usual_wait * 7 + (after - before).min(4 * PATIENCE)) / 8;
        // Beside a process that takes all it is offered, short turns would leave us next to nothing.
        let turn = if self.usual_wait > PATIENCE { LONG_TURN } else { SHORT_TURN };
        self.turn_ends = Some(after + turn);
    }
}

thread_local! {
    static WORKER: RefCell<Option<Pacer>> = const { RefCell::new(None) };
}

pub fn become_worker() {
    WORKER.set(Some(Pacer::new()));
}

/// Called between pieces of work of a few microseconds. It does nothing on a thread that is no worker.
#[inline]
pub fn give_way() {
    WORKER.with_borrow_mut(|worker| {
        if let Some(pacer) = worker {
            pacer.give_way();
        }
    });
}
