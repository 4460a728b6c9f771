//! The order of a small board: three vectors, best first, with no table of names.

use super::shape::Shape;
use crate::collections::first_not_before;
use reco_base::mover::Mover;

/// Past these a search takes too long, and the offsets too many bits.
pub const MOST_FLAT_MEMBERS: usize = 128;
pub const LONGEST_FLAT_NAME: usize = 255;

#[derive(Clone)]
pub struct Flat {
    pub(super) shape: Shape,
    keys: Vec<u64>,
    names: Vec<u8>,
    /// Where each name ends.
    ends: Vec<u16>,
}

/// Leaves only the room that the allocator would round up to anyway.
fn insert_tightly<T: Copy>(values: &mut Vec<T>, at: usize, new: &[T]) {
    values.reserve_exact(new.len());
    values.extend_from_slice(new);
    values[at..].rotate_right(new.len());
}

impl Flat {
    pub fn new(shape: Shape) -> Self {
        Self { shape, keys: Vec::new(), names: Vec::new(), ends: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn has_room_for(&self, name: &[u8]) -> bool {
        self.len() < MOST_FLAT_MEMBERS && name.len() <= LONGEST_FLAT_NAME
    }

    #[inline]
    fn start(&self, at: usize) -> usize {
        if at == 0 { 0 } else { self.ends[at - 1].into() }
    }

    #[inline]
    pub fn name(&self, at: usize) -> &[u8] {
        &self.names[self.start(at)..self.ends[at].into()]
    }

    #[inline]
    pub fn key(&self, at: usize) -> &[u64] {
        self.shape.key_at(&self.keys, at)
    }

    /// Names often share their start, so the last byte is compared first.
    pub fn find(&self, name: &[u8]) -> Option<usize> {
        (0..self.len()).find(|&at| self.name(at).last() == name.last() && self.name(at) == name)
    }

    /// For a name that is not there, and has room.
    pub fn insert(&mut self, name: &[u8], key: &[u64]) {
        let order = |at| self.key(at).cmp(key).then_with(|| self.shape.order_of_names(self.name(at), name));
        let at = first_not_before(0..self.len(), |at| order(at).is_lt());
        let start = self.start(at);
        insert_tightly(&mut self.keys, at * key.len(), key);
        insert_tightly(&mut self.names, start, name);
        insert_tightly(&mut self.ends, at, &[start as u16]);
        for end in &mut self.ends[at..] {
            *end += name.len() as u16;
        }
    }

    pub fn remove(&mut self, at: usize) {
        let (start, width) = (self.start(at), self.shape.width());
        let end = usize::from(self.ends.remove(at));
        self.keys.drain(at * width..(at + 1) * width);
        self.names.drain(start..end);
        for later in &mut self.ends[at..] {
            *later -= (end - start) as u16;
        }
        if self.len() < self.ends.capacity() * 3 / 4 {
            self.keys.shrink_to_fit();
            self.names.shrink_to_fit();
            self.ends.shrink_to_fit();
        }
    }

    /// The positions at which a run of equal scores starts.
    pub fn run_starts(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(|&at| at == 0 || !self.shape.are_tied(self.key(at - 1), self.key(at)))
    }

    pub fn defragment(&mut self, mover: &mut impl Mover) {
        mover.vec(&mut self.keys);
        mover.vec(&mut self.names);
        mover.vec(&mut self.ends);
    }

    pub fn bytes(&self) -> usize {
        8 * self.keys.capacity() + self.names.capacity() + 2 * self.ends.capacity()
    }
}
