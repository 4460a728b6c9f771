//! From a name to its number. The caller keeps the names.
//!
//! The hash table is many small ones, split one at a time by linear hashing, so that no insert
//! rehashes more than a few thousand names.

use super::shard::{Shard, Slot};

const SHARD_LEN: usize = 1536;

#[derive(Clone)]
pub struct Lookup {
    shards: Vec<Shard>,
    hasher: ahash::RandomState,
    len: usize,
}

impl Default for Lookup {
    fn default() -> Self {
        Self { shards: vec![Shard::default()], hasher: ahash::RandomState::new(), len: 0 }
    }
}

impl Lookup {
    #[inline]
    fn hash(&self, name: &[u8]) -> u32 {
        (self.hasher.hash_one(name) as u32).max(1)
    }

    #[inline]
    fn shard_of(&self, hash: u32) -> usize {
        let span = self.shards.len().next_power_of_two();
        let shard = hash as usize & (span - 1);
        if shard < self.shards.len() { shard } else { shard - span / 2 }
    }

    /// The shard that the last one is split from, and merges back into.
    fn twin_of_last(&self) -> usize {
        self.shards.len() - 1 - self.shards.len().next_power_of_two() / 2
    }

    #[inline]
    pub fn find<'a>(&self, name: &[u8], name_of: impl Fn(u32) -> &'a [u8]) -> Option<u32> {
        let hash = self.hash(name);
        self.shards[self.shard_of(hash)].find(hash, |number| name_of(number) == name)
    }

    /// Adds a name that is not there yet.
    pub fn insert(&mut self, name: &[u8], number: u32) {
        let hash = self.hash(name);
        let shard = self.shard_of(hash);
        self.shards[shard].insert(Slot { hash, number });
        self.len += 1;
        if self.len > self.shards.len() * SHARD_LEN {
            self.shards.push(Shard::default());
            let (twin, last) = (self.twin_of_last(), self.shards.len() - 1);
            let both = std::mem::take(&mut self.shards[twin]);
            for shard in [twin, last] {
                self.shards[shard] = both.taken().filter(|slot| self.shard_of(slot.hash) == shard).collect();
            }
        }
    }

    /// Removes a name that is there under that number.
    pub fn remove(&mut self, name: &[u8], number: u32) {
        let hash = self.hash(name);
        let shard = self.shard_of(hash);
        self.shards[shard].remove(Slot { hash, number });
        self.len -= 1;
        if self.len < (self.shards.len() - 1) * SHARD_LEN / 2 {
            let (twin, last) = (self.twin_of_last(), self.shards.pop().unwrap_or_default());
            self.shards[twin] = self.shards[twin].taken().chain(last.taken()).collect();
        }
    }

    pub fn bytes(&self) -> usize {
        self.shards.iter().map(Shard::bytes).sum()
    }

    pub fn allocations(&self) -> usize {
        self.shards.len()
    }
}
