//! An id of up to seven bytes as one word: its bytes, and then its length in the last byte. Most ids are
//! that short, and a word is hashed and compared without following a pointer.

use reco_base::digits;

/// `None` for a longer id, or an empty one.
#[inline]
pub fn short_word(id: &[u8]) -> Option<u64> {
    let len = id.len();
    if len == 0 || len > 7 {
        return None;
    }
    let bytes = match (id.first_chunk::<4>(), id.last_chunk::<4>()) {
        // Two loads that overlap, in place of a loop.
        (Some(&head), Some(&tail)) => {
            u64::from(u32::from_le_bytes(head)) | u64::from(u32::from_le_bytes(tail)) << (8 * (len - 4))
        }
        _ => id.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    Some(bytes | (len as u64) << 56)
}

/// The value of a [`short_word`] that is a positive integer without leading zeros.
#[inline]
pub fn short_integer(word: u64) -> Option<u64> {
    let len = (word >> 56) as usize;
    let is_integer = digits::count_in_word(word) == len && word as u8 != b'0';
    is_integer.then(|| digits::value_in_word(word, len))
}

/// An id in the form that is quickest to look up.
#[derive(Clone, Copy, PartialEq)]
pub enum QuickId<'a> {
    /// As [`short_word`] gives it.
    Short(u64),
    Long(&'a [u8]),
}

impl<'a> QuickId<'a> {
    #[inline]
    pub fn new(id: &'a [u8]) -> Self {
        short_word(id).map_or(Self::Long(id), Self::Short)
    }
}
