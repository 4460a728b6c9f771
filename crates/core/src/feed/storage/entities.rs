//! All the entities of a network, by number and by name.
//!
//! No command creates or deletes an entity as such. It is added when a write first names it, and is freed
//! once it has no data, no owner, no connection and no part in any activity.

use super::entity::{Details, Entity, Links};
use super::limits::MOST_NUMBERED;
use super::summary::LogSummary;
use crate::collections::{Arena, Lookup};
use reco_base::error::{Result, fail};
use reco_base::mover::Mover;
use reco_base::prefetch::prefetch;
use smallvec::SmallVec;
use std::cell::Cell;
use std::ops::{Index, IndexMut};

/// An entity's slot in the arena. The summary lies in the slot itself, so that a read can judge a log without
/// following the pointer to its entity.
#[derive(Clone)]
struct Slot {
    /// A read may renew the summary's bounds.
    summary: Cell<LogSummary>,
    entity: Box<Entity>,
}

/// The entities that a network has in memory. Indexing by an entity's number gives the entity.
#[derive(Clone, Default)]
pub struct Entities {
    arena: Arena<Slot>,
    lookup: Lookup,
    /// The entities that the current write may have left unused, for `free_unused` to check.
    maybe_unused: Vec<u32>,
    /// The bytes of the entities, their names, their data and their `Links`, without the lists' values.
    heap_bytes: usize,
}

impl Index<u32> for Entities {
    type Output = Entity;

    #[inline]
    fn index(&self, number: u32) -> &Entity {
        &self.arena[number].entity
    }
}

impl IndexMut<u32> for Entities {
    #[inline]
    fn index_mut(&mut self, number: u32) -> &mut Entity {
        &mut self.arena[number].entity
    }
}

impl Entities {
    pub fn len(&self) -> usize {
        self.arena.len()
    }

    /// A number that every entity's number is below.
    pub fn span(&self) -> u32 {
        self.arena.span()
    }

    /// True if an entity has this number.
    pub fn has(&self, number: u32) -> bool {
        self.arena.has(number)
    }

    pub fn numbers(&self) -> impl Iterator<Item = u32> {
        self.arena.numbers()
    }

    /// The number of an entity that has this name and that `is_wanted` accepts. Several entities can have
    /// one name, since a forgotten entity stays in memory while a new one takes its name.
    #[inline]
    pub fn find(&self, name: &[u8], is_wanted: impl Fn(u32) -> bool) -> Option<u32> {
        self.lookup.find_by(name, |number| *self[number].details.name == *name && is_wanted(number))
    }

    /// Fails unless this many more entities can be added.
    pub fn require_room(&self, more: usize) -> Result<()> {
        if self.len() + more > MOST_NUMBERED {
            fail!("the network is full; split it by viewer");
        }
        Ok(())
    }

    /// Adds an entity that has only a name, and returns its number.
    pub fn add(&mut self, name: &[u8]) -> u32 {
        let details = Details { name: SmallVec::from_slice(name), data: None };
        let entity = Box::new(Entity { details, ..Entity::default() });
        self.heap_bytes += entity.bytes();
        let number = self.arena.add(Slot { summary: LogSummary::of_empty_log(0, 0).into(), entity });
        self.lookup.insert(name, number);
        number
    }

    /// The entity's links, which are allocated if it has none yet.
    pub(super) fn links_mut(&mut self, number: u32) -> &mut Links {
        self.arena[number].entity.links.get_or_insert_with(|| {
            self.heap_bytes += size_of::<Links>();
            Box::default()
        })
    }

    /// The summary of the entity's log. Its bounds may be outdated; those of `Store::weighed_summary` never are.
    #[inline]
    pub fn summary(&self, number: u32) -> LogSummary {
        self.arena[number].summary.get()
    }

    #[inline]
    pub(super) fn summary_mut(&mut self, number: u32) -> &mut LogSummary {
        self.arena[number].summary.get_mut()
    }

    pub(super) fn set_summary(&self, number: u32, summary: LogSummary) {
        self.arena[number].summary.set(summary);
    }

    /// Starts fetching the entity's slot, which has its summary and its address, into the processor's cache.
    #[inline]
    pub fn prefetch_slot(&self, number: u32) {
        self.arena.prefetch(number);
    }

    /// Reads the entity's slot, and starts fetching the entity itself into the processor's cache.
    #[inline]
    pub fn prefetch(&self, number: u32) {
        prefetch(std::slice::from_ref(&self[number]));
    }

    /// Prefetches for a loop that will visit the `coming` entities in turn, and calls this at each: the slot
    /// of an entity far ahead, and the entity itself of one that is nearer.
    #[inline]
    pub fn prefetch_ahead(&self, coming: &[u32]) {
        if let Some(&far) = coming.get(16) {
            self.prefetch_slot(far);
        }
        if let Some(&near) = coming.get(8) {
            self.prefetch(near);
        }
    }

    /// Replaces the entity's data, or removes it if `data` is `None`.
    pub fn set_data(&mut self, number: u32, data: Option<&[u8]>) {
        self.heap_bytes -= self[number].bytes();
        self[number].details.data = data.map(Box::from);
        self.heap_bytes += self[number].bytes();
    }

    /// Has the next `free_unused` check whether anything still needs this entity.
    pub fn note_maybe_unused(&mut self, number: u32) {
        self.maybe_unused.push(number);
    }

    /// Frees each entity that was noted as maybe unused and is so, and calls `on_freed` with its number. An
    /// entity for which `must_stay` is true is left as it is.
    pub fn free_unused(&mut self, must_stay: impl Fn(u32) -> bool, mut on_freed: impl FnMut(u32)) {
        while let Some(number) = self.maybe_unused.pop() {
            if !self.has(number) || self[number].has_links() || must_stay(number) {
                continue;
            }
            let entity = &mut self.arena[number].entity;
            if entity.links.take().is_some() {
                self.heap_bytes -= size_of::<Links>();
            }
            if entity.log.is_empty() && entity.details.data.is_none() && entity.owner.is_none() {
                self.heap_bytes -= entity.bytes();
                self.lookup.remove(&entity.details.name, number);
                self.arena.vacate(number);
                on_freed(number);
            }
        }
        self.maybe_unused.shrink_to(16);
    }

    pub(super) fn has_free_end(&self) -> bool {
        self.arena.has_free_end()
    }

    pub(super) fn drop_free_end(&mut self, most: usize) -> bool {
        self.arena.drop_free_end(most)
    }

    /// Offers the mover the allocations of the entity with this number, if there is one, and a piece of the
    /// containers that hold the entities.
    pub(super) fn defragment(&mut self, number: u32, mover: &mut impl Mover) {
        self.lookup.defragment(number, mover);
        if let Some(slot) = self.arena.defragment(number, mover) {
            mover.boxed(&mut slot.entity);
            slot.entity.defragment(mover);
        }
    }

    /// An estimate of the entities' memory, without the values in their lists.
    pub(super) fn bytes(&self) -> usize {
        self.arena.bytes() + self.lookup.bytes() + self.heap_bytes
    }
}
