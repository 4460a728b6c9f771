//! One of the small hash tables that a `Lookup` is made of.
//!
//! A bucket holds its hash beside its number, so a look-up costs one cache miss, and growing never reads
//! a name. With `hashbrown::HashTable`, whose memory cannot be defragmented, a board of a million takes 13%
//! more memory, and a rank 8% longer.

use reco_base::mover::Mover;
use reco_base::prefetch::prefetch_one;

/// One slot of a subtable: a number, and the hash of its name.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Bucket {
    /// The hash of the name, or 0 if the bucket is free. No name has the hash 0.
    pub hash: u32,
    pub number: u32,
}

/// A hash table of numbers, with linear probing: a number lies in the bucket that its hash points to, which
/// is its *home*, or in the first free bucket after that.
#[derive(Clone, Default)]
pub struct Subtable {
    buckets: Box<[Bucket]>,
    /// How many buckets are in use.
    len: usize,
}

impl FromIterator<Bucket> for Subtable {
    fn from_iter<I: IntoIterator<Item = Bucket>>(buckets: I) -> Self {
        let used: Vec<_> = buckets.into_iter().collect();
        let mut subtable = Self::with_room_for(used.len());
        for bucket in used {
            subtable.insert(bucket);
        }
        subtable
    }
}

impl Subtable {
    /// An empty table that takes `len` numbers without growing.
    pub fn with_room_for(len: usize) -> Self {
        let wanted = len * 5 / 4 + 4;
        // Allocators offer four sizes between two powers of two. Rounding up to the next of those sizes
        // puts to use the memory that the allocator would hand out anyway.
        let room = wanted.next_multiple_of(wanted.next_power_of_two().div_ceil(8));
        Self { buckets: vec![Bucket::default(); room].into(), len: 0 }
    }

    pub fn used_buckets(&self) -> impl Iterator<Item = Bucket> {
        self.buckets.iter().copied().filter(|bucket| bucket.hash != 0)
    }

    /// The index of the bucket where a search for the hash starts. It is taken from the hash's high bits,
    /// since the low bits chose the subtable.
    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.buckets.len() as u64) >> 32) as usize
    }

    /// The index of the next bucket, which after the last is the first.
    #[inline]
    fn after(&self, at: usize) -> usize {
        if at + 1 == self.buckets.len() { 0 } else { at + 1 }
    }

    /// Searches from the hash's home, and returns the index of the first bucket that is free, or that has
    /// this hash and a number that `is_wanted` accepts.
    #[inline]
    fn probe(&self, hash: u32, is_wanted: impl Fn(u32) -> bool) -> usize {
        let mut at = self.home(hash);
        while let Some(bucket) = self.buckets.get(at) {
            if bucket.hash == 0 || (bucket.hash == hash && is_wanted(bucket.number)) {
                break;
            }
            at = self.after(at);
        }
        at
    }

    #[inline]
    pub fn find(&self, hash: u32, is_wanted: impl Fn(u32) -> bool) -> Option<u32> {
        let bucket = self.buckets.get(self.probe(hash, is_wanted))?;
        if bucket.hash == 0 { None } else { Some(bucket.number) }
    }

    #[inline]
    pub fn prefetch(&self, hash: u32) {
        if let Some(bucket) = self.buckets.get(self.home(hash)) {
            prefetch_one(bucket);
        }
    }

    /// Adds the bucket. A table that would be more than 85% full is first rebuilt with more room.
    pub fn insert(&mut self, bucket: Bucket) {
        if (self.len + 1) * 20 > self.buckets.len() * 17 {
            *self = self.used_buckets().collect();
        }
        self.buckets[self.probe(bucket.hash, |_| false)] = bucket;
        self.len += 1;
    }

    /// Removes a bucket, which must be in the table. A search stops at a free bucket, so each later bucket
    /// whose search would have to cross the hole is moved back into it.
    pub fn remove(&mut self, bucket: Bucket) {
        let mut hole = self.probe(bucket.hash, |number| number == bucket.number);
        let mut at = self.after(hole);
        while self.buckets[at].hash != 0 {
            let distance = |from: usize| (at + self.buckets.len() - from) % self.buckets.len();
            if distance(self.home(self.buckets[at].hash)) >= distance(hole) {
                self.buckets[hole] = self.buckets[at];
                hole = at;
            }
            at = self.after(at);
        }
        self.buckets[hole] = Bucket::default();
        self.len -= 1;
    }

    pub fn defragment(&mut self, mover: &mut impl Mover) {
        mover.slice(&mut self.buckets);
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.buckets)
    }
}
