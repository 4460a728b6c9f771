//! Where large values are freed. That takes long enough to belong on another thread, but a server over
//! `maxmemory` goes on evicting keys until the memory is back.

use std::cell::Cell;

/// Freeing more than this in place would hold the server up for over ten milliseconds or so.
const MOST_ALLOCATIONS_FREED_IN_PLACE: usize = 100_000;

thread_local! {
    static IS_MAIN_THREAD: Cell<bool> = const { Cell::new(false) };
}

pub(crate) fn note_main_thread() {
    IS_MAIN_THREAD.set(true);
}

pub(crate) fn is_over_maxmemory() -> bool {
    // SAFETY: on the main thread, our code runs only with the lock held.
    IS_MAIN_THREAD.get() && unsafe { api!(RedisModule_GetUsedMemoryRatio)() } >= 1.0
}

/// The effort that the server is told of. It frees a value in place if that is small.
pub(crate) fn reported_effort(allocations: usize) -> usize {
    if allocations <= MOST_ALLOCATIONS_FREED_IN_PLACE && is_over_maxmemory() { 1 } else { allocations }
}

/// Drops something large, from any thread.
pub fn free_large(garbage: Box<dyn Send>) {
    if IS_MAIN_THREAD.get() && !is_over_maxmemory() {
        // If no thread can be had, the closure is dropped here, and the garbage with it.
        let _ = std::thread::Builder::new().name("reco-free".into()).spawn(move || drop(garbage));
    }
}
