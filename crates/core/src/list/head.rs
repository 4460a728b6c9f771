//! The start of a list, read in one tight loop for the most frequent calls.

use reco_base::reply::{Reply, Writer};
use smallvec::SmallVec;

/// The JSON of a short head fits on the stack.
pub type HeadJson = SmallVec<[u8; 512]>;

#[derive(Default)]
pub struct Head<'a> {
    pub with_scores: bool,
    pub ids: SmallVec<[&'a [u8]; 24]>,
    /// One for each id, if they are wanted.
    pub scores: SmallVec<[f64; 24]>,
}

impl Reply for Head<'_> {
    #[inline]
    fn write(&self, out: &mut dyn Writer) {
        if self.with_scores {
            return out.pairs(self.ids.iter().copied().zip(self.scores.iter().copied()));
        }
        out.array(self.ids.len());
        for id in &self.ids {
            out.text(id);
        }
    }
}
