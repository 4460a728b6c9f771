//! A vector that grows without a pause.

use reco_base::mover::Mover;
use std::ops::{Index, IndexMut};

/// The number of values in every chunk but the last.
const CHUNK: usize = 4096;

/// A vector that is kept in chunks, so that no push copies more than one chunk of values.
#[derive(Clone)]
pub struct Slab<T> {
    chunks: Vec<Vec<T>>,
}

impl<T> Default for Slab<T> {
    fn default() -> Self {
        Self { chunks: Vec::new() }
    }
}

impl<T> Slab<T> {
    pub fn len(&self) -> usize {
        self.chunks.last().map_or(0, |last| (self.chunks.len() - 1) * CHUNK + last.len())
    }

    #[inline]
    pub fn get(&self, index: u32) -> Option<&T> {
        self.chunks.get(index as usize / CHUNK)?.get(index as usize % CHUNK)
    }

    /// Appends the value, and returns its index.
    pub fn push(&mut self, value: T) -> u32 {
        match self.chunks.last_mut() {
            Some(last) if last.len() < CHUNK => last.push(value),
            Some(_) => self.chunks.push(vec![value]),
            None => self.chunks = vec![vec![value]],
        }
        self.len() as u32 - 1
    }

    /// Replaces the value at `index`, or appends the value if `index` is the length. It must not be greater.
    #[inline]
    pub fn set_or_push(&mut self, index: u32, value: T) {
        match self
            .chunks
            .get_mut(index as usize / CHUNK)
            .and_then(|chunk| chunk.get_mut(index as usize % CHUNK))
        {
            Some(place) => *place = value,
            None => _ = self.push(value),
        }
    }

    /// Removes and returns the last value. The slab gives memory back as it shrinks.
    pub fn pop(&mut self) -> Option<T> {
        let value = self.chunks.last_mut()?.pop();
        self.chunks.pop_if(|last| last.is_empty());
        if let [only] = &mut self.chunks[..]
            && only.len() <= only.capacity() / 4
        {
            only.shrink_to_fit();
        }
        value
    }

    /// Takes one step of defragmentation: offers the mover the chunk that starts at `index`, if one does.
    /// Returns the value at `index`, if any, so that the caller can move the value's own allocations.
    pub fn defragment(&mut self, index: u32, mover: &mut impl Mover) -> Option<&mut T> {
        if index == 0 {
            mover.vec(&mut self.chunks);
        }
        let chunk = self.chunks.get_mut(index as usize / CHUNK)?;
        let at = index as usize % CHUNK;
        if at == 0 {
            mover.vec(chunk);
        }
        chunk.get_mut(at)
    }

    /// The memory of the chunks, without what the values point to.
    pub fn bytes(&self) -> usize {
        self.chunks.iter().map(|chunk| size_of::<Vec<T>>() + chunk.capacity() * size_of::<T>()).sum()
    }
}

impl<T> Index<u32> for Slab<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        &self.chunks[index as usize / CHUNK][index as usize % CHUNK]
    }
}

impl<T> IndexMut<u32> for Slab<T> {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut T {
        &mut self.chunks[index as usize / CHUNK][index as usize % CHUNK]
    }
}
