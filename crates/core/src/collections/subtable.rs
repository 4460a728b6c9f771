//! A small hash table of numbers, by linear probing.
//!
//! A bucket holds its hash beside its number, so a look-up costs one cache miss, and growing never reads
//! a name. With `hashbrown::HashTable`, whose memory cannot be defragmented, a board of a million takes 13%
//! more memory, and a rank 8% longer.

use reco_base::mover::Mover;
use reco_base::prefetch::prefetch_one;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Bucket {
    /// Never 0, which marks a free bucket.
    pub hash: u32,
    pub number: u32,
}

#[derive(Clone, Default)]
pub struct Subtable {
    buckets: Box<[Bucket]>,
    len: usize,
}

impl FromIterator<Bucket> for Subtable {
    fn from_iter<I: IntoIterator<Item = Bucket>>(buckets: I) -> Self {
        let taken: Vec<_> = buckets.into_iter().collect();
        let mut subtable = Self::with_room_for(taken.len());
        for bucket in taken {
            subtable.insert(bucket);
        }
        subtable
    }
}

impl Subtable {
    pub fn with_room_for(len: usize) -> Self {
        let wanted = len * 5 / 4 + 4;
        // Allocators have four sizes between two powers of two, and the rest of one would be wasted.
        let room = wanted.next_multiple_of(wanted.next_power_of_two().div_ceil(8));
        Self { buckets: vec![Bucket::default(); room].into(), len: 0 }
    }

    pub fn taken(&self) -> impl Iterator<Item = Bucket> {
        self.buckets.iter().copied().filter(|bucket| bucket.hash != 0)
    }

    /// By the hash's high bits, since its low ones chose the subtable.
    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.buckets.len() as u64) >> 32) as usize
    }

    #[inline]
    fn after(&self, at: usize) -> usize {
        if at + 1 == self.buckets.len() { 0 } else { at + 1 }
    }

    /// Where the search ends: at the wanted bucket, or at a free one.
    #[inline]
    fn probe(&self, hash: u32, is_it: impl Fn(u32) -> bool) -> usize {
        let mut at = self.home(hash);
        while let Some(bucket) = self.buckets.get(at) {
            if bucket.hash == 0 || (bucket.hash == hash && is_it(bucket.number)) {
                break;
            }
            at = self.after(at);
        }
        at
    }

    #[inline]
    pub fn find(&self, hash: u32, is_it: impl Fn(u32) -> bool) -> Option<u32> {
        let bucket = self.buckets.get(self.probe(hash, is_it))?;
        if bucket.hash == 0 { None } else { Some(bucket.number) }
    }

    #[inline]
    pub fn prefetch(&self, hash: u32) {
        if let Some(bucket) = self.buckets.get(self.home(hash)) {
            prefetch_one(bucket);
        }
    }

    pub fn insert(&mut self, bucket: Bucket) {
        if (self.len + 1) * 20 > self.buckets.len() * 17 {
            *self = self.taken().collect();
        }
        self.buckets[self.probe(bucket.hash, |_| false)] = bucket;
        self.len += 1;
    }

    /// Removes a bucket that is there, and moves back those that probed past it.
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
