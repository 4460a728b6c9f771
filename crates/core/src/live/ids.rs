//! From an item's id to its number, and back.

use super::pair::ItemNumber;
use crate::collections::{Arena, Lookup, Slab};
use crate::list::{QuickId, short_word};
use reco_base::mover::Mover;

#[derive(Clone, Default)]
pub struct Ids {
    texts: Texts,
    lookup: Lookup,
    long_bytes: usize,
}

/// A page reads a thousand ids at random, so they lie close together and apart from the rows.
#[derive(Clone, Default)]
struct Texts {
    /// A short id as its word. For a long one, its number in `long`, with a length byte of 0.
    cells: Slab<[u8; 8]>,
    long: Arena<Box<[u8]>>,
}

impl Texts {
    #[inline]
    fn get(&self, item: ItemNumber) -> &[u8] {
        let cell = &self.cells[item];
        match cell[7] {
            0 => &self.long[u64::from_le_bytes(*cell) as u32],
            len => &cell[..len.into()],
        }
    }
}

fn heap_bytes(id: &[u8]) -> usize {
    id.len().next_multiple_of(16)
}

impl Ids {
    #[inline]
    pub fn find(&self, id: &[u8]) -> Option<ItemNumber> {
        let wanted = QuickId::new(id);
        self.lookup.find_by(id, |item| self.quick_id(item) == wanted)
    }

    /// The cache misses of the searches overlap.
    #[inline]
    pub fn find_all<'a>(
        &self,
        ids: impl Iterator<Item = &'a [u8]> + Clone,
    ) -> impl Iterator<Item = Option<ItemNumber>> {
        for id in ids.clone() {
            self.lookup.prefetch(id);
        }
        ids.map(|id| self.find(id))
    }

    #[inline]
    pub fn get(&self, item: ItemNumber) -> &[u8] {
        self.texts.get(item)
    }

    #[inline(always)]
    pub fn quick_id(&self, item: ItemNumber) -> QuickId<'_> {
        let word = u64::from_le_bytes(self.texts.cells[item]);
        let is_short = word >> 56 != 0;
        if is_short { QuickId::Short(word) } else { QuickId::Long(&self.texts.long[word as u32]) }
    }

    /// The id is new. The number has been removed, or is the next one.
    pub fn insert(&mut self, id: &[u8], item: ItemNumber) {
        let word = short_word(id).unwrap_or_else(|| {
            self.long_bytes += heap_bytes(id);
            self.texts.long.add(id.into()).into()
        });
        self.texts.cells.set_or_push(item, word.to_le_bytes());
        self.lookup.insert(id, item);
    }

    pub fn remove(&mut self, item: ItemNumber) {
        self.lookup.remove(self.texts.get(item), item);
        let cell = std::mem::take(&mut self.texts.cells[item]);
        if cell[7] == 0 {
            self.long_bytes -= heap_bytes(&self.texts.long.take(u64::from_le_bytes(cell) as u32));
        }
    }

    pub fn defragment(&mut self, step: u32, mover: &mut impl Mover) {
        self.lookup.defragment(step, mover);
        self.texts.cells.defragment(step, mover);
        if let Some(id) = self.texts.long.defragment(step, mover) {
            mover.slice(id);
        }
    }

    pub fn bytes(&self) -> usize {
        self.texts.cells.bytes() + self.texts.long.bytes() + self.long_bytes + self.lookup.bytes()
    }

    pub fn allocations(&self) -> usize {
        self.texts.long.len() + self.lookup.allocations()
    }
}
