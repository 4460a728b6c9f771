//! A vector of integers in which each takes only as many bytes as the largest needs.

use super::block::splice_tightly;
use reco_base::mover::Mover;
use reco_base::prefetch::prefetch_address;

/// How many zero bytes follow the last integer, so that any can be read as a whole word.
const PADDING: usize = size_of::<u64>();

/// An endless sequence of integers, which are 0 unless they have been set.
#[derive(Clone, Default)]
pub struct Packed {
    /// The stored integers, with their lowest byte first, and then the padding. It is empty if none is stored.
    bytes: Vec<u8>,
    /// How many bytes each integer takes.
    width: usize,
}

fn width_of(value: u64) -> usize {
    (u64::BITS - value.leading_zeros()).div_ceil(8) as usize
}

impl Packed {
    pub fn of(values: &[u64]) -> Self {
        Self::with_width(values, width_of(values.iter().fold(0, |all, value| all | value)))
    }

    fn with_width(values: &[u64], width: usize) -> Self {
        if width == 0 {
            return Self::default();
        }
        let mut bytes = vec![0; values.len() * width + PADDING];
        // Each word also writes zeros over the start of the next integer, which is written afterwards.
        for (at, value) in values.iter().enumerate() {
            bytes[at * width..][..PADDING].copy_from_slice(&value.to_le_bytes());
        }
        Self { bytes, width }
    }

    /// How many integers are stored. All later ones are 0.
    pub fn len(&self) -> usize {
        self.bytes.len().saturating_sub(PADDING) / self.width.max(1)
    }

    #[inline(always)]
    pub fn get(&self, slot: u16) -> u64 {
        match self.bytes.get(usize::from(slot) * self.width..).and_then(<[u8]>::first_chunk) {
            Some(&word) => u64::from_le_bytes(word) & (u64::MAX >> (64 - 8 * self.width)),
            None => 0,
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, slot: u16) {
        prefetch_address(self.bytes.as_ptr().wrapping_add(usize::from(slot) * self.width));
    }

    pub fn set(&mut self, slot: u16, value: u64) {
        if self.get(slot) == value {
            return;
        }
        if width_of(value) > self.width {
            let values: Vec<_> = (0..self.len() as u16).map(|slot| self.get(slot)).collect();
            *self = Self::with_width(&values, width_of(value));
        }
        let (start, end) = (usize::from(slot) * self.width, self.bytes.len());
        let lacking = (start + self.width + PADDING).saturating_sub(end);
        splice_tightly(&mut self.bytes, end..end, &vec![0; lacking]);
        self.bytes[start..][..self.width].copy_from_slice(&value.to_le_bytes()[..self.width]);
    }

    /// Inserts a 0.
    pub fn open(&mut self, slot: u16) {
        if usize::from(slot) < self.len() {
            let start = usize::from(slot) * self.width;
            splice_tightly(&mut self.bytes, start..start, &[0; PADDING][..self.width]);
        }
    }

    /// Removes an integer.
    pub fn close(&mut self, slot: u16) {
        if usize::from(slot) < self.len() {
            let start = usize::from(slot) * self.width;
            splice_tightly(&mut self.bytes, start..start + self.width, &[]);
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes.capacity()
    }

    pub fn defragment(&mut self, mover: &mut impl Mover) {
        mover.vec(&mut self.bytes);
    }
}
