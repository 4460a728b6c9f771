//! The memory that background work may take, so that a load never pushes a server over its limit.
//!
//! Before each step, the work *claims* the most that the step can allocate, and holds the claim until the step
//! ends. The host measures from time to time how much memory is really free. A claim is granted if it fits in
//! the last measurement beside all the claims that were held or made since. If it does not fit, the work waits
//! for a new measurement, and fails if the claim does not fit in that either.
//!
//! So an estimate has to cover only one step, and need not be close: what the work really keeps, and what the
//! rest of the server takes meanwhile, is in the next measurement.

use reco_base::error::{Result, fail};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// For work that may take any amount of memory.
pub static UNLIMITED: Budget = Budget::new(|| {});

/// The free memory, as all the work of one host shares it. There is no limit until the host measures one.
pub struct Budget {
    ledger: Mutex<Ledger>,
    was_measured: Condvar,
    /// Has the host call [`Budget::measure`] soon, on another thread.
    request_measurement: fn(),
}

/// All amounts are bytes.
struct Ledger {
    free_when_measured: usize,
    /// The claims that are held now.
    held: usize,
    /// The claims that have ended since the measurement. Their steps may have kept all of that memory.
    ended: usize,
    is_measurement_awaited: bool,
}

impl Ledger {
    fn unclaimed(&self) -> usize {
        self.free_when_measured.saturating_sub(self.held).saturating_sub(self.ended)
    }
}

/// Permission to allocate, which lasts until this is dropped.
#[must_use = "a claim must be held while its memory is taken"]
pub struct Claim<'a> {
    budget: &'a Budget,
    bytes: usize,
}

impl Budget {
    pub const fn new(request_measurement: fn()) -> Self {
        let ledger =
            Ledger { free_when_measured: usize::MAX, held: 0, ended: 0, is_measurement_awaited: false };
        Self { ledger: Mutex::new(ledger), was_measured: Condvar::new(), request_measurement }
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// May wait for the host, so the thread that measures must not call it.
    pub fn claim(&self, bytes: usize) -> Result<Claim<'_>> {
        let mut ledger = self.ledger();
        // Another thread can end a claim between a measurement and this thread's turn.
        let mut is_fresh = false;
        while bytes > ledger.unclaimed() {
            if is_fresh && ledger.ended == 0 {
                let free = ledger.unclaimed();
                fail!(Oom, "reading it needs {bytes} more bytes, and {free} are free under maxmemory");
            }
            ledger.is_measurement_awaited = true;
            (self.request_measurement)();
            let waited = self.was_measured.wait_while(ledger, |ledger| ledger.is_measurement_awaited);
            ledger = waited.unwrap_or_else(PoisonError::into_inner);
            is_fresh = true;
        }
        ledger.held += bytes;
        Ok(Claim { budget: self, bytes })
    }

    /// What was free at the last measurement, for work that can take smaller steps when memory is short.
    pub fn last_measurement(&self) -> usize {
        self.ledger().free_when_measured
    }

    pub fn is_measurement_awaited(&self) -> bool {
        self.ledger().is_measurement_awaited
    }

    /// Takes a new measurement, and gives what no claim holds of it. `free_bytes` gives `None` for no limit.
    pub fn measure(&self, free_bytes: impl FnOnce() -> Option<usize>) -> usize {
        let mut ledger = self.ledger();
        ledger.free_when_measured = free_bytes().unwrap_or(usize::MAX);
        ledger.ended = 0;
        if std::mem::take(&mut ledger.is_measurement_awaited) {
            self.was_measured.notify_all();
        }
        ledger.unclaimed()
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        let mut ledger = self.budget.ledger();
        ledger.held -= self.bytes;
        ledger.ended = ledger.ended.saturating_add(self.bytes);
    }
}

/// The most that an allocation of this size takes, since the allocator rounds up by as much as a quarter.
pub fn rounded_up(bytes: usize) -> usize {
    bytes + bytes / 4
}

/// The most that a vector allocates while it takes this many more values. It doubles when it is full.
pub fn growth_of<T>(vector: &Vec<T>, more: usize) -> usize {
    let len = vector.len() + more;
    if len <= vector.capacity() { 0 } else { (rounded_up(2 * len) - vector.capacity()) * size_of::<T>() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    #[test]
    fn a_claim_that_does_not_fit_is_judged_by_a_new_measurement() {
        static FREE: AtomicUsize = AtomicUsize::new(100);
        static BUDGET: Budget = Budget::new(|| _ = std::thread::spawn(measure));
        fn measure() -> usize {
            BUDGET.measure(|| Some(FREE.load(SeqCst)))
        }

        assert_eq!(measure(), 100);
        let held = BUDGET.claim(60).unwrap();
        assert!(BUDGET.claim(41).is_err());
        drop(held);
        // The step has kept only 10 bytes of its 60.
        FREE.store(90, SeqCst);
        drop(BUDGET.claim(90).unwrap());
        FREE.store(5, SeqCst);
        let refusal = BUDGET.claim(6).err().unwrap().to_string();
        assert_eq!(refusal, "OOM reading it needs 6 more bytes, and 5 are free under maxmemory");
    }
}
