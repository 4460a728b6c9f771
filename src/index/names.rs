//! The dictionary of a table's ids: number to text.

use crate::mover::Mover;
use crate::number::is_plain_integer;

pub const LONGEST_ID: usize = 512;

/// An id of up to seven bytes is its own slot, followed by its length, so reading it costs one
/// cache miss. A longer id's slot holds its offset (five bytes) and length (two) in `long`.
#[derive(Clone, Default)]
pub struct Names {
    slots: Vec<[u8; 8]>,
    long: Vec<u8>,
}

/// In a slot's last byte: the id is a plain integer.
const INTEGER: u8 = 0x80;

/// A short id's slot as a word, without the `INTEGER` mark.
#[inline]
pub fn short_word(id: &[u8]) -> Option<u64> {
    let len = id.len();
    let bytes = match (id.first_chunk::<4>(), id.last_chunk::<4>()) {
        _ if len == 0 || len > 7 => return None,
        (Some(&head), Some(&tail)) => {
            u64::from(u32::from_le_bytes(head)) | u64::from(u32::from_le_bytes(tail)) << (8 * (len - 4))
        }
        _ => id.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    Some(bytes | (len as u64) << 56)
}

/// An id as [`short_word`] gives it, if it is short.
#[derive(Clone, Copy)]
pub struct Word(u64);

impl Word {
    #[inline(always)]
    pub fn short(self) -> Option<u64> {
        (self.0 >> 56 != 0).then_some(self.0)
    }
}

/// The length of the id that starts this slot, if it is a short integer.
#[inline]
pub fn short_integer_len(slot: [u8; 8]) -> Option<usize> {
    (slot[7] > INTEGER).then_some(usize::from(slot[7] & 7))
}

impl Names {
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Adds an id of 1 to [`LONGEST_ID`] bytes.
    pub fn push(&mut self, id: &[u8]) {
        let word = short_word(id).unwrap_or_else(|| {
            self.long.extend_from_slice(id);
            (self.long.len() - id.len()) as u64 | (id.len() as u64) << 40
        });
        let mut slot = word.to_le_bytes();
        slot[7] |= if is_plain_integer(id) { INTEGER } else { 0 };
        self.slots.push(slot);
    }

    #[inline]
    pub fn get(&self, number: usize) -> &[u8] {
        let slot = &self.slots[number];
        match usize::from(slot[7] & 7) {
            0 => {
                let word = u64::from_le_bytes(*slot) as usize;
                &self.long[word & ((1 << 40) - 1)..][..(word >> 40) & 0xffff]
            }
            len => &slot[..len],
        }
    }

    #[inline]
    pub fn slot(&self, number: usize) -> [u8; 8] {
        self.slots[number]
    }

    #[inline(always)]
    pub fn word(&self, number: usize) -> Word {
        Word(u64::from_le_bytes(self.slots[number]) & !(u64::from(INTEGER) << 56))
    }

    /// Brings these ids into the cache together, which is much faster than missing them in turn.
    #[inline]
    pub fn warm(&self, numbers: impl Iterator<Item = usize>) {
        numbers.for_each(|number| crate::prefetch(&self.slots[number]));
    }

    #[inline]
    pub fn is_integer(&self, number: usize) -> bool {
        self.slots[number][7] & INTEGER != 0
    }

    pub fn reserve_for(&mut self, total: usize) {
        self.slots.reserve_exact(total.saturating_sub(self.len()));
    }

    pub fn shrink_to_fit(&mut self) {
        self.slots.shrink_to_fit();
        self.long.shrink_to_fit();
    }

    pub fn defragment(&mut self, mover: &mut impl Mover) {
        mover.vec(&mut self.slots);
        mover.vec(&mut self.long);
    }

    pub fn bytes(&self) -> usize {
        self.slots.capacity() * 8 + self.long.capacity()
    }
}
