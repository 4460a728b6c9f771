//! People, shops, listings: anything with a name. An entity exists while something refers to it.

use super::edges::Edges;
use super::limits::{LONGEST_CHAIN, MOST_NUMBERED};
use crate::collections::{Arena, Lookup, Sorted};
use reco_base::error::{Result, fail};
use reco_base::mover::Mover;
use reco_base::prefetch::prefetch;
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};

#[derive(Clone, Default)]
pub struct Entity {
    pub name: SmallVec<[u8; 16]>,
    /// The activities that it owns, oldest first.
    pub log: Sorted<u32>,
    pub data: Option<Box<[u8]>>,
    pub owner: Option<u32>,
    links: Option<Box<Links>>,
}

/// What most entities, being listings, do without.
#[derive(Clone, Default)]
pub struct Links {
    pub following: Edges,
    pub followers: Edges,
    /// The activities that it is the subject of, in its log or not, by object, verb and time.
    pub authored: Sorted<u32>,
    /// The activities that it is the object of and its log no longer holds.
    pub outlived: Sorted<u32>,
    pub owned: Sorted<u32>,
}

static NO_LINKS: Links = Links {
    following: Edges::EMPTY,
    followers: Edges::EMPTY,
    authored: Sorted::EMPTY,
    outlived: Sorted::EMPTY,
    owned: Sorted::EMPTY,
};

impl Entity {
    #[inline]
    pub fn links(&self) -> &Links {
        self.links.as_deref().unwrap_or(&NO_LINKS)
    }

    fn has_links(&self) -> bool {
        let Links { following, followers, authored, outlived, owned } = self.links();
        following.len() + followers.len() + authored.len() + outlived.len() + owned.len() > 0
    }

    fn defragment(&mut self, mover: &mut impl Mover) {
        mover.small_vec(&mut self.name);
        self.log.defragment(mover);
        if let Some(data) = &mut self.data {
            mover.slice(data);
        }
        if let Some(links) = &mut self.links {
            mover.boxed(links);
            let Links { following, followers, authored, outlived, owned } = &mut **links;
            following.defragment(mover);
            followers.defragment(mover);
            authored.defragment(mover);
            outlived.defragment(mover);
            owned.defragment(mover);
        }
    }

    fn bytes(&self) -> usize {
        let name = if self.name.spilled() { self.name.len() } else { 0 };
        size_of::<Self>() + name + self.data.as_ref().map_or(0, |data| data.len())
    }
}

/// An entity as the arena holds it.
#[derive(Clone)]
struct Listed {
    /// No activity in the log is newer. It is kept here so that aggregation can pass over most
    /// connections without a cache miss.
    newest: i64,
    entity: Box<Entity>,
}

#[derive(Clone, Default)]
pub struct Entities {
    arena: Arena<Listed>,
    lookup: Lookup,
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
        self.lookup.find(name, |number| &self[number].name)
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
            let number = self.arena.add(Listed { newest: -1, entity });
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
    pub fn newest(&self, number: u32) -> i64 {
        self.arena[number].newest
    }

    pub fn note_logged(&mut self, number: u32, time: i64) {
        let newest = &mut self.arena[number].newest;
        *newest = time.max(*newest);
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
        std::iter::successors(self[number].owner, |&owner| self[owner].owner).take(LONGEST_CHAIN + 1)
    }

    pub fn note_loss(&mut self, number: u32) {
        self.maybe_unused.push(number);
    }

    pub fn release_unused(&mut self, mut released: impl FnMut(u32)) {
        while let Some(number) = self.maybe_unused.pop() {
            if !self.has(number) || self[number].has_links() {
                continue;
            }
            let entity = &mut self.arena[number].entity;
            if entity.links.take().is_some() {
                self.heap_bytes -= size_of::<Links>();
            }
            if entity.log.is_empty() && entity.data.is_none() && entity.owner.is_none() {
                self.heap_bytes -= entity.bytes();
                self.lookup.remove(&entity.name, number);
                self.arena.take(number);
                released(number);
            }
        }
        self.maybe_unused.shrink_to(16);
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
