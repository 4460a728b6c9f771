//! Finds a number by its name, in a hash table that grows without a pause.
//!
//! The table is made of many small *subtables*, and the low bits of a name's hash choose one. When the
//! subtables are too full on average, one more is added, and it takes about half the names of a single
//! older one. This is linear hashing. No insert therefore rehashes more than a few thousand names.

use super::sieve::Sieve;
use super::subtable::{Bucket, Subtable};
use reco_base::mover::Mover;

/// The average number of names in a subtable above which another subtable is added.
const SUBTABLE_LEN: usize = 1536;

/// A map from names to numbers that stores no names. The caller keeps them, and tells each search how to
/// read the name of a number.
#[derive(Clone)]
pub struct Lookup {
    subtables: Vec<Subtable>,
    hasher: ahash::RandomState,
    len: usize,
}

/// A name's hash, which saves a later search from hashing the name again. It holds in every [`Lookup`] of the process.
#[derive(Clone, Copy)]
pub struct NameHash(u32);

impl NameHash {
    /// Whether the map that this is the [sieve](Lookup::sieve) of may have a name with this hash.
    #[inline]
    pub fn passes(self, sieve: &Sieve) -> bool {
        sieve.may_have(self.0)
    }
}

impl Default for Lookup {
    fn default() -> Self {
        // The hasher mixes this seed with random ones that are drawn once for the process.
        Self { subtables: vec![Subtable::default()], hasher: ahash::RandomState::with_seed(0), len: 0 }
    }
}

impl Lookup {
    /// An empty map that already has the subtables for `len` names, so that inserting them splits none.
    pub fn with_room_for(len: usize) -> Self {
        let count = len.div_ceil(SUBTABLE_LEN).next_power_of_two();
        Self { subtables: vec![Subtable::with_room_for(len / count); count], ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn hash_of(&self, name: &[u8]) -> NameHash {
        NameHash(self.hash(name))
    }

    /// The name's hash. It is never 0, which a subtable takes for a free bucket.
    #[inline]
    fn hash(&self, name: &[u8]) -> u32 {
        (self.hasher.hash_one(name) as u32).max(1)
    }

    /// The index of the subtable for a hash. If the hash's low bits name a subtable that has not been added
    /// yet, the hash belongs to the subtable that will be split to make it.
    #[inline]
    fn subtable_of(&self, hash: u32) -> usize {
        let span = self.subtables.len().next_power_of_two();
        let subtable = hash as usize & (span - 1);
        if subtable < self.subtables.len() { subtable } else { subtable - span / 2 }
    }

    /// The index of the subtable that the last subtable is split from, and is merged back into.
    fn twin_of_last(&self) -> usize {
        self.subtables.len() - 1 - self.subtables.len().next_power_of_two() / 2
    }

    /// The number of this name. `name_of` returns the name of any number in the map.
    #[inline]
    pub fn find<'a>(&self, name: &[u8], name_of: impl Fn(u32) -> &'a [u8]) -> Option<u32> {
        self.find_by(name, |number| name_of(number) == name)
    }

    /// A number that was inserted under a name with the same hash as `name`, and that `has_name`
    /// accepts. The closure must compare the names, and may refuse a number for other reasons too.
    #[inline]
    pub fn find_by(&self, name: &[u8], has_name: impl Fn(u32) -> bool) -> Option<u32> {
        self.find_hashed(NameHash(self.hash(name)), has_name)
    }

    /// Does what [`Self::find_by`] does, for a name that has been hashed.
    #[inline]
    pub fn find_hashed(&self, NameHash(hash): NameHash, has_name: impl Fn(u32) -> bool) -> Option<u32> {
        self.subtables[self.subtable_of(hash)].find(hash, has_name)
    }

    /// Starts fetching into the processor's cache the bucket that a search for the name reads first.
    #[inline]
    pub fn prefetch(&self, name: &[u8]) -> NameHash {
        let hash = self.hash_of(name);
        self.prefetch_hashed(hash);
        hash
    }

    /// Does what [`Self::prefetch`] does, for a name that has been hashed.
    #[inline]
    pub fn prefetch_hashed(&self, NameHash(hash): NameHash) {
        self.subtables[self.subtable_of(hash)].prefetch(hash);
    }

    /// Makes a sieve of the names that the map has now. It tells that a name is missing several times faster than a
    /// search does.
    pub fn sieve(&self) -> Sieve {
        const BITS_PER_NAME: usize = 16;
        let mut sieve = Sieve::of_bits(BITS_PER_NAME * self.len);
        self.subtables.iter().flat_map(Subtable::used_buckets).for_each(|bucket| sieve.add(bucket.hash));
        sieve
    }

    /// Adds the number under this name. It does not check whether the name is already in the map.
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
                    both.used_buckets().filter(|bucket| self.subtable_of(bucket.hash) == subtable).collect();
            }
        }
    }

    /// Removes a name and its number, which must have been inserted together.
    pub fn remove(&mut self, name: &[u8], number: u32) {
        let hash = self.hash(name);
        let subtable = self.subtable_of(hash);
        self.subtables[subtable].remove(Bucket { hash, number });
        self.len -= 1;
        if self.len < (self.subtables.len() - 1) * SUBTABLE_LEN / 2 {
            let twin = self.twin_of_last();
            let last = self.subtables.pop().unwrap_or_default();
            self.subtables[twin] = self.subtables[twin].used_buckets().chain(last.used_buckets()).collect();
        }
    }

    /// Takes one step of defragmentation: offers the mover the subtable whose index is `step`, if there is
    /// one. A caller that takes step 0, and a step for each name, has covered every subtable.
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
