//! Stores the distinct ids of a table's entries, so that a row can name each by a small number.

use crate::budget::growth_of;
use crate::list::{QuickId, short_word};
use reco_base::mover::Mover;
use reco_base::number::is_plain_integer;
use reco_base::prefetch::prefetch;

/// The ids of a table's entries, by their numbers. Numbers count from 0, in the order in which the ids were added.
#[derive(Clone, Default)]
pub struct Dictionary {
    /// One *cell* of eight bytes for each id. A short id, of up to seven bytes, is in its cell with its length in the
    /// last byte, so reading it costs only one cache miss. A longer id's cell holds the id's offset in `long` (five
    /// bytes), its length (two bytes), and 0 as the short length.
    cells: Vec<[u8; 8]>,
    /// The text of the ids that are too long for a cell, one after another.
    long: Vec<u8>,
}

/// The bit that is set in a cell's last byte if the id is a plain integer, which JSON can spell without quotes.
const INTEGER: u8 = 0x80;

/// Gives the length of the id in a cell, if that id is a plain integer of up to seven bytes.
#[inline]
pub fn short_integer_len(cell: [u8; 8]) -> Option<usize> {
    if cell[7] > INTEGER { Some(usize::from(cell[7] & 7)) } else { None }
}

impl Dictionary {
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// Adds an id under the next number. It must have 1 to [`LONGEST_ID`](crate::list::LONGEST_ID) bytes.
    pub fn push(&mut self, id: &[u8]) {
        let word = short_word(id).unwrap_or_else(|| {
            let offset = self.long.len() as u64;
            self.long.extend_from_slice(id);
            offset | (id.len() as u64) << 40
        });
        let mut cell = word.to_le_bytes();
        if is_plain_integer(id) {
            cell[7] |= INTEGER;
        }
        self.cells.push(cell);
    }

    #[inline]
    pub fn get(&self, number: usize) -> &[u8] {
        let cell = &self.cells[number];
        match usize::from(cell[7] & 7) {
            0 => {
                let word = u64::from_le_bytes(*cell) as usize;
                let offset = word & ((1 << 40) - 1);
                let len = (word >> 40) & 0xffff;
                &self.long[offset..][..len]
            }
            len => &cell[..len],
        }
    }

    /// The eight bytes that stand for this id. A short id is spelled in the first of them.
    #[inline]
    pub fn cell(&self, number: usize) -> [u8; 8] {
        self.cells[number]
    }

    #[inline(always)]
    pub fn quick_id(&self, number: usize) -> QuickId<'_> {
        let word = u64::from_le_bytes(self.cells[number]) & !(u64::from(INTEGER) << 56);
        let is_short = word >> 56 != 0;
        if is_short { QuickId::Short(word) } else { QuickId::Long(self.get(number)) }
    }

    /// Starts fetching the cells of these ids into the processor's cache. The cache misses then overlap, which is much
    /// faster than meeting them one by one.
    #[inline]
    pub fn warm(&self, numbers: impl Iterator<Item = usize>) {
        for number in numbers {
            prefetch(&self.cells[number]);
        }
    }

    #[inline]
    pub fn is_integer(&self, number: usize) -> bool {
        self.cells[number][7] & INTEGER != 0
    }

    /// An upper bound on the bytes that the dictionary allocates while it takes `ids` more ids. `long_bytes` is the
    /// total length of those among them that are longer than seven bytes.
    pub fn most_growth(&self, ids: usize, long_bytes: usize) -> usize {
        growth_of(&self.cells, ids) + growth_of(&self.long, long_bytes)
    }

    /// Reserves the cells for `total` ids, counting the ids that are here already.
    pub fn reserve_for(&mut self, total: usize) {
        self.cells.reserve_exact(total.saturating_sub(self.len()));
    }

    pub fn shrink_to_fit(&mut self) {
        self.cells.shrink_to_fit();
        self.long.shrink_to_fit();
    }

    pub fn defragment(&mut self, mover: &mut impl Mover) {
        mover.vec(&mut self.cells);
        mover.vec(&mut self.long);
    }

    pub fn bytes(&self) -> usize {
        self.cells.capacity() * 8 + self.long.capacity()
    }
}
