//! Keeps background work out of the way of threads that have a client waiting.
//!
//! A thread that wakes on a busy core can wait milliseconds for its turn. A lower priority for the work
//! would cure that, but a hardened service may not ask for one, and it starves the work on a busy host.
//! So the work offers its core to others, many times a millisecond.

use std::cell::RefCell;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

const TURN: Duration = Duration::from_micros(30);
/// Threads that serve a request, or that take turns as we do, give the core back sooner than this.
const PATIENCE: Duration = Duration::from_millis(1);
/// Beside a process that takes all it is offered, short turns would leave us next to nothing. So for
/// this long none is offered, and then we try again.
const RESPITE: Duration = Duration::from_millis(100);

static START: LazyLock<Instant> = LazyLock::new(Instant::now);
/// In microseconds from `START`. All threads share it: one that stopped yielding by itself would look
/// like such a process to the others, and they to it, without end.
static RESPITE_ENDS: AtomicU64 = AtomicU64::new(0);

fn respite_ends() -> Instant {
    *START + Duration::from_micros(RESPITE_ENDS.load(Relaxed))
}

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
        if before < respite_ends() {
            self.usual_wait = Duration::ZERO;
            self.turn_ends = Some(respite_ends());
            return;
        }
        std::thread::yield_now();
        let after = Instant::now();
        // One long wait is chance, so it is not enough by itself.
        self.usual_wait = (self.usual_wait * 3 + (after - before).min(3 * PATIENCE)) / 4;
        if self.usual_wait > PATIENCE {
            RESPITE_ENDS.store((after + RESPITE).duration_since(*START).as_micros() as u64, Relaxed);
        }
        self.turn_ends = Some(after + TURN);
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
pub fn give_way_if_worker() {
    WORKER.with_borrow_mut(|worker| {
        if let Some(pacer) = worker {
            pacer.give_way();
        }
    });
}
