//! Decides on which thread a large value is freed.
//!
//! Freeing a large value takes long, so it is usually left to another thread. But a server over `maxmemory` goes on
//! evicting keys until the memory is back, and would evict too many while that thread works. So over `maxmemory`, a
//! value is freed *in place*: at once, on the main thread.

use std::cell::Cell;

/// The most allocations of a value that the server is asked to free in place. More would hold it up for over ten
/// milliseconds or so.
const MOST_ALLOCATIONS_FREED_IN_PLACE: usize = 100_000;

thread_local! {
    static IS_MAIN_THREAD: Cell<bool> = const { Cell::new(false) };
}

/// Marks the calling thread as the server's main thread. It is called once, when the module starts.
pub(crate) fn note_main_thread() {
    IS_MAIN_THREAD.set(true);
}

/// Returns true if the server has reached `maxmemory`. On any thread but the main one it returns false, since asking
/// needs the server's lock.
pub(crate) fn is_over_maxmemory() -> bool {
    // SAFETY: the function needs the server's lock, which is held whenever the module runs on the main thread.
    IS_MAIN_THREAD.get() && unsafe { api!(RedisModule_GetUsedMemoryRatio)() } >= 1.0
}

/// Returns the effort to report to the server for freeing a value with this many allocations. The server frees a value
/// in place if the effort is small. So over `maxmemory` the effort is 1, unless the value is very large.
pub(crate) fn reported_effort(allocations: usize) -> usize {
    if allocations <= MOST_ALLOCATIONS_FREED_IN_PLACE && is_over_maxmemory() { 1 } else { allocations }
}

/// Drops a large value without holding the server up. On the main thread it starts another thread to do that, unless
/// the server is over `maxmemory`. In every other case it drops the value at once.
pub fn free_large(garbage: Box<dyn Send>) {
    if IS_MAIN_THREAD.get() && !is_over_maxmemory() {
        // If no thread can be started, the closure is dropped here, which frees the value too.
        let _ = std::thread::Builder::new().name("reco-free".into()).spawn(move || drop(garbage));
    }
}
