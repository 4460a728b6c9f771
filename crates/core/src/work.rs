//! The one limit on the work of a filtered read, and the price of each kind of work.
//!
//! Work is counted, and never timed, so that a primary and its replicas refuse the same calls. A price is roughly the
//! nanoseconds that the work takes on a current server, and depends only on sizes that all servers agree on.

use reco_base::error::{Result, fail};
use std::cell::Cell;

/// The price of one *step*, which is the unit of `reco.max-filter-steps`.
const STEP: usize = 100;

/// The most entries that one call may read within its sources' depths, from all its lists together.
const MOST_ENTRIES: usize = 250_000;
/// The limits of a preview, on steps and on such entries. Each comes to a few milliseconds.
const PREVIEW_STEPS: usize = 30_000;
const PREVIEW_ENTRIES: usize = 25_000;

/// The account of one call's work.
pub struct Work {
    most_steps: usize,
    most_entries: usize,
    left: Cell<usize>,
    /// Whether [`Self::allows`] has ever said no.
    has_cut_short: Cell<bool>,
}

impl Work {
    #[inline]
    pub fn within(most_steps: usize) -> Self {
        Self {
            most_steps,
            most_entries: MOST_ENTRIES,
            left: Cell::new(most_steps.saturating_mul(STEP)),
            has_cut_short: Cell::new(false),
        }
    }

    /// Lowers the limits of a new account to those of a page that a person only wants to look at.
    pub fn for_a_preview(self) -> Self {
        Self { most_entries: PREVIEW_ENTRIES, ..Self::within(self.most_steps.min(PREVIEW_STEPS)) }
    }

    pub fn unlimited() -> Self {
        Self::within(usize::MAX)
    }

    /// The price of all the work that the call may do.
    pub fn limit(&self) -> usize {
        self.most_steps.saturating_mul(STEP)
    }

    pub fn most_steps(&self) -> usize {
        self.most_steps
    }

    /// The most entries that a blend may read within its sources' depths. They cost no steps.
    #[inline]
    pub fn most_entries(&self) -> usize {
        self.most_entries
    }

    pub fn left(&self) -> usize {
        self.left.get()
    }

    pub fn spent(&self) -> usize {
        self.limit() - self.left.get()
    }

    /// Fails if work of this price would exceed the limit. It spends nothing.
    #[inline]
    pub fn expect(&self, price: usize) -> Result<()> {
        if price > self.left.get() { self.refuse() } else { Ok(()) }
    }

    /// Counts work that is about to be done, and fails if it would exceed the limit.
    #[inline]
    pub fn spend(&self, price: usize) -> Result<()> {
        self.expect(price)?;
        self.left.update(|left| left - price);
        Ok(())
    }

    /// Does what [`Self::spend`] does, for an iterator that can only end early. Whoever reads that iterator must call
    /// [`Self::require_not_cut_short`] afterwards.
    #[inline]
    pub fn allows(&self, price: usize) -> bool {
        match self.left.get().checked_sub(price) {
            Some(left) => self.left.set(left),
            None => self.has_cut_short.set(true),
        }
        !self.has_cut_short.get()
    }

    pub fn require_not_cut_short(&self) -> Result<()> {
        if self.has_cut_short.get() { self.refuse() } else { Ok(()) }
    }

    #[cold]
    fn refuse(&self) -> Result<()> {
        fail!(
            Limit,
            "it would take more work than reco.max-filter-steps allows ({}); use fewer or smaller filters, or a \
             page nearer the top",
            self.most_steps
        )
    }
}

/// The prices that several readers share.
pub mod price {
    /// Running one of the server's commands, apart from the command's own work.
    pub const COMMAND: usize = 350;
    /// Sorting, for each thing that is sorted.
    pub const SORTING: usize = 100;

    /// Following a pointer into a collection of `len` members. A large one does not fit in the processor's caches.
    #[inline]
    pub fn reach(len: usize) -> usize {
        match len {
            0..20_000 => 20,
            20_000..200_000 => 80,
            _ => 130,
        }
    }

    /// Looking for an id in one of the module's own hash tables, which has `len` members.
    #[inline]
    pub fn own_probe(len: usize) -> usize {
        20 + reach(len)
    }

    /// Looking for an id in a set or a sorted set of the server's. It may keep a small one as a plain list.
    #[inline]
    pub fn key_probe(len: usize) -> usize {
        if len <= 128 { 60 + 4 * len } else { 80 + 3 * reach(len) }
    }

    /// Looking for a field in a hash of the server's, which by default keeps up to 512 as a plain list.
    #[inline]
    pub fn hash_probe(len: usize) -> usize {
        if len <= 512 { 60 + 4 * len } else { key_probe(len) }
    }

    /// Copying the ids out of a key that has `len` members.
    #[inline]
    pub fn listing(len: usize) -> usize {
        len.saturating_mul(80 + 2 * reach(len))
    }

    /// Copying this many ids out of a key, and looking each up at the price `each`.
    #[inline]
    pub fn look_ups(ids: usize, each: usize) -> usize {
        listing(ids) + ids * each
    }
}
