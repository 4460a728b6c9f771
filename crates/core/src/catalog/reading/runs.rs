//! Merges the blocks of a column of numbers into one order.
//!
//! A *run* is the slots of one block that have one value. Segments are in the order of ids, so among equal values the
//! runs can be taken one after another, and no two ids need be compared.

use crate::catalog::storage::{Item, Key, NumberBlock};
use crate::collections::first_not_before;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::ops::Range;

/// The bits of a [place](Direction::place) that hold the item.
const ITEM_BITS: u128 = (1 << 48) - 1;

/// One of the four orders in which items can be walked.
#[derive(Clone, Copy)]
pub struct Direction {
    pub values_rise: bool,
    /// Whether the ids rise among equal values.
    pub ids_rise: bool,
}

impl Direction {
    #[inline(always)]
    fn flipped_bits(self) -> u128 {
        (if self.values_rise { 0 } else { !ITEM_BITS }) | (if self.ids_rise { 0 } else { ITEM_BITS })
    }

    /// An integer that rises along the walk.
    #[inline(always)]
    pub fn place(self, key: Key, item: Item) -> u128 {
        (key.bits() | u128::from(item.bits())) ^ self.flipped_bits()
    }

    #[inline(always)]
    pub fn item_at(self, place: u128) -> Item {
        Item::of_bits((place ^ self.flipped_bits()) as u64)
    }

    /// Counts the values of a block that the walk meets before this key.
    pub fn count_before(self, block: &NumberBlock, key: Key) -> usize {
        if self.values_rise {
            block.count_low(|other| other < key)
        } else {
            block.order().len() - block.count_low(|other| other <= key)
        }
    }

    /// The key that the walk meets in a block after `passed` others.
    #[inline(always)]
    fn key_after(self, block: &NumberBlock, passed: usize) -> Option<Key> {
        let later = block.order().len().checked_sub(passed + 1)?;
        Some(match passed {
            0 => block.extremes()?[usize::from(!self.values_rise)],
            _ => block.key_at(if self.values_rise { passed } else { later }),
        })
    }
}

/// An iterator over all the items that have a value, with their keys.
pub struct Walk<'a> {
    blocks: &'a [NumberBlock],
    direction: Direction,
    /// The place of each block's next run. In place of a slot, it has the number of the block's values before that run.
    heads: BinaryHeap<Reverse<u128>>,
    /// The slots that are left of the present run, with its key and its segment.
    run: &'a [u16],
    key: Key,
    segment: u32,
}

impl<'a> Walk<'a> {
    /// Starts after the first `skip` items.
    pub fn new(blocks: &'a [NumberBlock], direction: Direction, mut skip: usize) -> Self {
        /// The most items that are stepped over. To skip more, a search in every block is quicker.
        const MOST_STEPPED_OVER: usize = 500;
        let first_key = if skip > MOST_STEPPED_OVER { key_at(blocks, direction, skip) } else { None };
        let mut heads = Vec::with_capacity(blocks.len());
        for (segment, block) in (0..).zip(blocks) {
            let passed = first_key.map_or(0, |key| direction.count_before(block, key));
            skip -= passed;
            let head = |key| Reverse(direction.place(key, Item { segment, slot: passed as u16 }));
            heads.extend(direction.key_after(block, passed).map(head));
        }
        if first_key.is_none() && skip > MOST_STEPPED_OVER {
            heads.clear();
        }
        let mut walk =
            Self { blocks, direction, heads: heads.into(), run: &[], key: Key::default(), segment: 0 };
        while skip > 0 && walk.start_run().is_some() {
            let (skipped, len) = (skip.min(walk.run.len()), walk.run.len());
            walk.run = if direction.ids_rise { &walk.run[skipped..] } else { &walk.run[..len - skipped] };
            skip -= skipped;
        }
        walk
    }

    /// Moves on to the next run, and gives its key and its length.
    pub fn start_run(&mut self) -> Option<(Key, usize)> {
        let direction = self.direction;
        let mut head = self.heads.peek_mut()?;
        let Item { segment, slot: passed } = direction.item_at(head.0);
        let (block, start) = (&self.blocks[segment as usize], usize::from(passed));
        let key = direction.key_after(block, start)?;
        let is_in_run = |passed: usize| direction.key_after(block, passed) == Some(key);
        // Most runs are short, so the search for the end first doubles its way there.
        let mut span = 1;
        while is_in_run(start + span) {
            span *= 2;
        }
        let end = first_not_before(start + span / 2 + 1..start + span, is_in_run);
        match direction.key_after(block, end) {
            Some(next) => head.0 = direction.place(next, Item { segment, slot: end as u16 }),
            None => _ = PeekMut::pop(head),
        }
        let (order, len) = (block.order(), block.order().len());
        self.run = if direction.values_rise { &order[start..end] } else { &order[len - end..len - start] };
        (self.key, self.segment) = (key, segment);
        Some((key, end - start))
    }
}

impl Iterator for Walk<'_> {
    type Item = (Key, Item);

    #[inline]
    fn next(&mut self) -> Option<(Key, Item)> {
        if self.run.is_empty() {
            self.start_run()?;
        }
        let &slot =
            if self.direction.ids_rise { self.run.split_off_first() } else { self.run.split_off_last() }?;
        Some((self.key, Item { segment: self.segment, slot }))
    }
}

/// The key that a walk meets after `passed` items, or `None` if there are no more than that.
///
/// It keeps the *window* of each block's order in which that key may lie. Each round takes a key from the middle of the
/// windows, and cuts away the side of it on which the wanted one is not.
fn key_at(blocks: &[NumberBlock], direction: Direction, passed: usize) -> Option<Key> {
    let mut windows: Vec<Range<usize>> = blocks.iter().map(|block| 0..block.order().len()).collect();
    let later = windows.iter().map(Range::len).sum::<usize>().checked_sub(passed)?.checked_sub(1)?;
    let lower_keys = if direction.values_rise { passed } else { later };
    loop {
        let mut to_the_middle = windows.iter().map(Range::len).sum::<usize>() / 2;
        let (block, window) = blocks.iter().zip(&windows).find(|(_, window)| {
            let is_here = to_the_middle < window.len();
            to_the_middle = to_the_middle.saturating_sub(window.len());
            is_here
        })?;
        let pivot = block.key_at(window.start + window.len() / 2);
        let positions_of_pivot = |(block, window): (&NumberBlock, &Range<usize>)| {
            let start = first_not_before(window.clone(), |at| block.key_at(at) < pivot);
            start..first_not_before(start..window.end, |at| block.key_at(at) <= pivot)
        };
        let equal: Vec<_> = blocks.iter().zip(&windows).map(positions_of_pivot).collect();
        if lower_keys < equal.iter().map(|equal| equal.start).sum() {
            windows.iter_mut().zip(equal).for_each(|(window, equal)| window.end = equal.start);
        } else if lower_keys >= equal.iter().map(|equal| equal.end).sum() {
            windows.iter_mut().zip(equal).for_each(|(window, equal)| window.start = equal.end);
        } else {
            return Some(pivot);
        }
    }
}
