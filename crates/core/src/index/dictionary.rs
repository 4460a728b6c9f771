//! The dictionary of a table's ids: number to text.

use crate::budget::growth_of;
use crate::list::{QuickId, short_word};
use reco_base::mover::Mover;
use reco_base::number::is_plain_integer;
use reco_base::prefetch::prefetch;

/// An id of up to seven bytes is its own cell, followed by its length, so reading it costs one
/// cache miss. A longer id's cell holds its offset (five bytes) and length (two) in `long`.
#[derive(Clone, Default)]
pub struct Dictionary {
    cells: Vec<[u8; 8]>,
    long: Vec<u8>,
}

/// In a cell's last byte: the id is a plain integer.
const INTEGER: u8 = 0x80;

/// The length of the id that starts this cell, if it is a short integer.
#[inline]
pub fn short_integer_len(cell: [u8; 8]) -> Option<usize> {
    if cell[7] > INTEGER { Some(usize::from(cell[7] & 7)) } else { None }
}

impl Dictionary {
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// Adds an id of 1 to [`LONGEST_ID`](crate::list::LONGEST_ID) bytes.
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

    /// Brings these ids into the cache together, which is much faster than missing them in turn.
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

    /// The most bytes that it allocates for this many more ids, of which the long ones have `long_bytes`.
    pub fn most_growth(&self, ids: usize, long_bytes: usize) -> usize {
        growth_of(&self.cells, ids) + growth_of(&self.long, long_bytes)
    }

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
