//! Values that are added and removed in any order, and are known by number.

use super::slab::Slab;
use reco_base::mover::Mover;
use reco_base::prefetch::prefetch_one;
use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};

/// A container that gives each value a number, which stays the same until the value is removed.
///
/// A new value gets the lowest free number. The high numbers therefore fall out of use as an arena shrinks,
/// and their memory can be returned. Indexing with a free number panics.
#[derive(Clone)]
pub struct Arena<T> {
    slab: Slab<Option<T>>,
    /// The numbers whose slots in `slab` are empty.
    free: BTreeSet<u32>,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self { slab: Slab::default(), free: BTreeSet::new() }
    }
}

impl<T> Arena<T> {
    pub fn len(&self) -> usize {
        self.slab.len() - self.free.len()
    }

    /// How many numbers have a slot, in use or free. Every number in use is below the span.
    pub fn span(&self) -> u32 {
        self.slab.len() as u32
    }

    /// The numbers in use, in rising order.
    pub fn numbers(&self) -> impl Iterator<Item = u32> {
        (0..self.span()).filter(|&number| self.slab[number].is_some())
    }

    #[inline]
    pub fn get(&self, number: u32) -> Option<&T> {
        self.slab.get(number)?.as_ref()
    }

    /// Whether the number is in use. That takes no look at its slot if all slots are.
    #[inline]
    pub fn has(&self, number: u32) -> bool {
        if self.free.is_empty() { number < self.span() } else { self.get(number).is_some() }
    }

    /// Starts fetching the number's slot into the processor's cache. Any number is allowed.
    #[inline]
    pub fn prefetch(&self, number: u32) {
        if let Some(place) = self.slab.get(number) {
            prefetch_one(place);
        }
    }

    #[inline]
    pub fn prefetch_all(&self, numbers: impl Iterator<Item = u32>) {
        for number in numbers {
            self.prefetch(number);
        }
    }

    /// Stores the value, and returns its number.
    pub fn add(&mut self, value: T) -> u32 {
        let Some(number) = self.free.pop_first() else { return self.slab.push(Some(value)) };
        self.slab[number] = Some(value);
        number
    }

    /// Removes and returns a value, and gives up some of the free slots that are then at the end of the arena. There can
    /// be millions, so the rest are left to later calls.
    pub fn take(&mut self, number: u32) -> T {
        const SLOTS_DROPPED_AT_ONCE: usize = 1024;
        let value = self.vacate(number);
        self.drop_free_end(SLOTS_DROPPED_AT_ONCE);
        value
    }

    /// Removes and returns a value, and leaves its slot in place. A removal can leave millions of free slots
    /// at the end of the arena, which the caller then gives up a few at a time with `drop_free_end`.
    pub fn vacate(&mut self, number: u32) -> T {
        self.free.insert(number);
        self.slab[number].take().expect("the number is in use")
    }

    /// True if the last slot is free, so that `drop_free_end` has something to do.
    pub fn has_free_end(&self) -> bool {
        self.free.last().is_some_and(|&last| last + 1 == self.span())
    }

    /// Gives up at most `most` free slots at the end of the arena, with their memory. Returns false if the
    /// last slot is in use, or there is none.
    pub fn drop_free_end(&mut self, most: usize) -> bool {
        let mut dropped = 0;
        while dropped < most && self.has_free_end() {
            self.free.pop_last();
            self.slab.pop();
            dropped += 1;
        }
        dropped > 0
    }

    /// Takes one step of defragmentation, as `Slab::defragment` does. Returns the value that has this number,
    /// if any, so that the caller can move the value's own allocations.
    pub fn defragment(&mut self, number: u32, mover: &mut impl Mover) -> Option<&mut T> {
        self.slab.defragment(number, mover)?.as_mut()
    }

    /// An estimate of the arena's memory, without what the values point to.
    pub fn bytes(&self) -> usize {
        self.slab.bytes() + 8 * self.free.len()
    }
}

impl<T> Index<u32> for Arena<T> {
    type Output = T;

    #[inline]
    fn index(&self, number: u32) -> &T {
        self.slab[number].as_ref().expect("the number is in use")
    }
}

impl<T> IndexMut<u32> for Arena<T> {
    #[inline]
    fn index_mut(&mut self, number: u32) -> &mut T {
        self.slab[number].as_mut().expect("the number is in use")
    }
}
