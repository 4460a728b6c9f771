//! Many short lists in two allocations.

use super::block::splice_tightly;
use reco_base::mover::Mover;
use reco_base::prefetch::prefetch_address;
use std::ops::Range;

/// A sequence of lists. Those past the last stored one read as empty.
#[derive(Clone, Default)]
pub struct Jagged<T> {
    /// The elements of all the lists, one list after another.
    pub elements: Vec<T>,
    /// Where each list ends in `elements`.
    ends: Vec<u32>,
}

impl<T: Copy> Jagged<T> {
    pub fn of<L: IntoIterator<Item = T>>(lists: impl Iterator<Item = L>) -> Self {
        let (mut elements, mut ends) = (Vec::new(), Vec::with_capacity(lists.size_hint().0));
        for list in lists {
            elements.extend(list);
            ends.push(elements.len() as u32);
        }
        elements.shrink_to_fit();
        ends.shrink_to_fit();
        Self { elements, ends }
    }

    /// The number of stored lists.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline(always)]
    fn range_of(&self, list: usize) -> Range<usize> {
        let end_of = |list: usize| self.ends.get(list).map_or(self.elements.len(), |&end| end as usize);
        list.checked_sub(1).map_or(0, end_of)..end_of(list)
    }

    #[inline(always)]
    pub fn get(&self, list: usize) -> &[T] {
        &self.elements[self.range_of(list)]
    }

    /// Prefetches what tells where a list is.
    #[inline(always)]
    pub fn prefetch_bounds(&self, list: usize) {
        prefetch_address(self.ends.as_ptr().wrapping_add(list).cast());
    }

    /// Replaces a range within one list.
    pub fn splice(&mut self, list: usize, range: Range<usize>, elements: &[T]) {
        let stored = self.len();
        let lacking = vec![self.elements.len() as u32; (list + 1).saturating_sub(stored)];
        splice_tightly(&mut self.ends, stored..stored, &lacking);
        let start = self.range_of(list).start;
        splice_tightly(&mut self.elements, start + range.start..start + range.end, elements);
        let growth = (elements.len() as u32).wrapping_sub(range.len() as u32);
        self.ends[list..].iter_mut().for_each(|end| *end = end.wrapping_add(growth));
    }

    pub fn set(&mut self, list: usize, elements: &[T]) {
        self.splice(list, 0..self.get(list).len(), elements);
    }

    /// Inserts an empty list.
    pub fn open(&mut self, list: usize) {
        if list < self.len() {
            let start = self.range_of(list).start as u32;
            splice_tightly(&mut self.ends, list..list, &[start]);
        }
    }

    /// Removes a list, which must be empty.
    pub fn close(&mut self, list: usize) {
        if list < self.len() {
            splice_tightly(&mut self.ends, list..list + 1, &[]);
        }
    }

    pub fn bytes(&self) -> usize {
        self.elements.capacity() * size_of::<T>() + self.ends.capacity() * size_of::<u32>()
    }

    pub fn defragment(&mut self, mover: &mut impl Mover) {
        mover.vec(&mut self.elements);
        mover.vec(&mut self.ends);
    }
}
