//! Maps ids to the numbers that their owner has given them, and back. It holds the items of a live index, and the
//! distinct texts of a catalogue's field.

use super::short_id::{QuickId, short_word};
use crate::collections::{Arena, Lookup, Slab};
use reco_base::mover::Mover;

/// Distinct ids, which can be found by their text or by their number. The code calls that number `item`.
#[derive(Clone, Default)]
pub struct NumberedIds {
    texts: Texts,
    /// The hash table from an id's text to its item's number.
    lookup: Lookup,
    /// The bytes that are allocated for the text of long ids.
    long_bytes: usize,
}

/// The text of each item's id, by the item's number. One recommendation may read a thousand ids at random, so the ids
/// lie close together, and apart from the rows.
#[derive(Clone, Default)]
struct Texts {
    /// Eight bytes for each item. An id of up to seven bytes is in its cell, with its length in the last byte. For a
    /// longer id the last byte is 0, and the cell holds the id's number in `long`.
    cells: Slab<[u8; 8]>,
    long: Arena<Box<[u8]>>,
}

impl Texts {
    #[inline]
    fn get(&self, item: u32) -> &[u8] {
        let cell = &self.cells[item];
        match cell[7] {
            0 => &self.long[u64::from_le_bytes(*cell) as u32],
            len => &cell[..len.into()],
        }
    }
}

/// About how many bytes the allocator takes for the text of a long id.
fn heap_bytes(id: &[u8]) -> usize {
    id.len().next_multiple_of(16)
}

impl NumberedIds {
    #[inline]
    pub fn find(&self, id: &[u8]) -> Option<u32> {
        let wanted = QuickId::new(id);
        self.lookup.find_by(id, |item| self.quick_id(item) == wanted)
    }

    /// Finds the item of each id, in order. It prefetches for all the ids first, so that their cache misses overlap.
    #[inline]
    pub fn find_all<'a>(
        &self,
        ids: impl Iterator<Item = &'a [u8]> + Clone,
    ) -> impl Iterator<Item = Option<u32>> {
        for id in ids.clone() {
            self.lookup.prefetch(id);
        }
        ids.map(|id| self.find(id))
    }

    #[inline]
    pub fn get(&self, item: u32) -> &[u8] {
        self.texts.get(item)
    }

    #[inline(always)]
    pub fn quick_id(&self, item: u32) -> QuickId<'_> {
        let word = u64::from_le_bytes(self.texts.cells[item]);
        let is_short = word >> 56 != 0;
        if is_short { QuickId::Short(word) } else { QuickId::Long(&self.texts.long[word as u32]) }
    }

    /// Adds an id that is not here yet, under the number `item`. That number must be free again after a removal, or be
    /// the first that has never been used.
    pub fn insert(&mut self, id: &[u8], item: u32) {
        let word = short_word(id).unwrap_or_else(|| {
            self.long_bytes += heap_bytes(id);
            self.texts.long.add(id.into()).into()
        });
        self.texts.cells.set_or_push(item, word.to_le_bytes());
        self.lookup.insert(id, item);
    }

    pub fn remove(&mut self, item: u32) {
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
