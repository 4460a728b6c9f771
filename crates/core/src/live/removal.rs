//! Tracks the numbers of removed items for as long as other rows may still hold them.
//!
//! Nothing lists the rows that hold an item, so a removal only *marks* the item's number. Readers pass over pairs with
//! marked numbers. A *sweep* drops those pairs for good, by going round all the rows, a few in each write.
//!
//! A number can be used again once the sweep has gone all the way round since it was marked. A number that is marked
//! while the sweep is at row 40 of lap 3 is free from row 40 of lap 4.

use super::pair::ItemNumber;
use crate::collections::Slab;
use reco_base::mover::Mover;
use std::collections::BTreeSet;

/// A point on the sweep's way: how many times it has gone round, and which row is next. A later point is greater.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct SweepPoint {
    lap: u64,
    row: ItemNumber,
}

/// The marked numbers of a live index, and the progress of the sweep that frees them.
#[derive(Clone, Default)]
pub struct Removals {
    /// One bit for each item number. It is set from the item's removal until the number is used again.
    marks: Slab<u64>,
    /// The marked numbers, each with the point of the sweep from which no row holds it, earliest first.
    waiting: BTreeSet<(SweepPoint, ItemNumber)>,
    /// The point that the sweep has reached.
    sweep: SweepPoint,
    /// The point of the sweep from which no row holds any marked number.
    all_swept: SweepPoint,
}

impl Removals {
    /// How many numbers are marked.
    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    /// Whether this number is marked, because its item has been removed.
    #[inline]
    pub fn has(&self, item: ItemNumber) -> bool {
        self.marks.get(item / 64).is_some_and(|marks| marks >> (item % 64) & 1 == 1)
    }

    /// Whether some row may still hold a pair of a removed item. If this is false, no row need be checked.
    #[inline]
    pub fn may_linger(&self) -> bool {
        self.sweep < self.all_swept
    }

    /// Marks the number of an item that has just been removed. The number is free once the sweep has made a full lap.
    pub fn mark(&mut self, item: ItemNumber) {
        while self.marks.len() <= item as usize / 64 {
            self.marks.push(0);
        }
        self.marks[item / 64] |= 1 << (item % 64);
        self.all_swept = SweepPoint { lap: self.sweep.lap + 1, ..self.sweep };
        self.waiting.insert((self.all_swept, item));
    }

    pub fn next_to_sweep(&self) -> ItemNumber {
        self.sweep.row
    }

    /// Moves the sweep past the row that [`Self::next_to_sweep`] gives. `rows` is the number of rows in a lap,
    /// including those of removed items.
    pub fn pass_row(&mut self, rows: u32) {
        self.sweep.row += 1;
        if self.sweep.row == rows {
            self.sweep = SweepPoint { lap: self.sweep.lap + 1, row: 0 };
        }
    }

    /// Unmarks and gives a number that no row holds any longer, for a new item. `None` if no number is free yet.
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
        self.marks.bytes() + 2 * self.waiting.len() * size_of::<(SweepPoint, ItemNumber)>()
    }
}
