//! What an index is called, and what its row keys are like.

use reco_base::slot::hash_tag;
use serde::{Deserialize, Serialize};

/// What a load is to make of its file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    /// The index key.
    pub key: String,
    pub row_keys: Option<RowKeys>,
    /// The rows' ids are not items, so an entry may equal a seed by chance.
    pub is_for_users: bool,
    /// In seconds; 0 is never.
    pub ttl: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RowKeys {
    /// A row key is this, and then the row's id.
    pub prefix: String,
    /// Whether a row with scores is written as `[[id,score],…]` or as `[id,…]`.
    pub has_scores: bool,
}

impl Description {
    /// True for an index that is whole under a leading hash tag, and has no row keys.
    pub fn may_be_a_copy(&self) -> bool {
        self.row_keys.is_none() && self.key.starts_with('{') && hash_tag(self.key.as_bytes()).is_some()
    }

    pub fn stays_whole(&self) -> bool {
        stays_whole(&self.key, self.row_keys.as_ref())
    }
}

/// True if a cluster keeps the index on one node, in place of a shard on each: it has no row keys, or a
/// hash tag puts them all in the slot of the index key.
pub fn stays_whole(index_key: &str, row_keys: Option<&RowKeys>) -> bool {
    let Some(row_keys) = row_keys else { return true };
    let tag = hash_tag(index_key.as_bytes());
    tag.is_some() && tag == hash_tag(row_keys.prefix.as_bytes())
}

/// Spells one row key after another in the same buffer.
pub struct RowKeyNames {
    name: Vec<u8>,
    prefix_len: usize,
}

impl RowKeyNames {
    pub fn new(prefix: &str) -> Self {
        Self { name: prefix.into(), prefix_len: prefix.len() }
    }

    #[inline]
    pub fn of(&mut self, row_id: &[u8]) -> &[u8] {
        self.name.truncate(self.prefix_len);
        self.name.extend_from_slice(row_id);
        &self.name
    }
}
