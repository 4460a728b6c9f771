//! What the two kinds of block have in common, so that a column handles its segments in one way.

use reco_base::mover::Mover;
use std::ops::Range;

/// The values of one column in one segment. A slot has no value until it is given one, so the default block suits a
/// segment of any length, and takes no memory.
pub trait Block: Default {
    /// The value of one slot, in the form in which it is moved to another block.
    type Cell;

    fn of(cells: &[Option<Self::Cell>]) -> Self;

    fn cell(&self, slot: u16) -> Option<Self::Cell>;

    /// Adds a slot without a value, and moves the later slots up by one.
    fn open(&mut self, slot: u16);

    /// Takes out a slot that has no value, and moves the later slots down by one.
    fn close(&mut self, slot: u16);

    fn bytes(&self) -> usize;

    fn defragment(&mut self, mover: &mut impl Mover);
}

/// A new way to cut some neighbouring segments. The items stay the same.
pub struct Recut {
    pub segments: Range<usize>,
    pub old_lens: Vec<usize>,
    pub new_lens: Vec<usize>,
}

impl Recut {
    pub fn apply<B: Block>(&self, blocks: &mut Vec<B>) {
        let old = blocks[self.segments.clone()].iter().zip(&self.old_lens);
        let cells: Vec<_> =
            old.flat_map(|(block, &len)| (0..len as u16).map(|slot| block.cell(slot))).collect();
        blocks.splice(self.segments.clone(), self.pieces(&cells).map(B::of));
    }

    /// Cuts a slice with one element for each of the items into the new segments.
    pub fn pieces<'a, T>(&self, mut rest: &'a [T]) -> impl Iterator<Item = &'a [T]> {
        self.new_lens.iter().filter_map(move |&len| rest.split_off(..len))
    }
}

/// Renumbers slots after one has been added at `slot`.
pub fn move_up(slots: &mut [u16], slot: u16) {
    slots.iter_mut().for_each(|other| *other += u16::from(*other >= slot));
}

/// Renumbers slots after the one at `slot` has been taken out.
pub fn move_down(slots: &mut [u16], slot: u16) {
    slots.iter_mut().for_each(|other| *other -= u16::from(*other > slot));
}

/// Replaces a range of a vector. The vector grows by a sixteenth where a `Vec` would double, and gives memory back when
/// it has shrunk by half.
pub fn splice_tightly<T: Copy>(vector: &mut Vec<T>, range: Range<usize>, values: &[T]) {
    let more = values.len().saturating_sub(range.len());
    if vector.len() + more > vector.capacity() {
        vector.reserve_exact(more.max(vector.len() / 16));
    }
    vector.splice(range, values.iter().copied());
    if vector.len() <= vector.capacity() / 2 {
        vector.shrink_to_fit();
    }
}
