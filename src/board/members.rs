//! A board's members: name to number, and number to name and leaf. Numbers have no gaps.
//!
//! The hash table is many small ones, split one at a time by linear hashing, so that no add
//! rehashes more than a few thousand members.

use super::shard::{Shard, Slot};
use super::slab::Slab;

const SHARD_LEN: usize = 1536;
const LONGEST_INLINE: usize = 18;

/// 24 bytes either way.
#[derive(Clone)]
enum Member {
    Short { len: u8, name: [u8; LONGEST_INLINE], leaf: u32 },
    Long { name: Box<[u8]>, leaf: u32 },
}

impl Member {
    #[inline]
    fn name(&self) -> &[u8] {
        match self {
            Self::Short { len, name, .. } => &name[..usize::from(*len)],
            Self::Long { name, .. } => name,
        }
    }
}

#[derive(Clone)]
pub struct Members {
    records: Slab<Member>,
    shards: Vec<Shard>,
    hasher: ahash::RandomState,
    long_name_bytes: usize,
}

impl Default for Members {
    fn default() -> Self {
        Self {
            records: Slab::default(),
            shards: vec![Shard::default()],
            hasher: ahash::RandomState::new(),
            long_name_bytes: 0,
        }
    }
}

fn heap_bytes(name: &[u8]) -> usize {
    if name.len() > LONGEST_INLINE { name.len().next_multiple_of(8) } else { 0 }
}

impl Members {
    pub fn len(&self) -> usize {
        self.records.len()
    }

    #[inline]
    pub fn name(&self, number: u32) -> &[u8] {
        self.records[number].name()
    }

    #[inline]
    pub fn leaf(&self, number: u32) -> u32 {
        let (Member::Short { leaf, .. } | Member::Long { leaf, .. }) = self.records[number];
        leaf
    }

    #[inline]
    pub fn set_leaf(&mut self, number: u32, to: u32) {
        let (Member::Short { leaf, .. } | Member::Long { leaf, .. }) = &mut self.records[number];
        *leaf = to;
    }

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

    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<u32> {
        let hash = self.hash(name);
        self.shards[self.shard_of(hash)].find(hash, |number| self.name(number) == name)
    }

    fn with_slot(&mut self, number: u32, change: fn(&mut Shard, Slot)) {
        let hash = self.hash(self.name(number));
        let shard = self.shard_of(hash);
        change(&mut self.shards[shard], Slot { hash, number });
    }

    /// The shard that the last one is split from, and merges back into.
    fn twin_of_last(&self) -> usize {
        self.shards.len() - 1 - self.shards.len().next_power_of_two() / 2
    }

    /// Adds a name that is not there yet. Its leaf is still to be set.
    pub fn add(&mut self, name: &[u8]) -> u32 {
        let mut inline = [0; LONGEST_INLINE];
        let member = match inline.get_mut(..name.len()).map(|start| start.copy_from_slice(name)) {
            Some(()) => Member::Short { len: name.len() as u8, name: inline, leaf: 0 },
            None => Member::Long { name: name.into(), leaf: 0 },
        };
        self.long_name_bytes += heap_bytes(name);
        let number = self.records.push(member);
        self.with_slot(number, Shard::insert);
        if self.len() > self.shards.len() * SHARD_LEN {
            self.shards.push(Shard::default());
            let (twin, last) = (self.twin_of_last(), self.shards.len() - 1);
            let both = std::mem::take(&mut self.shards[twin]);
            for shard in [twin, last] {
                self.shards[shard] = both.taken().filter(|slot| self.shard_of(slot.hash) == shard).collect();
            }
        }
        number
    }

    /// The member with the last number takes over this one.
    pub fn swap_remove(&mut self, number: u32) {
        let last = self.len() as u32 - 1;
        self.long_name_bytes -= heap_bytes(self.name(number));
        self.with_slot(number, Shard::remove);
        if number != last {
            self.with_slot(last, Shard::remove);
        }
        if let Some(moved) = self.records.pop().filter(|_| number != last) {
            self.records[number] = moved;
            self.with_slot(number, Shard::insert);
        }
        if self.len() < (self.shards.len() - 1) * SHARD_LEN / 2 {
            let (twin, last) = (self.twin_of_last(), self.shards.pop().unwrap_or_default());
            self.shards[twin] = self.shards[twin].taken().chain(last.taken()).collect();
        }
    }

    pub fn bytes(&self) -> usize {
        self.records.bytes() + self.long_name_bytes + self.shards.iter().map(Shard::bytes).sum::<usize>()
    }

    pub fn allocations(&self) -> usize {
        self.shards.len() + self.long_name_bytes / 32
    }
}
