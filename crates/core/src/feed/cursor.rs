//! Where a page ended. Later pages rebuild the newsfeed as the first page saw it, and go on below
//! the rank of the last story, so they need no state on the server.

use reco_base::time::END_OF_TIME;

#[derive(Clone, Copy)]
pub struct Cursor {
    /// The last post that the first page saw.
    pub(super) last_post: u64,
    /// These three make the rank of the last story given.
    pub(super) weight: f64,
    pub(super) time: i64,
    pub(super) sequence: u64,
}

impl Cursor {
    /// Four hexadecimal numbers, with hyphens between.
    pub fn text(&self) -> String {
        // Reversed, the zeros that end a round weight are leading ones, which are left out.
        let weight = self.weight.to_bits().swap_bytes();
        format!("{:x}-{weight:x}-{:x}-{:x}", self.last_post, self.time, self.sequence)
    }

    pub fn parse(text: &[u8]) -> Option<Self> {
        let mut parts = str::from_utf8(text).ok()?.splitn(4, '-');
        let mut next_number = || u64::from_str_radix(parts.next()?, 16).ok();
        let last_post = next_number()?;
        let weight = f64::from_bits(next_number()?.swap_bytes());
        let time = next_number()?;
        let sequence = next_number()?;
        if !weight.is_normal() || weight < 0.0 || time >= END_OF_TIME as u64 {
            return None;
        }
        Some(Self { last_post, weight, time: time as i64, sequence })
    }
}
