//! Keeps the entries of a small board in order, in as little memory as possible.

use super::shape::Shape;
use crate::collections::first_not_before;
use reco_base::mover::Mover;

/// The most members that a flat board holds. With more, finding a name by scanning them all would take too long.
pub const MOST_FLAT_MEMBERS: usize = 128;
/// The longest name that a flat board holds, in bytes. It keeps every offset into the names within 16 bits.
pub const LONGEST_FLAT_NAME: usize = 255;

/// The entries of a small board, best first, in three vectors. There is no hash table, so a name is found by a scan.
/// The methods name an entry by its position, `at`.
#[derive(Clone)]
pub struct Flat {
    pub(super) shape: Shape,
    /// The entries' sort keys, end to end.
    keys: Vec<u64>,
    /// The members' names, end to end.
    names: Vec<u8>,
    /// For each entry, the offset in `names` at which its name ends.
    ends: Vec<u16>,
}

/// Inserts `new` at index `at`, and grows the vector by no more than that needs. The only spare room is then what the
/// allocator rounds up to anyway.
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

    /// Returns the offset in `names` at which an entry's name starts.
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

    /// Returns the position of the member with this name. Names often start alike, as in `user:1` and `user:2`, so
    /// their last bytes are compared first.
    pub fn find(&self, name: &[u8]) -> Option<usize> {
        (0..self.len()).find(|&at| self.name(at).last() == name.last() && self.name(at) == name)
    }

    /// Inserts a member at the position where its sort key and name belong. The member must not be on the board yet,
    /// and [`Self::has_room_for`] must be true of its name.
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

    /// Returns the positions at which a run of equal scores starts, in rising order.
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
