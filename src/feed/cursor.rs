//! Where a page ended. Later pages rebuild the newsfeed as the first page saw it, and go on below
//! the rank of the last story, so they need no state on the server.

use super::activity::END_OF_TIME;
use std::fmt;

#[derive(Clone, Copy)]
pub struct Cursor {
    /// The last post that the first page saw.
    pub(super) last_post: u64,
    /// These three make the rank of the last story given.
    pub(super) weight: f64,
    pub(super) time: i64,
    pub(super) sequence: u64,
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // Reversed, the zeros that end a round weight are leading ones, which are not printed.
        let weight = self.weight.to_bits().swap_bytes();
        write!(f, "{:x}-{weight:x}-{:x}-{:x}", self.last_post, self.time, self.sequence)
    }
}

impl Cursor {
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
