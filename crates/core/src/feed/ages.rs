//! Finds the oldest activity without an index of them all: a bound for each block of numbers.
//!
//! A removal leaves its block's bound too old, until the search gets to that block.

use super::activity::{Activity, Age};
use crate::collections::{Arena, Slab};
use reco_base::mover::Mover;
use std::collections::BTreeSet;

const BLOCK: u32 = if cfg!(test) { 4 } else { 64 };

#[derive(Clone, Default)]
pub struct Ages {
    /// No activity of the block is older. `None` for a block that is known to be empty.
    bounds: Slab<Option<Age>>,
    oldest_first: BTreeSet<(Age, u32)>,
}

impl Ages {
    pub fn note(&mut self, number: u32, age: Age) {
        let block = number / BLOCK;
        let bound = self.bounds.get(block).copied().flatten();
        if bound.is_none_or(|bound| age < bound) {
            self.set_bound(block, Some(age));
        }
    }

    fn set_bound(&mut self, block: u32, bound: Option<Age>) {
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

    /// No activity has an earlier time. `None` only if there is no activity.
    pub fn earliest_time(&self) -> Option<i64> {
        self.oldest_first.first().map(|(age, _)| age.time)
    }

    /// Looks into one block, and gives the oldest activity of all if it is there.
    pub fn look_for_oldest(&mut self, activities: &Arena<Activity>) -> Option<u32> {
        let &(_, block) = self.oldest_first.first()?;
        let numbers = block * BLOCK..(block + 1) * BLOCK;
        let oldest = numbers.filter_map(|number| Some((activities.get(number)?.age(), number))).min();
        self.set_bound(block, oldest.map(|(age, _)| age));
        let &(_, first_block) = self.oldest_first.first()?;
        if first_block == block { oldest.map(|(_, number)| number) } else { None }
    }

    /// Drops the last block if it lies beyond all the numbers in use.
    pub fn shed_block(&mut self, span: u32) -> bool {
        if !self.has_block_beyond(span) {
            return false;
        }
        self.set_bound(self.bounds.len() as u32 - 1, None);
        self.bounds.pop();
        true
    }

    pub fn has_block_beyond(&self, span: u32) -> bool {
        self.bounds.len() > span.div_ceil(BLOCK) as usize
    }

    pub fn defragment(&mut self, step: u32, mover: &mut impl Mover) {
        self.bounds.defragment(step, mover);
    }

    pub fn bytes(&self) -> usize {
        self.bounds.bytes() + 2 * size_of::<(Age, u32)>() * self.oldest_first.len()
    }
}
