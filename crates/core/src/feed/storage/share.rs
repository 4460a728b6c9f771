//! Which part of a split network an entity belongs to.

use reco_base::slot::hash_tag;
use serde::{Deserialize, Serialize};

/// The entities that one key holds: those of the part `index`, out of this many `parts`. The default is a whole
/// network.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Share {
    pub index: usize,
    pub parts: usize,
}

impl Default for Share {
    fn default() -> Self {
        Self { index: 0, parts: 1 }
    }
}

impl Share {
    /// True if the entity of this name belongs here.
    #[inline]
    pub fn has(self, name: &[u8]) -> bool {
        self.parts == 1 || part_of(name, self.parts) == self.index
    }
}

/// The index of the part that an entity belongs to. If the name has a `{tag}`, that alone decides. The hash is part of
/// the stored format.
#[inline]
pub fn part_of(name: &[u8], parts: usize) -> usize {
    (xxhash_rust::xxh3::xxh3_64(hash_tag(name).unwrap_or(name)) % parts as u64) as usize
}
