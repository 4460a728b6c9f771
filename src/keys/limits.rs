//! Keys that cannot be probed, or read in order, have to be read whole. One call may read only so much.

use reco_base::error::{Result, fail, quoted};
use reco_server::Text;

const MOST_MEMBERS: usize = 250_000;

#[derive(Default)]
pub struct WholeReads {
    members: usize,
}

impl WholeReads {
    /// Counts members that are about to be read. `advice` names a kind of key that needs no such read.
    pub(super) fn count(&mut self, members: usize, key: &Text, advice: &str) -> Result<()> {
        self.members += members;
        if self.members > MOST_MEMBERS {
            fail!(
                "the key {} has to be read whole, and such keys may have at most {MOST_MEMBERS} members in one \
                 call; {advice}",
                quoted(key.bytes())
            );
        }
        Ok(())
    }
}
