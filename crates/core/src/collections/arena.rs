//! Numbered values that come and go. The lowest free number is used first, so the top empties and
//! its memory returns.

use super::slab::Slab;
use reco_base::mover::Mover;
use reco_base::prefetch::prefetch_one;
use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};

#[derive(Clone)]
pub struct Arena<T> {
    slab: Slab<Option<T>>,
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

    /// Every number in use is below this.
    pub fn span(&self) -> u32 {
        self.slab.len() as u32
    }

    pub fn numbers(&self) -> impl Iterator<Item = u32> {
        (0..self.span()).filter(|&number| self.slab[number].is_some())
    }

    #[inline]
    pub fn get(&self, number: u32) -> Option<&T> {
        self.slab.get(number)?.as_ref()
    }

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

    pub fn add(&mut self, value: T) -> u32 {
        let Some(number) = self.free.pop_first() else { return self.slab.push(Some(value)) };
        self.slab[number] = Some(value);
        number
    }

    pub fn take(&mut self, number: u32) -> T {
        let value = self.vacate(number);
        self.shed(usize::MAX);
        value
    }

    /// As `take`, but leaves the free numbers at the end to `shed`. There can be millions.
    pub fn vacate(&mut self, number: u32) -> T {
        self.free.insert(number);
        self.slab[number].take().expect("the number is in use")
    }

    pub fn has_free_end(&self) -> bool {
        self.free.last().is_some_and(|&last| last + 1 == self.span())
    }

    /// Gives up free numbers at the end, with their memory. Gives false if there were none.
    pub fn shed(&mut self, most: usize) -> bool {
        let mut shed = 0;
        while shed < most && self.has_free_end() {
            self.free.pop_last();
            self.slab.pop();
            shed += 1;
        }
        shed > 0
    }

    /// As for a slab, but `None` also for a free number.
    pub fn defragment(&mut self, number: u32, mover: &mut impl Mover) -> Option<&mut T> {
        self.slab.defragment(number, mover)?.as_mut()
    }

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
