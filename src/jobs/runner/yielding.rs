//! Keeps background work from delaying the threads that have a client waiting, such as the server's main thread.
//!
//! A thread that wakes up on a busy core can wait milliseconds before it runs. A lower priority for the background work
//! would cure that. But a hardened service is not allowed to ask for one, and on a busy machine the work would starve.
//! So the work *yields* instead: it offers its core to other threads, many times a millisecond.

use std::cell::RefCell;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// How long a thread works before it offers its core again.
const TURN: Duration = Duration::from_micros(30);
/// The longest usual wait to get the core back at which yielding goes on. A thread that serves a request, or that
/// yields often itself, gives the core back sooner than this.
const PATIENCE: Duration = Duration::from_millis(1);
/// How long yielding stops once the usual wait is longer than [`PATIENCE`]. Such a wait means that another process
/// keeps the core for as long as it can, and yielding to it would leave the work next to no time.
const RESPITE: Duration = Duration::from_millis(100);

/// A moment that any thread can read and set without a lock. At first it is in the past.
pub struct SharedInstant {
    micros_from_start: AtomicU64,
}

/// The moment from which every [`SharedInstant`] is counted.
static START: LazyLock<Instant> = LazyLock::new(Instant::now);

impl SharedInstant {
    pub const fn new() -> Self {
        Self { micros_from_start: AtomicU64::new(0) }
    }

    pub fn get(&self) -> Instant {
        *START + Duration::from_micros(self.micros_from_start.load(Relaxed))
    }

    pub fn set(&self, time: Instant) {
        self.micros_from_start.store(time.duration_since(*START).as_micros() as u64, Relaxed);
    }
}

/// When threads start to yield again.
///
/// All threads stop and start together. If one stopped yielding by itself, the others would take it for a greedy
/// process and stop too. It would then take them for one when it tried again, and so on without end.
static RESPITE_ENDS: SharedInstant = SharedInstant::new();

/// The state by which one thread decides when to offer its core to others.
pub struct Pacer {
    /// When the thread next offers its core. `None` if it has never done so.
    turn_ends: Option<Instant>,
    /// A moving average of how long the thread has waited to get its core back.
    usual_wait: Duration,
}

impl Pacer {
    pub const fn new() -> Self {
        Self { turn_ends: None, usual_wait: Duration::ZERO }
    }

    /// Offers the core to other threads, unless this thread has done so very recently or yielding has been stopped for
    /// a while.
    pub fn give_way(&mut self) {
        let before = Instant::now();
        if self.turn_ends.is_some_and(|end| before < end) {
            return;
        }
        if before < RESPITE_ENDS.get() {
            self.usual_wait = Duration::ZERO;
            self.turn_ends = Some(RESPITE_ENDS.get());
            return;
        }
        std::thread::yield_now();
        let after = Instant::now();
        // One long wait can be chance. So each wait is capped, and makes up only a quarter of the average.
        self.usual_wait = (self.usual_wait * 3 + (after - before).min(3 * PATIENCE)) / 4;
        if self.usual_wait > PATIENCE {
            RESPITE_ENDS.set(after + RESPITE);
        }
        self.turn_ends = Some(after + TURN);
    }
}

thread_local! {
    /// This thread's pacer, if it is a worker.
    static WORKER: RefCell<Option<Pacer>> = const { RefCell::new(None) };
}

/// Marks the calling thread as a worker, so that [`give_way_if_worker`] takes effect on it.
pub fn become_worker() {
    WORKER.set(Some(Pacer::new()));
}

/// Offers the core to other threads if that is due. Long computations call it every few microseconds. It does nothing
/// on a thread that is not a worker.
#[inline]
pub fn give_way_if_worker() {
    WORKER.with_borrow_mut(|worker| {
        if let Some(pacer) = worker {
            pacer.give_way();
        }
    });
}
