//! The cursor of a feed page, and its form as text.

use reco_base::time::END_OF_TIME;

/// The place where a page ended. A later page makes the newsfeed again as the first page saw it, and goes on
/// below the rank of the last story that was given. The server therefore keeps nothing between pages.
#[derive(Clone, Copy)]
pub struct Cursor {
    /// The sequence number of the last post that the first page saw. Later posts are left out.
    pub(super) last_post: u64,
    /// The weight of the last story's best activity. With `time` and `sequence`, it makes that story's rank.
    pub(super) weight: f64,
    /// The time of the last story's best activity.
    pub(super) time: i64,
    /// The sequence number of the last story's best activity.
    pub(super) sequence: u64,
}

impl Cursor {
    /// The cursor as a client gets it: its four fields as hexadecimal numbers, with hyphens between.
    pub fn text(&self) -> String {
        // The bits of a round weight end in zeros. Swapping the bytes makes those leading zeros, which are
        // not written.
        let weight = self.weight.to_bits().swap_bytes();
        format!("{:x}-{weight:x}-{:x}-{:x}", self.last_post, self.time, self.sequence)
    }

    /// Reads what `text` wrote. Returns `None` for any other form, or for an impossible weight or time.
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
