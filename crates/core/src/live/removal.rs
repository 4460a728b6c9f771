//! The numbers of removed items, which other rows may still hold.
//!
//! No list says which rows hold an item, so a removal only marks its number. Readers pass over marked pairs,
//! and a sweep goes round all the rows, a few in each write, to drop them. A number is used again once the
//! sweep has gone all the way round since it was marked.

use super::pair::ItemNumber;
use crate::collections::Slab;
use reco_base::mover::Mover;
use std::collections::BTreeSet;

/// A place on the sweep's way.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    lap: u64,
    row: ItemNumber,
}

#[derive(Clone, Default)]
pub struct Removals {
    /// A bit for each number, set from its removal until it is used again.
    marks: Slab<u64>,
    /// Each marked number, after the place from which no row holds it.
    waiting: BTreeSet<(Place, ItemNumber)>,
    sweep: Place,
    /// From here no row holds any of them.
    all_swept: Place,
}

impl Removals {
    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    #[inline]
    pub fn has(&self, item: ItemNumber) -> bool {
        self.marks.get(item / 64).is_some_and(|marks| marks >> (item % 64) & 1 == 1)
    }

    /// False if no row holds a removed item.
    #[inline]
    pub fn may_linger(&self) -> bool {
        self.sweep < self.all_swept
    }

    pub fn mark(&mut self, item: ItemNumber) {
        while self.marks.len() <= item as usize / 64 {
            self.marks.push(0);
        }
        self.marks[item / 64] |= 1 << (item % 64);
        self.all_swept = Place { lap: self.sweep.lap + 1, ..self.sweep };
        self.waiting.insert((self.all_swept, item));
    }

    pub fn next_to_sweep(&self) -> ItemNumber {
        self.sweep.row
    }

    /// Notes that it has been swept. `rows` is how many there are.
    pub fn pass_row(&mut self, rows: u32) {
        self.sweep.row += 1;
        if self.sweep.row == rows {
            self.sweep = Place { lap: self.sweep.lap + 1, row: 0 };
        }
    }

    /// Takes a number that no row holds any longer.
    pub fn take_free(&mut self) -> Option<ItemNumber> {
        let &(_, item) = self.waiting.first().filter(|(free_from, _)| *free_from <= self.sweep)?;
        self.waiting.pop_first();
        self.marks[item / 64] &= !(1 << (item % 64));
        Some(item)
    }

    pub fn defragment(&mut self, step: u32, mover: &mut impl Mover) {
        self.marks.defragment(step, mover);
    }

    pub fn bytes(&self) -> usize {
        // A tree that is filled in order leaves its nodes half empty.
        self.marks.bytes() + 2 * self.waiting.len() * size_of::<(Place, ItemNumber)>()
    }
}
