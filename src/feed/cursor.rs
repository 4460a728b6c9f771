//! Where a page ended. Later pages rebuild the newsfeed as the first page saw it, and go on below
//! the rank of the last story, so they need no state on the server.

use crate::time::END_OF_TIME;

#[derive(Clone, Copy)]
pub struct Cursor {
    /// The last post that the first page saw.
    pub(super) last_post: u64,
    /// These three make the rank of the last story given.
    pub(super) weight: f64,
    pub(super) time: i64,
    pub(super) sequence: u64,
}

/// Sixteen hexadecimal digits.
#[inline]
pub fn hex(word: u64) -> [u8; 16] {
    const ONES: u64 = 0x0101_0101_0101_0101;
    // Eight at a time: spread the nibbles over the bytes, then lift those from 10 up to the letters.
    let digits = |half: u64| {
        let spread = (half | half << 16) & 0x0000_ffff_0000_ffff;
        let spread = (spread | spread << 8) & 0x00ff_00ff_00ff_00ff;
        let nibbles = (spread | spread << 4) & (15 * ONES);
        nibbles + u64::from(b'0') * ONES + ((nibbles + 6 * ONES) >> 4 & ONES) * u64::from(b'a' - b'0' - 10)
    };
    (u128::from(digits(word >> 32)) << 64 | u128::from(digits(word & 0xffff_ffff))).to_be_bytes()
}

impl Cursor {
    pub fn text(&self) -> Vec<u8> {
        // Reversed, the zeros that end a round weight are leading ones, which are left out.
        let words = [self.last_post, self.weight.to_bits().swap_bytes(), self.time as u64, self.sequence];
        let mut text = Vec::with_capacity(4 * 17);
        for word in words {
            text.extend_from_slice(&hex(word)[(word | 1).leading_zeros() as usize / 4..]);
            text.push(b'-');
        }
        text.pop();
        text
    }

    pub fn parse(text: &[u8]) -> Option<Self> {
        let mut parts =
            str::from_utf8(text).ok()?.splitn(4, '-').map(|part| u64::from_str_radix(part, 16).ok());
        let mut next = || parts.next().flatten();
        let (last_post, weight, time, sequence) =
            (next()?, f64::from_bits(next()?.swap_bytes()), next()?, next()?);
        let is_valid = weight.is_normal() && weight > 0.0 && time < END_OF_TIME as u64;
        is_valid.then_some(Self { last_post, weight, time: time as i64, sequence })
    }
}
