//! A list of ids that takes two allocations, however many ids there are.

use crate::budget::growth_of;

/// Copies of ids, in the order in which they were added.
#[derive(Clone, Default)]
pub struct IdList {
    /// All the ids, one after another.
    bytes: Vec<u8>,
    /// Where each id ends in `bytes`.
    ends: Vec<usize>,
}

impl IdList {
    pub fn with_room_for(ids: usize) -> Self {
        const USUAL_BYTES: usize = 12;
        Self { bytes: Vec::with_capacity(USUAL_BYTES * ids), ends: Vec::with_capacity(ids) }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// An upper bound on the bytes by which the list grows while all the ids of another are added to it.
    pub fn growth_by(&self, more: &Self) -> usize {
        growth_of(&self.bytes, more.bytes.len()) + growth_of(&self.ends, more.len())
    }

    #[inline]
    pub fn push(&mut self, id: &[u8]) {
        self.bytes.extend_from_slice(id);
        self.ends.push(self.bytes.len());
    }

    #[inline]
    pub fn get(&self, at: usize) -> &[u8] {
        let start = if at == 0 { 0 } else { self.ends[at - 1] };
        &self.bytes[start..self.ends[at]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).map(|at| self.get(at))
    }
}

impl<T: AsRef<[u8]>> FromIterator<T> for IdList {
    fn from_iter<I: IntoIterator<Item = T>>(ids: I) -> Self {
        let mut list = Self::default();
        ids.into_iter().for_each(|id| list.push(id.as_ref()));
        list
    }
}
