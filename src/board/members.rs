//! A board's members: name to number, and number to name and leaf. Numbers have no gaps.
//!
//! The hash table is many small ones, split one at a time by linear hashing, so that no add
//! rehashes more than a few thousand members.

use super::slab::Slab;
use hashbrown::HashTable;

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
    shards: Vec<HashTable<u32>>,
    hasher: ahash::RandomState,
    long_name_bytes: usize,
}

impl Default for Members {
    fn default() -> Self {
        Self {
            records: Slab::default(),
            shards: vec![HashTable::new()],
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

    /// The name's hash, and its shard, which goes by bits that a shard's own table does not use.
    #[inline]
    fn home(&self, name: &[u8]) -> (u64, usize) {
        let (hash, span) = (self.hasher.hash_one(name), self.shards.len().next_power_of_two());
        let shard = (hash >> 24) as usize & (span - 1);
        (hash, if shard < self.shards.len() { shard } else { shard - span / 2 })
    }

    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<u32> {
        let (hash, shard) = self.home(name);
        self.shards[shard].find(hash, |&number| self.name(number) == name).copied()
    }

    fn enter(&mut self, number: u32) {
        let (hash, shard) = self.home(self.name(number));
        self.shards[shard]
            .insert_unique(hash, number, |&number| self.hasher.hash_one(self.records[number].name()));
    }

    fn leave(&mut self, number: u32) {
        let (hash, shard) = self.home(self.name(number));
        self.shards[shard].find_entry(hash, |&found| found == number).map(|entry| entry.remove()).ok();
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
        self.enter(number);
        if self.len() > self.shards.len() * SHARD_LEN {
            let split = self.shards.len() - (self.shards.len() + 1).next_power_of_two() / 2;
            self.shards.push(HashTable::with_capacity(SHARD_LEN));
            let numbers = std::mem::replace(&mut self.shards[split], HashTable::with_capacity(SHARD_LEN));
            numbers.into_iter().for_each(|number| self.enter(number));
        }
        number
    }

    /// The member with the last number takes over this one.
    pub fn swap_remove(&mut self, number: u32) {
        let last = self.len() as u32 - 1;
        self.long_name_bytes -= heap_bytes(self.name(number));
        self.leave(number);
        self.leave(last);
        if let Some(moved) = self.records.pop().filter(|_| number != last) {
            self.records[number] = moved;
            self.enter(number);
        }
        if self.len() < (self.shards.len() - 1) * SHARD_LEN / 2 {
            self.shards.pop().into_iter().flatten().for_each(|number| self.enter(number));
        }
    }

    pub fn bytes(&self) -> usize {
        let shard_bytes = |shard: &HashTable<u32>| size_of_val(shard) + shard.allocation_size();
        self.records.bytes() + self.long_name_bytes + self.shards.iter().map(shard_bytes).sum::<usize>()
    }

    pub fn allocations(&self) -> usize {
        self.shards.len() + self.long_name_bytes / 32
    }
}
