//! The type that joins a network's memory to its backlog, and keeps both from the rest of the feed.

use super::backlog::Backlog;
use crate::feed::storage::{Activity, Config, Horizon, NumberedTriple, Share, Store, Totals, Tuning};
use crate::feed::storage::{LONGEST_CHAIN, MOST_NUMBERED};
use reco_base::error::{Result, fail};
use reco_base::mover::Mover;

/// The entities, activities and configuration of a network, as commands see them: without what has been
/// removed. A method says so if it tells of memory instead.
///
/// Methods that take the number of an entity or an activity expect one that this folder has given out since
/// the last write. Such a number always stands for something visible.
#[derive(Clone, Default)]
pub struct Contents {
    pub(super) store: Store,
    pub(super) backlog: Backlog,
}

/// What can be said of a log without opening it.
pub struct LogBounds {
    /// No activity in the log has a higher priority, before the boosts of built-in flags.
    pub peak: i64,
    /// No activity in the log has a higher sequence number.
    pub last_post: u64,
}

impl Contents {
    /// The contents of a network that has no entities and no activities.
    pub fn new(config: Config, last_post: u64, tuning: Tuning) -> Self {
        Self { store: Store::new(config, last_post, tuning), backlog: Backlog::default() }
    }

    /// Makes empty contents those of one part of a split network.
    pub fn into_part(mut self, share: Share, horizon: Horizon) -> Self {
        self.store.entities.share = share;
        self.store.horizon = horizon;
        self
    }

    /// The settings, the verbs and the weights. The verbs can include some that only removed activities have.
    #[inline]
    pub fn config(&self) -> &Config {
        &self.store.config
    }

    /// The sequence number of the last post, or 0 if there has been none.
    #[inline]
    pub fn last_post(&self) -> u64 {
        self.store.last_post
    }

    /// The number of the entity of this name. A forgotten entity is not found.
    pub fn find_entity(&self, name: &[u8]) -> Option<u32> {
        self.store.entities.find(name, |entity| !self.is_forgotten(entity))
    }

    #[inline]
    pub(super) fn is_forgotten(&self, entity: u32) -> bool {
        self.backlog.forgotten().contains(entity)
    }

    #[inline]
    pub fn name(&self, entity: u32) -> &[u8] {
        self.store.entities.name(entity)
    }

    /// The data that `RECO.FEED.ENTITY` gave the entity.
    #[inline]
    pub fn data(&self, entity: u32) -> Option<&[u8]> {
        self.store.entities[entity].details.data.as_deref()
    }

    /// True if the entity belongs to another part of a split network.
    #[inline]
    pub fn is_remote(&self, entity: u32) -> bool {
        self.store.entities.remote(entity).is_some()
    }

    /// Which entities these contents hold.
    #[inline]
    pub fn share(&self) -> Share {
        self.store.entities.share
    }

    /// How far the logs have moved on from their entities' own activities.
    pub fn horizon(&self) -> Horizon {
        self.store.horizon
    }

    /// The entity's owner, then that owner's owner, and so on. The chain ends before a forgotten owner.
    ///
    /// It gives at most one more than `LONGEST_CHAIN`, so that a caller can tell that a chain is too long.
    pub fn owners(&self, entity: u32) -> impl Iterator<Item = u32> {
        let owner_of =
            |&owned: &u32| self.store.entities.owner(owned).filter(|&owner| !self.is_forgotten(owner));
        std::iter::successors(owner_of(&entity), owner_of).take(LONGEST_CHAIN + 1)
    }

    #[inline]
    pub fn activity(&self, number: u32) -> &Activity {
        &self.store.activities[number]
    }

    /// The bounds of the entity's log, which hold under the present weights.
    #[inline]
    pub fn log_bounds(&self, entity: u32) -> LogBounds {
        let summary = self.store.weighed_summary(entity);
        LogBounds { peak: summary.peak, last_post: summary.last_post }
    }

    /// Starts fetching an activity into the processor's cache. Any number is allowed.
    #[inline]
    pub fn prefetch_activity(&self, number: u32) {
        self.store.activities.prefetch(number);
    }

    /// Starts fetching an entity's address into the processor's cache, for a later `prefetch_entity` or read.
    #[inline]
    pub fn prefetch_entity_address(&self, entity: u32) {
        self.store.entities.prefetch_slot(entity);
    }

    /// Starts fetching an entity into the processor's cache.
    #[inline]
    pub fn prefetch_entity(&self, entity: u32) {
        self.store.entities.prefetch(entity);
    }

    /// Does what `prefetch_entity` does, for the name alone.
    #[inline]
    pub fn prefetch_name(&self, entity: u32) {
        self.store.entities.prefetch_name(entity);
    }

    /// Starts fetching what `find_entity` will read first for this name.
    #[inline]
    pub fn prefetch_lookup(&self, name: &[u8]) {
        self.store.entities.prefetch_lookup(name);
    }

    // The remaining methods tell of memory, which includes what has been removed and is still to be freed.

    /// Tells whether a new activity of this triple would meet another in memory at this time. If so, returns
    /// the time of the triple's newest activity in memory, after which every time is free.
    ///
    /// Removed activities count here, so the answer can differ between servers. It may only be used to choose
    /// a time that is then replicated.
    pub fn newest_time_if_taken(&self, triple: NumberedTriple, time: i64) -> Option<i64> {
        self.store.find_activity(triple, time)?;
        self.store.newest_time(triple)
    }

    /// A time that no activity in memory is older than. `None` means that there is no activity.
    pub fn earliest_time(&self) -> Option<i64> {
        self.store.earliest_time()
    }

    /// A number that the number of every entity in memory is below.
    pub fn entity_span(&self) -> u32 {
        self.store.entities.span()
    }

    /// True if an entity has this number, and has not been forgotten. Any number is allowed.
    pub fn has_entity(&self, number: u32) -> bool {
        self.store.entities.has(number) && !self.is_forgotten(number)
    }

    /// Fails unless memory has room for this many more entities.
    pub fn require_room_for_entities(&self, more: usize) -> Result<()> {
        self.store.entities.require_room(more)
    }

    /// Fails unless memory has room for another activity.
    pub fn require_room_for_activity(&self) -> Result<()> {
        if self.store.activities.len() == MOST_NUMBERED {
            fail!("the network is full; lower KEEP, or set MAXAGE");
        }
        Ok(())
    }

    /// True while `reclaim_step` has something to do.
    pub fn is_reclaiming(&self) -> bool {
        self.backlog.hides_something()
            || self.backlog.is_sweeping()
            || self.store.has_free_end()
            || self.store.is_sparse()
    }

    /// True if so little is in memory that working through any backlog takes at most a few milliseconds.
    pub fn is_small(&self) -> bool {
        self.store.is_small()
    }

    pub fn totals(&self) -> Totals {
        self.store.totals()
    }

    /// An estimate of the memory that has been allocated, without the backlog's own notes.
    pub fn bytes(&self) -> usize {
        self.store.bytes()
    }

    /// Takes one step of defragmentation. Returns false once `step` is past the last.
    pub fn defragment(&mut self, step: u32, mover: &mut impl Mover) -> bool {
        self.store.defragment(step, mover)
    }
}
