//! From a name to its number. The caller keeps the names.
//!
//! The hash table is many small ones, split one at a time by linear hashing, so that no insert
//! rehashes more than a few thousand names.

use super::subtable::{Bucket, Subtable};
use reco_base::mover::Mover;

const SUBTABLE_LEN: usize = 1536;

#[derive(Clone)]
pub struct Lookup {
    subtables: Vec<Subtable>,
    hasher: ahash::RandomState,
    len: usize,
}

impl Default for Lookup {
    fn default() -> Self {
        Self { subtables: vec![Subtable::default()], hasher: ahash::RandomState::new(), len: 0 }
    }
}

impl Lookup {
    /// For this many names that are about to be inserted.
    pub fn with_room_for(len: usize) -> Self {
        let count = len.div_ceil(SUBTABLE_LEN).next_power_of_two();
        Self { subtables: vec![Subtable::with_room_for(len / count); count], ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    fn hash(&self, name: &[u8]) -> u32 {
        (self.hasher.hash_one(name) as u32).max(1)
    }

    #[inline]
    fn subtable_of(&self, hash: u32) -> usize {
        let span = self.subtables.len().next_power_of_two();
        let subtable = hash as usize & (span - 1);
        if subtable < self.subtables.len() { subtable } else { subtable - span / 2 }
    }

    /// The subtable that the last one is split from, and merges back into.
    fn twin_of_last(&self) -> usize {
        self.subtables.len() - 1 - self.subtables.len().next_power_of_two() / 2
    }

    #[inline]
    pub fn find<'a>(&self, name: &[u8], name_of: impl Fn(u32) -> &'a [u8]) -> Option<u32> {
        self.find_by(name, |number| name_of(number) == name)
    }

    /// For a caller that has a quicker way to tell whether a number has this name.
    #[inline]
    pub fn find_by(&self, name: &[u8], has_it: impl Fn(u32) -> bool) -> Option<u32> {
        let hash = self.hash(name);
        self.subtables[self.subtable_of(hash)].find(hash, has_it)
    }

    /// Starts fetching what a search for the name reads first.
    #[inline]
    pub fn prefetch(&self, name: &[u8]) {
        let hash = self.hash(name);
        self.subtables[self.subtable_of(hash)].prefetch(hash);
    }

    /// Adds a name that is not there yet.
    pub fn insert(&mut self, name: &[u8], number: u32) {
        let hash = self.hash(name);
        let subtable = self.subtable_of(hash);
        self.subtables[subtable].insert(Bucket { hash, number });
        self.len += 1;
        if self.len > self.subtables.len() * SUBTABLE_LEN {
            self.subtables.push(Subtable::default());
            let (twin, last) = (self.twin_of_last(), self.subtables.len() - 1);
            let both = std::mem::take(&mut self.subtables[twin]);
            for subtable in [twin, last] {
                self.subtables[subtable] =
                    both.taken().filter(|bucket| self.subtable_of(bucket.hash) == subtable).collect();
            }
        }
    }

    /// Removes a name that is there under that number.
    pub fn remove(&mut self, name: &[u8], number: u32) {
        let hash = self.hash(name);
        let subtable = self.subtable_of(hash);
        self.subtables[subtable].remove(Bucket { hash, number });
        self.len -= 1;
        if self.len < (self.subtables.len() - 1) * SUBTABLE_LEN / 2 {
            let twin = self.twin_of_last();
            let last = self.subtables.pop().unwrap_or_default();
            self.subtables[twin] = self.subtables[twin].taken().chain(last.taken()).collect();
        }
    }

    /// Moves one subtable. There are never more of them than names, but for the first.
    pub fn defragment(&mut self, step: u32, mover: &mut impl Mover) {
        if step == 0 {
            mover.vec(&mut self.subtables);
        }
        if let Some(subtable) = self.subtables.get_mut(step as usize) {
            subtable.defragment(mover);
        }
    }

    pub fn bytes(&self) -> usize {
        self.subtables.iter().map(Subtable::bytes).sum()
    }

    pub fn allocations(&self) -> usize {
        self.subtables.len()
    }
}
