//! Runs of unsigned integers of one width: up to 56 bits, or 64.

#[derive(Clone, Copy)]
pub struct Bits<'a> {
    /// May go on past the run, which lets most values be read with one load.
    bytes: &'a [u8],
    width: usize,
    mask: u64,
}

pub fn width_of(largest: u64) -> u8 {
    (u64::BITS - largest.leading_zeros()) as u8
}

pub fn byte_len(count: usize, width: u8) -> usize {
    count.saturating_mul(width.into()).div_ceil(8)
}

pub fn put(out: &mut Vec<u8>, width: u8, values: impl Iterator<Item = u64>) {
    let width = u32::from(width);
    // The bits not yet written, and how many they are.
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
        Self { bytes, width: width.into(), mask: ((1_u128 << width) - 1) as u64 }
    }

    /// The iterator has a copy of the run, which a loop can keep in registers.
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
        (word >> (bit % 8)) & self.mask
    }
}

#[cold]
fn last_word(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}
