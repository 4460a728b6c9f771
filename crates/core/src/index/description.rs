//! What an index is called, and what its row keys are like.

use super::shard::without_shard_tag;
use reco_base::slot::hash_tag;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Description {
    /// The index key.
    pub key: String,
    /// A row key is this, and then the row's id.
    pub row_prefix: String,
    /// Whether row keys hold `[[id,score],…]` or `[id,…]`.
    pub has_scores: bool,
    /// In seconds, for a load that names none; 0 is never.
    pub ttl: u64,
}

impl Description {
    /// True for the index key, and for the key of any of its shards.
    pub fn is_key(&self, key: &[u8]) -> bool {
        without_shard_tag(key) == self.key.as_bytes()
    }

    /// True if a cluster keeps the index on one node, in place of a shard on each.
    pub fn stays_whole(&self, has_row_keys: bool) -> bool {
        !has_row_keys || self.is_in_one_slot()
    }

    /// True if a hash tag puts the index key and all its row keys in one slot of a cluster.
    fn is_in_one_slot(&self) -> bool {
        let tag = hash_tag(self.key.as_bytes());
        tag.is_some() && tag == hash_tag(self.row_prefix.as_bytes())
    }
}
