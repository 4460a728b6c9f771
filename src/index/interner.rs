//! The dictionary while it grows: text to number as well.
//!
//! Parsing time is mostly the cache misses of these look-ups. The table is our own, and flat, so that
//! a look-up is one miss and those of a whole row can overlap.

use super::names::{Names, short_word};
use crate::error::{Result, fail};

/// A short id's own bytes, or a long one's hash. Never 0, which marks a free slot.
#[derive(Clone, Copy, PartialEq)]
pub struct Tag(u64);

const HASHED: u64 = 1 << 63;

#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Slot {
    tag: u64,
    number: u32,
}

pub struct Interner {
    pub(super) names: Names,
    /// Linear probing. The length is a power of two, and at most half are taken.
    slots: Vec<Slot>,
    hasher: ahash::RandomState,
}

impl Default for Interner {
    fn default() -> Self {
        Self { names: Names::default(), slots: vec![Slot::default(); 16], hasher: ahash::RandomState::new() }
    }
}

impl Interner {
    #[inline]
    pub fn tag(&self, id: &[u8]) -> Tag {
        Tag(short_word(id).unwrap_or_else(|| self.hasher.hash_one(id) | HASHED))
    }

    #[inline]
    fn home(&self, tag: u64) -> usize {
        self.hasher.hash_one(tag) as usize & (self.slots.len() - 1)
    }

    /// Starts fetching the slot of an id that is about to be looked up.
    #[inline(always)]
    pub fn warm(&self, tag: Tag) {
        let home = self.home(tag.0);
        crate::prefetch(&self.slots[home..=home]);
        crate::prefetch(self.slots.get(home + 2..=home + 2).unwrap_or_default());
    }

    /// The id's number, or the free slot where it belongs.
    #[inline(always)]
    fn probe(&self, Tag(tag): Tag, id: &[u8]) -> Result<u32, usize> {
        let mut at = self.home(tag);
        loop {
            match self.slots[at] {
                slot if slot.tag == tag && (tag < HASHED || self.names.get(slot.number as usize) == id) => {
                    return Ok(slot.number);
                }
                Slot { tag: 0, .. } => return Err(at),
                _ => at = (at + 1) & (self.slots.len() - 1),
            }
        }
    }

    #[inline(always)]
    pub fn find(&self, tag: Tag, id: &[u8]) -> Option<u32> {
        self.probe(tag, id).ok()
    }

    pub(super) fn intern(&mut self, id: &[u8]) -> Result<u32> {
        let tag = self.tag(id);
        let free = match self.probe(tag, id) {
            Ok(number) => return Ok(number),
            Err(free) => free,
        };
        let Ok(number) = u32::try_from(self.names.len()) else {
            fail!("the file has more than {} distinct ids", u32::MAX);
        };
        self.names.push(id);
        self.slots[free] = Slot { tag: tag.0, number };
        if self.names.len() * 2 > self.slots.len() {
            self.grow();
        }
        Ok(number)
    }

    fn grow(&mut self) {
        let doubled = vec![Slot::default(); self.slots.len() * 2];
        for slot in std::mem::replace(&mut self.slots, doubled).into_iter().filter(|slot| slot.tag != 0) {
            let mut at = self.home(slot.tag);
            while self.slots[at].tag != 0 {
                at = (at + 1) & (self.slots.len() - 1);
            }
            self.slots[at] = slot;
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.names.bytes() + size_of_val(&self.slots[..])
    }
}
