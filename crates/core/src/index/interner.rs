//! The dictionary while it grows: text to number as well.
//!
//! Parsing time is mostly the cache misses of these look-ups. The table is our own, and flat, so that
//! a look-up is one miss and those of a whole row can be prefetched. With `hashbrown::HashTable`, a file
//! of 300,000 distinct ids takes 45% longer to read.

use super::dictionary::Dictionary;
use crate::list::short_word;
use reco_base::error::{Result, fail};
use reco_base::prefetch::prefetch;

/// A short id's own bytes, or a long one's hash. Never 0, which marks a free bucket.
#[derive(Clone, Copy, PartialEq)]
pub struct Tag(u64);

const HASHED: u64 = 1 << 63;

impl Tag {
    /// From what [`short_word`] gives.
    #[inline]
    pub(super) fn of_short(word: u64) -> Self {
        Self(word)
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Tagged {
    tag: u64,
    number: u32,
}

pub struct Interner {
    pub(super) dictionary: Dictionary,
    /// Linear probing. The length is a power of two, and at most half are taken.
    buckets: Vec<Tagged>,
    hasher: ahash::RandomState,
}

impl Default for Interner {
    fn default() -> Self {
        Self {
            dictionary: Dictionary::default(),
            buckets: vec![Tagged::default(); 16],
            hasher: ahash::RandomState::new(),
        }
    }
}

impl Interner {
    #[inline]
    pub fn tag(&self, id: &[u8]) -> Tag {
        Tag(short_word(id).unwrap_or_else(|| self.hasher.hash_one(id) | HASHED))
    }

    #[inline]
    fn home(&self, tag: u64) -> usize {
        self.hasher.hash_one(tag) as usize & (self.buckets.len() - 1)
    }

    /// Starts fetching the bucket of an id that is about to be looked up.
    #[inline(always)]
    pub fn warm(&self, tag: Tag) {
        let home = self.home(tag.0);
        prefetch(&self.buckets[home..=home]);
        prefetch(self.buckets.get(home + 2..=home + 2).unwrap_or_default());
    }

    /// The id's number, or the free bucket where it belongs.
    #[inline(always)]
    fn probe(&self, Tag(tag): Tag, id: &[u8]) -> Result<u32, usize> {
        let is_id_itself = tag < HASHED;
        let mut at = self.home(tag);
        loop {
            let bucket = self.buckets[at];
            if bucket.tag == tag && (is_id_itself || self.dictionary.get(bucket.number as usize) == id) {
                return Ok(bucket.number);
            }
            if bucket.tag == 0 {
                return Err(at);
            }
            at = (at + 1) & (self.buckets.len() - 1);
        }
    }

    #[inline(always)]
    pub fn find(&self, tag: Tag, id: &[u8]) -> Option<u32> {
        self.probe(tag, id).ok()
    }

    pub(super) fn intern(&mut self, tag: Tag, id: &[u8]) -> Result<u32> {
        let free = match self.probe(tag, id) {
            Ok(number) => return Ok(number),
            Err(free) => free,
        };
        let Ok(number) = u32::try_from(self.dictionary.len()) else {
            fail!("the file has more than {} distinct ids", u32::MAX);
        };
        self.dictionary.push(id);
        self.buckets[free] = Tagged { tag: tag.0, number };
        if self.dictionary.len() * 2 > self.buckets.len() {
            self.grow();
        }
        Ok(number)
    }

    fn grow(&mut self) {
        let doubled = vec![Tagged::default(); self.buckets.len() * 2];
        let old = std::mem::replace(&mut self.buckets, doubled);
        for bucket in old.into_iter().filter(|bucket| bucket.tag != 0) {
            let mut at = self.home(bucket.tag);
            while self.buckets[at].tag != 0 {
                at = (at + 1) & (self.buckets.len() - 1);
            }
            self.buckets[at] = bucket;
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.dictionary.bytes() + size_of_val(&self.buckets[..])
    }
}
