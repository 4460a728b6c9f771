//! Stores the distinct ids of a table's entries, so that a row can name each by a small number.

use crate::budget::growth_of;
use crate::list::{LONGEST_ID, QuickId, short_word};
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
    /// The text of the ids that are too long for a cell, one after another, in pieces of at most [`PIECE`] bytes. One
    /// buffer would have to be copied as it grew, which would hold a replica up. An offset counts each piece as full.
    long: Vec<Vec<u8>>,
}

const PIECE: usize = 128 << 10;
/// The first piece starts with this capacity, and doubles as it fills.
const FIRST_CAPACITY: usize = 1024;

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
        let word = short_word(id).unwrap_or_else(|| self.push_long(id) as u64 | (id.len() as u64) << 40);
        let mut cell = word.to_le_bytes();
        if is_plain_integer(id) {
            cell[7] |= INTEGER;
        }
        self.cells.push(cell);
    }

    /// Appends the text of a long id, and returns its offset.
    fn push_long(&mut self, id: &[u8]) -> usize {
        if self.long.last().is_none_or(|last| last.len() + id.len() > PIECE) {
            self.long.push(Vec::with_capacity(if self.long.is_empty() { FIRST_CAPACITY } else { PIECE }));
        }
        let last = self.long.len() - 1;
        self.long[last].extend_from_slice(id);
        last * PIECE + self.long[last].len() - id.len()
    }

    #[inline]
    pub fn get(&self, number: usize) -> &[u8] {
        let cell = &self.cells[number];
        match usize::from(cell[7] & 7) {
            0 => {
                let word = u64::from_le_bytes(*cell) as usize;
                let offset = word & ((1 << 40) - 1);
                let len = (word >> 40) & 0xffff;
                &self.long[offset / PIECE][offset % PIECE..][..len]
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
        let text = match self.long.last() {
            _ if long_bytes == 0 => 0,
            Some(last) if last.len() + long_bytes <= PIECE => growth_of(last, long_bytes),
            None if long_bytes <= PIECE => FIRST_CAPACITY + 2 * long_bytes,
            // The last piece may still have to grow, and each piece can leave room for almost an id unused.
            _ => PIECE * (1 + long_bytes.div_ceil(PIECE - LONGEST_ID)),
        };
        growth_of(&self.cells, ids) + text
    }

    /// Reserves the cells for `total` ids, counting the ids that are here already.
    pub fn reserve_for(&mut self, total: usize) {
        self.cells.reserve_exact(total.saturating_sub(self.len()));
    }

    pub fn shrink_to_fit(&mut self) {
        self.cells.shrink_to_fit();
        self.long.last_mut().into_iter().for_each(Vec::shrink_to_fit);
    }

    pub fn defragment(&mut self, mover: &mut impl Mover) {
        mover.vec(&mut self.cells);
        mover.vec(&mut self.long);
        // A full piece has its memory pages to itself.
        self.long.last_mut().into_iter().for_each(|piece| mover.vec(piece));
    }

    pub fn bytes(&self) -> usize {
        self.cells.capacity() * 8 + self.long.iter().map(Vec::capacity).sum::<usize>()
    }
}

#[cfg(test)]
mod tests {
    use super::{Dictionary, LONGEST_ID, PIECE};
    use crate::random::rounds;

    #[test]
    fn random_ids_are_given_back_across_pieces_within_the_promised_memory() {
        for mut rng in rounds(20) {
            let (mut dictionary, mut ids) = (Dictionary::default(), Vec::new());
            while dictionary.bytes() < 4 * PIECE {
                let longest = rng.choice([9, 40, LONGEST_ID]).unwrap();
                let more: Vec<_> = (0..rng.usize(..400))
                    .map(|_| vec![rng.u8(b'a'..=b'z'); rng.usize(1..=longest)])
                    .collect();
                let long_bytes = more.iter().map(Vec::len).filter(|&len| len > 7).sum();
                let promised = dictionary.bytes() + dictionary.most_growth(more.len(), long_bytes);
                more.iter().for_each(|id| dictionary.push(id));
                assert!(dictionary.bytes() <= promised);
                ids.extend(more);
            }
            dictionary.shrink_to_fit();
            assert!(ids.iter().enumerate().all(|(number, id)| dictionary.get(number) == id));
        }
    }
}
