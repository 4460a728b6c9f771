//! Holds the first entries of a list, its *head*, for the short path of `RECO.TOPN`. A list fills a head in one tight
//! loop, without making an `Entry` for each id.

use reco_base::reply::{Reply, Writer};
use smallvec::SmallVec;

/// A buffer for the first entries of a list as JSON. A short head fits in it without an allocation.
pub type HeadJson = SmallVec<[u8; 512]>;

/// The ids of the first entries of a list, and their scores if the reader wants them.
#[derive(Default)]
pub struct Head<'a> {
    /// Set by the reader, before the list fills the head, to ask for the scores.
    pub with_scores: bool,
    pub ids: SmallVec<[&'a [u8]; 24]>,
    /// One score for each id if `with_scores` is set, and otherwise empty.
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
