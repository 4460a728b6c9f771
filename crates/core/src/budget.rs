//! Limits the memory that background work may take, so that a load never pushes a server over `maxmemory`.
//!
//! Before each step, the work *claims* the most that the step can allocate, and holds the claim until the step ends.
//! The host, which is the program that uses this crate, measures from time to time how much memory is really free. A
//! claim is granted if it fits in the last measurement, beside all the claims that were held then or have been made
//! since. If the claim does not fit, the work waits for a new measurement, and fails if the claim does not fit in the
//! new one either.
//!
//! So an estimate has to cover only one step, and need not be close. The next measurement shows how much memory the
//! work has really kept, and how much the rest of the server has taken meanwhile.

use reco_base::error::{Result, fail};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// A budget that is never measured, and so grants every claim.
pub static UNLIMITED: Budget = Budget::new(|| {});

/// An account of the host's free memory, from which all its background work claims what it is about to allocate. There
/// is no limit until the host has measured one.
pub struct Budget {
    ledger: Mutex<Ledger>,
    /// Wakes the threads that are waiting for a new measurement.
    was_measured: Condvar,
    /// Asks the host to call [`Budget::measure`] soon, on another thread.
    request_measurement: fn(),
}

/// The figures that decide whether a claim is granted. All amounts are in bytes.
struct Ledger {
    /// The free memory at the last measurement, or `usize::MAX` if there is no limit.
    free_when_measured: usize,
    /// The sum of the claims that are still held.
    held: usize,
    /// The sum of the claims that have ended since the last measurement. They still count as taken, because their steps
    /// may have kept all the memory that they claimed.
    ended: usize,
    /// True while a claim is waiting for a new measurement.
    is_measurement_awaited: bool,
}

impl Ledger {
    /// The bytes that can still be claimed without a new measurement.
    fn unclaimed(&self) -> usize {
        self.free_when_measured.saturating_sub(self.held).saturating_sub(self.ended)
    }
}

/// Permission to allocate a number of bytes. The permission ends when the claim is dropped.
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

    /// Claims `bytes` for the next step of some work. It fails if a new measurement shows that so much is not free.
    ///
    /// This may wait for the host to measure, so the thread that measures must never call it.
    pub fn claim(&self, bytes: usize) -> Result<Claim<'_>> {
        let mut ledger = self.ledger();
        // A claim is refused only by a measurement that is up to date. If another thread has ended a claim between the
        // measurement and this thread's waking, that memory may be free, so the loop asks again.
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

    /// The bytes that were free at the last measurement. Work can use this to take smaller steps when memory is short.
    pub fn last_measurement(&self) -> usize {
        self.ledger().free_when_measured
    }

    /// True if a claim is waiting for the host to call [`Self::measure`].
    pub fn is_measurement_awaited(&self) -> bool {
        self.ledger().is_measurement_awaited
    }

    /// Takes a new measurement and wakes the claims that wait for one. Gives the free bytes that no claim holds.
    /// `free_bytes` does the measuring, and gives `None` if there is no limit.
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

/// The most memory that an allocation of `bytes` can take, since the allocator rounds a size up by as much as a
/// quarter.
pub fn rounded_up(bytes: usize) -> usize {
    bytes + bytes / 4
}

/// An upper bound on the bytes by which a vector grows while `more` values are added to it. A vector doubles its
/// capacity whenever it is full.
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
