//! Keeps the order of activities definite while a part is filled from the parts of another network.
//!
//! Two of those parts can have given the same stamp to activities of the same time. In one part, nothing could then say
//! which of the two is the newer. So the one that is copied second takes a slightly later stamp.

use crate::feed::steps::{FIRST_STAMP, Fact, Statement};
use crate::feed::storage::MOST_PARTS;
use std::collections::BTreeMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// How many stamps are tried for one activity. There can be no more with the same one than there are parts.
const MOST_ATTEMPTS: u64 = MOST_PARTS as u64;

/// The times and stamps that have been copied into a part so far. It is not saved or replicated, since replicas are
/// sent the stamps that it has chosen.
#[derive(Clone, Default)]
pub struct ImportedStamps {
    /// Under a hash of each time and stamp, a hash of the triple that has them.
    taken: BTreeMap<u64, u32>,
}

impl ImportedStamps {
    /// Raises the stamp of the fact's activity, if another activity of that time has it.
    pub fn make_unique(&mut self, fact: &mut Fact) {
        let Statement::Logs(logged) = &mut fact.statement else { return };
        if logged.sequence < FIRST_STAMP {
            return;
        }
        let names = [logged.triple.subject, logged.triple.verb.as_bytes()];
        let triple =
            names.into_iter().fold(xxh3_64(logged.triple.object), |hash, name| xxh3_64_with_seed(name, hash))
                as u32;
        let place = |sequence: u64| xxh3_64_with_seed(&sequence.to_le_bytes(), logged.time as u64);
        // The steps grow, so that a run of stamps that are all taken is soon left behind.
        for step in 1..=MOST_ATTEMPTS {
            if *self.taken.entry(place(logged.sequence)).or_insert(triple) == triple {
                break;
            }
            logged.sequence = logged.sequence.wrapping_add(step);
        }
    }
}
