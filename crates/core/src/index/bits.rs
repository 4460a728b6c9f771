//! Packs unsigned integers of one width side by side, with no bits between them, and reads them back.
//!
//! The width is at most 56 bits, or exactly 64, so that one load of eight bytes always covers a whole value.

/// A sequence of packed integers that all have the same number of bits. It does not know its own length.
#[derive(Clone, Copy)]
pub struct Bits<'a> {
    /// The bytes from the first value on. They may go on past the last value, so that even the values near the end can
    /// usually be read with one load of eight bytes.
    bytes: &'a [u8],
    /// The number of bits in each value.
    width: usize,
}

/// The number of bits that are needed for values up to `largest`.
pub fn width_of(largest: u64) -> u8 {
    (u64::BITS - largest.leading_zeros()) as u8
}

/// The number of bytes that `count` values of `width` bits fill.
pub fn byte_len(count: usize, width: u8) -> usize {
    count.saturating_mul(width.into()).div_ceil(8)
}

/// Appends the values with `width` bits each, lowest bit first, and pads the last byte with zeros.
pub fn put(out: &mut Vec<u8>, width: u8, values: impl Iterator<Item = u64>) {
    let width = u32::from(width);
    // `pending` holds the bits that are not written yet, and `filled` counts them.
    let (mut pending, mut filled) = (0_u64, 0);
    for value in values {
        pending |= value << filled;
        filled += width;
        if filled >= 64 {
            out.extend_from_slice(&pending.to_le_bytes());
            filled -= 64;
            pending = value.unbounded_shr(width - filled);
        }
    }
    out.extend_from_slice(&pending.to_le_bytes()[..filled.div_ceil(8) as usize]);
}

impl<'a> Bits<'a> {
    #[inline]
    pub fn new(bytes: &'a [u8], width: u8) -> Self {
        Self { bytes, width: width.into() }
    }

    /// Iterates over the first `count` values. It takes `self` by value, so that a loop can keep it in registers.
    #[inline]
    pub fn first(self, count: usize) -> impl Iterator<Item = u64> {
        (0..count).map(move |at| self.get(at))
    }

    #[inline]
    pub fn get(&self, index: usize) -> u64 {
        let bit = index * self.width;
        let word = match self.bytes.get(bit / 8..bit / 8 + 8).and_then(<[u8]>::first_chunk) {
            Some(&word) => u64::from_le_bytes(word),
            None => last_word(&self.bytes[bit / 8..]),
        };
        (word >> (bit % 8)) & u64::MAX.unbounded_shr(64 - self.width as u32)
    }
}

/// Reads the fewer than eight bytes at the end of a buffer as a word.
#[cold]
fn last_word(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}
