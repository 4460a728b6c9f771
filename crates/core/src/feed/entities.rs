//! All the entities of a network. An entity exists while something refers to it.

use super::entity::{Entity, Links};
use super::limits::{LONGEST_CHAIN, MOST_NUMBERED};
use super::summary::Summary;
use crate::collections::{Arena, Lookup, NumberSet};
use reco_base::error::{Result, fail};
use reco_base::mover::Mover;
use reco_base::prefetch::prefetch;
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};

/// An entity as the arena holds it.
#[derive(Clone)]
struct Listed {
    summary: Summary,
    entity: Box<Entity>,
}

#[derive(Clone, Default)]
pub struct Entities {
    arena: Arena<Listed>,
    lookup: Lookup,
    forgotten: NumberSet,
    /// Those that lost something during the current write.
    maybe_unused: Vec<u32>,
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

    pub fn span(&self) -> u32 {
        self.arena.span()
    }

    pub fn has(&self, number: u32) -> bool {
        self.arena.get(number).is_some()
    }

    pub fn numbers(&self) -> impl Iterator<Item = u32> {
        self.arena.numbers()
    }

    pub fn find(&self, name: &[u8]) -> Option<u32> {
        self.lookup.find_by(name, |number| *self[number].name == *name && !self.forgotten.contains(number))
    }

    pub fn require_room(&self, more: usize) -> Result<()> {
        if self.len() + more > MOST_NUMBERED {
            fail!("the network is full; split it by viewer");
        }
        Ok(())
    }

    pub fn intern(&mut self, name: &[u8]) -> u32 {
        self.find(name).unwrap_or_else(|| {
            let entity = Box::new(Entity { name: SmallVec::from_slice(name), ..Entity::default() });
            self.heap_bytes += entity.bytes();
            let number = self.arena.add(Listed { summary: Summary::settled_at(0), entity });
            self.lookup.insert(name, number);
            number
        })
    }

    pub fn links_mut(&mut self, number: u32) -> &mut Links {
        self.arena[number].entity.links.get_or_insert_with(|| {
            self.heap_bytes += size_of::<Links>();
            Box::default()
        })
    }

    #[inline]
    pub fn summary(&self, number: u32) -> &Summary {
        &self.arena[number].summary
    }

    #[inline]
    pub fn summary_mut(&mut self, number: u32) -> &mut Summary {
        &mut self.arena[number].summary
    }

    /// Those that no longer exist, and are still in memory. Their names are free for new entities.
    #[inline]
    pub fn forgotten(&self) -> &NumberSet {
        &self.forgotten
    }

    pub fn mark_forgotten(&mut self, number: u32) {
        self.forgotten.insert(number);
    }

    /// For one that nothing refers to any longer.
    pub fn clear_forgotten(&mut self, number: u32) {
        self.forgotten.remove(number);
        self.note_loss(number);
    }

    /// For a loop that is about to visit these entities in turn.
    #[inline]
    pub fn prefetch_ahead(&self, coming: &[u32]) {
        if let Some(&far) = coming.get(16) {
            self.prefetch(far);
        }
        if let Some(&near) = coming.get(8) {
            prefetch(std::slice::from_ref(&self[near]));
        }
    }

    #[inline]
    pub fn prefetch(&self, number: u32) {
        self.arena.prefetch(number);
    }

    /// Starts fetching the entities, each level for all at once, and then what `inner` asks for.
    pub fn warm(&self, numbers: impl Iterator<Item = u32> + Clone, inner: impl Fn(&Entity)) {
        for number in numbers.clone() {
            prefetch(std::slice::from_ref(&self[number]));
        }
        for number in numbers {
            inner(&self[number]);
        }
    }

    pub fn set_data(&mut self, number: u32, data: Option<&[u8]>) {
        self.heap_bytes -= self[number].bytes();
        self[number].data = data.map(Box::from);
        self.heap_bytes += self[number].bytes();
    }

    pub fn set_owner(&mut self, number: u32, owner: Option<u32>) {
        if let Some(former) = std::mem::replace(&mut self[number].owner, owner) {
            self.links_mut(former).owned.discard(number);
            self.note_loss(former);
        }
        match owner {
            Some(owner) => self.links_mut(owner).owned.add(number),
            None => self.note_loss(number),
        }
    }

    /// The entity's owner, that one's owner, and so on. One more than the limit shows a longer chain.
    pub fn chain(&self, number: u32) -> impl Iterator<Item = u32> {
        let owner_of = |&entity: &u32| self[entity].owner.filter(|&owner| !self.forgotten.contains(owner));
        std::iter::successors(owner_of(&number), owner_of).take(LONGEST_CHAIN + 1)
    }

    pub fn note_loss(&mut self, number: u32) {
        self.maybe_unused.push(number);
    }

    pub fn release_unused(&mut self, is_needed: impl Fn(u32) -> bool, mut released: impl FnMut(u32)) {
        while let Some(number) = self.maybe_unused.pop() {
            if !self.has(number)
                || self[number].has_links()
                || self.forgotten.contains(number)
                || is_needed(number)
            {
                continue;
            }
            let entity = &mut self.arena[number].entity;
            if entity.links.take().is_some() {
                self.heap_bytes -= size_of::<Links>();
            }
            if entity.log.is_empty() && entity.data.is_none() && entity.owner.is_none() {
                self.heap_bytes -= entity.bytes();
                self.lookup.remove(&entity.name, number);
                self.arena.vacate(number);
                released(number);
            }
        }
        self.maybe_unused.shrink_to(16);
    }

    pub fn has_free_end(&self) -> bool {
        self.arena.has_free_end()
    }

    pub fn shed(&mut self, most: usize) -> bool {
        self.arena.shed(most)
    }

    /// Moves the entity with this number, if there is one.
    pub fn defragment(&mut self, number: u32, mover: &mut impl Mover) {
        self.lookup.defragment(number, mover);
        if let Some(listed) = self.arena.defragment(number, mover) {
            mover.boxed(&mut listed.entity);
            listed.entity.defragment(mover);
        }
    }

    pub fn bytes(&self) -> usize {
        self.arena.bytes() + self.lookup.bytes() + self.heap_bytes
    }
}
