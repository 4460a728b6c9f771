//! All the entities of a network, by number and by name.
//!
//! No command creates or deletes an entity as such. It is added when a write first names it, and is freed
//! once it has no data, no owner, no connection and no part in any activity.

use super::edges::Edge;
use super::entity::{Details, Entity, Links};
use super::limits::MOST_NUMBERED;
use super::remote::{MOST_IN_A_PART, Relation, Remote};
use super::share::Share;
use super::summary::LogSummary;
use crate::collections::{Arena, Lookup};
use reco_base::error::{Result, fail};
use reco_base::mover::Mover;
use reco_base::prefetch::{prefetch, prefetch_one};
use smallvec::SmallVec;
use std::cell::Cell;
use std::ops::{Index, IndexMut};

/// An entity's slot in the arena.
#[derive(Clone)]
enum Slot {
    /// The summary lies in the slot itself, so that a read can judge a log without following the pointer to its entity.
    /// A read may renew the summary's bounds.
    Own {
        summary: Cell<LogSummary>,
        entity: Box<Entity>,
    },
    Remote(Remote),
}

/// The entities that a network has in memory. Indexing by an entity's number gives the entity. A remote entity then
/// reads as one that has nothing, and cannot be changed.
#[derive(Clone, Default)]
pub struct Entities {
    /// Which entities are the network's own. All others are remote.
    pub share: Share,
    arena: Arena<Slot>,
    lookup: Lookup,
    remote_count: usize,
    /// What indexing gives for a remote entity.
    blank: Entity,
    /// The entities that the current write may have left unused, for `free_unused` to check.
    maybe_unused: Vec<u32>,
    /// The bytes of the entities, their names, their data and their `Links`, without the lists' values.
    heap_bytes: usize,
}

impl Index<u32> for Entities {
    type Output = Entity;

    #[inline]
    fn index(&self, number: u32) -> &Entity {
        match &self.arena[number] {
            Slot::Own { entity, .. } => entity,
            Slot::Remote(_) => &self.blank,
        }
    }
}

impl IndexMut<u32> for Entities {
    #[inline]
    fn index_mut(&mut self, number: u32) -> &mut Entity {
        self.arena[number].own_mut().1
    }
}

impl Slot {
    #[inline]
    fn own_mut(&mut self) -> (&mut LogSummary, &mut Entity) {
        let Self::Own { summary, entity } = self else {
            panic!("a remote entity has no log and no lists to change")
        };
        (summary.get_mut(), entity)
    }
}

impl Entities {
    /// How many entities there are, without the remote ones.
    pub fn own_len(&self) -> usize {
        self.arena.len() - self.remote_count
    }

    /// What is known of the entity, if it is remote.
    #[inline]
    pub fn remote(&self, number: u32) -> Option<&Remote> {
        if let Slot::Remote(remote) = &self.arena[number] { Some(remote) } else { None }
    }

    #[inline]
    pub(super) fn remote_mut(&mut self, number: u32) -> Option<&mut Remote> {
        if let Slot::Remote(remote) = &mut self.arena[number] { Some(remote) } else { None }
    }

    #[inline]
    pub fn name(&self, number: u32) -> &[u8] {
        match &self.arena[number] {
            Slot::Own { entity, .. } => &entity.details.name,
            Slot::Remote(remote) => &remote.name,
        }
    }

    /// The entity's owner. For a remote entity, that is known only if the owner is not remote.
    #[inline]
    pub fn owner(&self, number: u32) -> Option<u32> {
        match &self.arena[number] {
            Slot::Own { entity, .. } => entity.owner,
            Slot::Remote(remote) => remote.related(Relation::IsOwnedBy).next(),
        }
    }

    /// The connection by which `follower` follows `followed`, if it does.
    #[inline]
    pub fn edge(&self, follower: u32, followed: u32) -> Option<Edge> {
        match &self.arena[follower] {
            Slot::Own { entity, .. } => entity.links().following.to(followed),
            Slot::Remote(remote) => remote.edge_to(followed),
        }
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
        self.lookup.find_by(name, |number| self.name(number) == name && is_wanted(number))
    }

    /// Fails unless this many more entities can be added.
    pub fn require_room(&self, more: usize) -> Result<()> {
        let most = if self.share.parts == 1 { MOST_NUMBERED } else { MOST_IN_A_PART };
        if self.arena.len() + more > most {
            fail!("the network is full; copy it into more parts with `reco feed split`");
        }
        Ok(())
    }

    /// Adds an entity that has only a name, and returns its number.
    pub fn add(&mut self, name: &[u8]) -> u32 {
        let slot = if self.share.has(name) {
            let details = Details { name: SmallVec::from_slice(name), data: None };
            let entity = Box::new(Entity { details, ..Entity::default() });
            self.heap_bytes += entity.bytes();
            Slot::Own { summary: LogSummary::of_empty_log(0, 0).into(), entity }
        } else {
            let remote = Remote::new(name);
            self.heap_bytes += remote.bytes();
            self.remote_count += 1;
            Slot::Remote(remote)
        };
        let number = self.arena.add(slot);
        self.lookup.insert(name, number);
        number
    }

    /// The entity's links, which are allocated if it has none yet.
    pub(super) fn links_mut(&mut self, number: u32) -> &mut Links {
        self.arena[number].own_mut().1.links.get_or_insert_with(|| {
            self.heap_bytes += size_of::<Links>();
            Box::default()
        })
    }

    /// The summary of the entity's log. Its bounds may be outdated; those of `Store::weighed_summary` never are.
    #[inline]
    pub fn summary(&self, number: u32) -> LogSummary {
        match &self.arena[number] {
            Slot::Own { summary, .. } => summary.get(),
            Slot::Remote(_) => LogSummary::of_empty_log(0, 0),
        }
    }

    #[inline]
    pub(super) fn summary_mut(&mut self, number: u32) -> &mut LogSummary {
        self.arena[number].own_mut().0
    }

    pub(super) fn set_summary(&self, number: u32, renewed: LogSummary) {
        if let Slot::Own { summary, .. } = &self.arena[number] {
            summary.set(renewed);
        }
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

    /// Does what `prefetch` does, for the name alone. A remote entity has its name in its slot.
    #[inline]
    pub fn prefetch_name(&self, number: u32) {
        prefetch_one(&self[number].details.name);
    }

    #[inline]
    pub fn prefetch_lookup(&self, name: &[u8]) {
        self.lookup.prefetch(name);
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

    /// Replaces the entity's data, or removes it if `data` is `None`. A remote entity keeps no data.
    pub fn set_data(&mut self, number: u32, data: Option<&[u8]>) {
        if self.remote(number).is_some() {
            return;
        }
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
            let freed_bytes = match &mut self.arena[number] {
                Slot::Own { entity, .. } => {
                    if entity.links.take().is_some() {
                        self.heap_bytes -= size_of::<Links>();
                    }
                    if !entity.log.is_empty() || entity.details.data.is_some() || entity.owner.is_some() {
                        continue;
                    }
                    self.lookup.remove(&entity.details.name, number);
                    entity.bytes()
                }
                Slot::Remote(remote) => {
                    if remote.mention_count() > 0 {
                        continue;
                    }
                    self.lookup.remove(&remote.name, number);
                    self.remote_count -= 1;
                    remote.bytes()
                }
            };
            self.heap_bytes -= freed_bytes;
            self.arena.vacate(number);
            on_freed(number);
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
        match self.arena.defragment(number, mover) {
            Some(Slot::Own { entity, .. }) => {
                mover.boxed(entity);
                entity.defragment(mover);
            }
            Some(Slot::Remote(remote)) => remote.defragment(mover),
            None => {}
        }
    }

    /// An estimate of the entities' memory, without the values in their lists.
    pub(super) fn bytes(&self) -> usize {
        self.arena.bytes() + self.lookup.bytes() + self.heap_bytes
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_slot_takes_one_cache_line() {
        assert_eq!(size_of::<Option<super::Slot>>(), 64);
    }
}
