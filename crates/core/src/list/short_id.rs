//! Packs a *short* id, which is one of up to seven bytes, into a 64-bit word.
//!
//! The id's bytes fill the word from its lowest byte, and the highest byte is the id's length. So `"101"` is the bytes
//! `31 30 31 00 00 00 00 03`. Most ids are short, and a word is hashed and compared without following a pointer.

use reco_base::digits;

/// Packs an id of 1 to 7 bytes into a word, with its length in the highest byte. Gives `None` for any other id.
#[inline]
pub fn short_word(id: &[u8]) -> Option<u64> {
    let len = id.len();
    if len == 0 || len > 7 {
        return None;
    }
    let bytes = match (id.first_chunk::<4>(), id.last_chunk::<4>()) {
        // The first four and the last four bytes overlap and cover the whole id, so no loop is needed.
        (Some(&head), Some(&tail)) => {
            u64::from(u32::from_le_bytes(head)) | u64::from(u32::from_le_bytes(tail)) << (8 * (len - 4))
        }
        _ => id.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    Some(bytes | (len as u64) << 56)
}

/// Gives the number that a [`short_word`] spells, if the id is a positive integer without leading zeros.
#[inline]
pub fn short_integer(word: u64) -> Option<u64> {
    let len = (word >> 56) as usize;
    let is_integer = digits::count_in_word(word) == len && word as u8 != b'0';
    is_integer.then(|| digits::value_in_word(word, len))
}

/// An id in the form that is quickest to hash and compare. Each id has only one such form.
#[derive(Clone, Copy, PartialEq)]
pub enum QuickId<'a> {
    /// An id of 1 to 7 bytes, packed by [`short_word`].
    Short(u64),
    /// Any other id, including the empty one.
    Long(&'a [u8]),
}

impl<'a> QuickId<'a> {
    #[inline]
    pub fn new(id: &'a [u8]) -> Self {
        short_word(id).map_or(Self::Long(id), Self::Short)
    }
}
