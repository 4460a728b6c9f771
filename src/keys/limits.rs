//! Limits how much one call may read from keys that have to be read whole.
//!
//! A Redis list or a row key cannot be probed, so it is read whole when it is a filter. A set or a hash has no order,
//! so it is read whole when `RECENT` takes seeds from it.

use reco_base::error::{Result, fail, quoted};
use reco_server::Text;

/// The most members that one call may read from all such keys together.
const MOST_MEMBERS: usize = 250_000;

/// The count of the members that one call has read from keys that have to be read whole.
#[derive(Default)]
pub struct WholeReads {
    members: usize,
}

impl WholeReads {
    /// Counts members that are about to be read from `key`, and fails if they take the call over its limit. `advice`
    /// ends the error, and should name a kind of key that needs no such read.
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
