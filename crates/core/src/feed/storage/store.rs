//! Everything that a network has in memory but its cache and its backlog, and the upkeep of that memory.

use super::activity::Activity;
use super::config::Config;
use super::entities::Entities;
use super::oldest::OldestFinder;
use super::tuning::Tuning;
use crate::collections::Arena;
use reco_base::mover::Mover;
use reco_base::prefetch::prefetch;
use serde::{Deserialize, Serialize};

/// The most free slots that one call of `drop_free_end` takes off the end of an arena.
const SLOTS_DROPPED_AT_ONCE: usize = 64;

/// The entities and activities of a network as they lie in memory, including those that have been removed
/// and are still to be freed.
#[derive(Clone, Default)]
pub struct Store {
    pub config: Config,
    pub entities: Entities,
    pub activities: Arena<Activity>,
    /// The sequence number of the last post, or 0 if there has been none.
    pub last_post: u64,
    pub horizon: Horizon,
    pub tuning: Tuning,
    pub(super) oldest: OldestFinder,
    pub(super) counters: Counters,
}

/// How far the logs have moved on from their entities' own activities. A part of a split network knows by this whether
/// other parts can hold an activity of its own entities that it no longer has. Times are in Unix milliseconds.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Horizon {
    /// No activity with a later time than this has been dropped from its subject's log by `KEEP` or `MAXAGE`.
    pub dropped_until: Option<i64>,
    /// The latest time that any activity has had.
    pub newest: Option<i64>,
}

impl Horizon {
    /// Notes that activities up to this time may have been dropped from their subjects' logs.
    pub fn note_dropped(&mut self, time: Option<i64>) {
        self.dropped_until = self.dropped_until.max(time);
    }
}

/// Running totals of what is spread over many entities and activities, so that no report has to visit them.
#[derive(Clone, Default)]
pub(super) struct Counters {
    pub(super) connections: usize,
    /// The bytes of the values in all the logs, `authored` lists and lists of connections.
    pub(super) listed_bytes: usize,
    /// The bytes of all the activities' `Extras`.
    pub(super) extras_bytes: usize,
}

/// How many things of each kind a network has in memory, including those that are still to be freed.
/// Remote entities do not count, and neither do the connections by which they follow.
pub struct Totals {
    pub entities: usize,
    pub connections: usize,
    pub activities: usize,
    pub verbs: usize,
}

impl Store {
    /// A store with no entities and no activities.
    pub fn new(config: Config, last_post: u64, tuning: Tuning) -> Self {
        Self { config, last_post, tuning, ..Self::default() }
    }

    /// The most values in one run of a sorted list.
    #[inline]
    pub(super) fn longest_run(&self) -> usize {
        self.tuning.longest_run.into()
    }

    /// A time that no activity is older than. It may be earlier than the oldest activity, but `None` means
    /// that there is no activity.
    pub fn earliest_time(&self) -> Option<i64> {
        self.oldest.earliest_time()
    }

    /// Takes one short step in the search for the oldest activity, and returns that activity's number if
    /// the step found it. Each step also brings `earliest_time` closer to the truth.
    pub fn look_for_oldest(&mut self) -> Option<u32> {
        self.oldest.look_into_one_block(&self.activities, self.tuning.block_bits)
    }

    /// Some activities from before `time`, out of the block of numbers that may have the oldest. If there are none,
    /// `look_for_oldest` moves on to another block.
    pub fn some_from_before(&self, time: i64) -> impl Iterator<Item = u32> {
        let is_before =
            move |&number: &u32| self.activities.get(number).is_some_and(|activity| activity.time < time);
        self.oldest.first_block(self.tuning.block_bits).filter(is_before)
    }

    /// Starts fetching into the processor's cache what it takes to free these activities. Each loop follows one more
    /// pointer, which the loop before it has started to fetch.
    pub fn prefetch_for_freeing(&self, numbers: &[u32]) {
        let ends = || {
            numbers.iter().map(|&number| &self.activities[number]).flat_map(|one| [one.subject, one.object])
        };
        ends().for_each(|entity| self.entities.prefetch_slot(entity));
        ends().for_each(|entity| self.entities.prefetch(entity));
        for entity in ends().map(|entity| &self.entities[entity]) {
            entity.log.prefetch_start();
            prefetch(std::slice::from_ref(entity.links()));
        }
        ends().for_each(|entity| self.entities[entity].links().authored.prefetch_start());
    }

    /// True if more than about a third of the activities' slots are free.
    pub fn is_sparse(&self) -> bool {
        let tolerated = self.activities.len() * 3 / 2 + usize::from(self.tuning.tolerated_free_numbers);
        self.activities.span() as usize > tolerated
    }

    /// True if `drop_free_end` has something to do.
    pub fn has_free_end(&self) -> bool {
        self.activities.has_free_end()
            || self.entities.has_free_end()
            || self.oldest.has_block_beyond(self.activities.span(), self.tuning.block_bits)
    }

    /// Gives back a little of the memory beyond the highest activity or entity. Returns false if there was
    /// none.
    pub fn drop_free_end(&mut self) -> bool {
        self.activities.drop_free_end(SLOTS_DROPPED_AT_ONCE)
            || self.entities.drop_free_end(SLOTS_DROPPED_AT_ONCE)
            || self.oldest.drop_block_beyond(self.activities.span(), self.tuning.block_bits)
    }

    /// True if freeing all that it holds would take no more than a few milliseconds.
    pub fn is_small(&self) -> bool {
        self.counters.listed_bytes < 128 << 10 && self.entities.span().max(self.activities.span()) < 8192
    }

    pub fn totals(&self) -> Totals {
        Totals {
            entities: self.entities.own_len(),
            connections: self.counters.connections,
            activities: self.activities.len(),
            verbs: self.config.verbs.len(),
        }
    }

    /// An estimate of the memory that the store has allocated.
    pub fn bytes(&self) -> usize {
        // A list grows by an eighth at a time, and the allocator rounds up by about as much again.
        let lists = self.counters.listed_bytes * 5 / 4;
        let activities = self.activities.bytes() + self.counters.extras_bytes + self.oldest.bytes();
        lists + activities + self.entities.bytes() + self.config.verbs.bytes()
    }

    /// Offers the mover the allocations of the entity and the activity whose number is `step`. Returns false
    /// once `step` is past the last of both.
    pub fn defragment(&mut self, step: u32, mover: &mut impl Mover) -> bool {
        self.entities.defragment(step, mover);
        self.oldest.defragment(step, mover);
        if let Some(activity) = self.activities.defragment(step, mover) {
            activity.extras.defragment(mover);
        }
        step < self.entities.span().max(self.activities.span())
    }

    /// Checks that a store whose entities have all been freed has kept no count and no slot.
    #[cfg(test)]
    pub fn assert_is_empty(&self) {
        let Counters { connections, listed_bytes, extras_bytes } = self.counters;
        assert_eq!([connections, listed_bytes, extras_bytes, self.oldest.bytes()], [0; 4]);
        assert_eq!([self.entities.span(), self.activities.span()], [0; 2]);
    }
}
