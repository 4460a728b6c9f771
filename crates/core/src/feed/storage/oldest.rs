//! Finds the oldest activity of a network, for `MAXAGE`, without keeping all the activities in order.
//!
//! The activities' numbers are grouped in blocks, and each block has one bound: no activity in the block is
//! older. The search looks into the block with the oldest bound, and corrects that bound. If the block still
//! comes first, it holds the oldest activity.
//!
//! Freeing an activity therefore costs nothing here. It may leave its block's bound too old, which the search
//! puts right when it gets there.

use super::activity::{Activity, Recency};
use crate::collections::{Arena, Slab};
use reco_base::mover::Mover;
use std::collections::BTreeSet;
use std::ops::Range;

/// A lower bound on the recency of the activities in each block of numbers. A block has 2 to the power of
/// `block_bits` numbers, and every call must give the same `block_bits`.
#[derive(Clone, Default)]
pub struct OldestFinder {
    /// The bound of each block, or `None` for a block that is known to be empty.
    bounds: Slab<Option<Recency>>,
    /// The same bounds in order, each with its block.
    oldest_first: BTreeSet<(Recency, u32)>,
}

impl OldestFinder {
    /// Lowers the bound of a new activity's block, if the activity is older than that.
    pub fn note_added(&mut self, number: u32, recency: Recency, block_bits: u8) {
        let block = number >> block_bits;
        let bound = self.bounds.get(block).copied().flatten();
        if bound.is_none_or(|bound| recency < bound) {
            self.set_bound(block, Some(recency));
        }
    }

    fn set_bound(&mut self, block: u32, bound: Option<Recency>) {
        while self.bounds.len() <= block as usize {
            self.bounds.push(None);
        }
        if let Some(former) = std::mem::replace(&mut self.bounds[block], bound) {
            self.oldest_first.remove(&(former, block));
        }
        if let Some(bound) = bound {
            self.oldest_first.insert((bound, block));
        }
    }

    /// A time that no activity is older than. `None` means that there is no activity.
    pub fn earliest_time(&self) -> Option<i64> {
        self.oldest_first.first().map(|(recency, _)| recency.time)
    }

    /// The numbers in the block that comes first, or none if there is no activity.
    pub fn first_block(&self, block_bits: u8) -> Range<u32> {
        self.oldest_first.first().map_or(0..0, |&(_, block)| block << block_bits..(block + 1) << block_bits)
    }

    /// Corrects the bound of the block that comes first. If the block turns out to hold the oldest activity
    /// of all, returns that activity's number.
    pub fn look_into_one_block(&mut self, activities: &Arena<Activity>, block_bits: u8) -> Option<u32> {
        let &(_, block) = self.oldest_first.first()?;
        let numbers = self.first_block(block_bits);
        let oldest = numbers.filter_map(|number| Some((activities.get(number)?.recency(), number))).min();
        self.set_bound(block, oldest.map(|(recency, _)| recency));
        let &(_, first_block) = self.oldest_first.first()?;
        if first_block == block { oldest.map(|(_, number)| number) } else { None }
    }

    /// True if the last block has only numbers from `span` on, which no activity has.
    pub fn has_block_beyond(&self, span: u32, block_bits: u8) -> bool {
        self.bounds.len() > span.div_ceil(1 << block_bits) as usize
    }

    /// Drops the last block if it has only numbers from `span` on. Returns false if it does not.
    pub fn drop_block_beyond(&mut self, span: u32, block_bits: u8) -> bool {
        if !self.has_block_beyond(span, block_bits) {
            return false;
        }
        self.set_bound(self.bounds.len() as u32 - 1, None);
        self.bounds.pop();
        true
    }

    pub fn defragment(&mut self, step: u32, mover: &mut impl Mover) {
        self.bounds.defragment(step, mover);
    }

    pub fn bytes(&self) -> usize {
        self.bounds.bytes() + 2 * size_of::<(Recency, u32)>() * self.oldest_first.len()
    }
}
