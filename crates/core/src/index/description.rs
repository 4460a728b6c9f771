//! Describes the keys that a load makes: the index key, and the row keys.

use reco_base::slot::hash_tag;
use serde::{Deserialize, Serialize};

/// What a load is to make of its file: under which key the index goes, with which row keys, and for how long.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    /// The name of the index key.
    pub key: String,
    /// The row keys that copy the index, or `None` if it has none.
    pub row_keys: Option<RowKeys>,
    /// True if the rows' ids are users and not items. A recommendation normally leaves out the ids whose rows it
    /// was made from. Here it does not, because an item may have the same id as the user by chance.
    pub is_for_users: bool,
    /// The time to live in seconds, or 0 for no expiry.
    pub ttl: u64,
}

/// How the row keys of an index are named, and what they hold.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RowKeys {
    /// The text that comes before the row's id in the name of each row key.
    pub prefix: String,
    /// True if a row with scores is written as `[[id,score],…]`, and false if every row is written as `[id,…]`.
    pub has_scores: bool,
}

impl Description {
    /// Whether the index could be one of several copies in a cluster: its key starts with a hash tag, and it has no row
    /// keys. Only the client knows whether other copies exist.
    pub fn may_be_a_copy(&self) -> bool {
        self.row_keys.is_none() && self.key.starts_with('{') && hash_tag(self.key.as_bytes()).is_some()
    }

    /// Whether a cluster keeps this index on one node, and does not split it into shards.
    pub fn stays_whole(&self) -> bool {
        stays_whole(&self.key, self.row_keys.as_ref())
    }
}

/// Whether a cluster keeps an index on one node, and does not split it into shards. It does if the index has no row
/// keys, or if a hash tag puts them all in the slot of the index key.
pub fn stays_whole(index_key: &str, row_keys: Option<&RowKeys>) -> bool {
    let Some(row_keys) = row_keys else { return true };
    let tag = hash_tag(index_key.as_bytes());
    tag.is_some() && tag == hash_tag(row_keys.prefix.as_bytes())
}

/// A buffer that spells the names of row keys, one after another, without an allocation for each.
pub struct RowKeyNames {
    name: Vec<u8>,
    prefix_len: usize,
}

impl RowKeyNames {
    pub fn new(prefix: &str) -> Self {
        Self { name: prefix.into(), prefix_len: prefix.len() }
    }

    /// The name of the row key for this row's id. It is valid until the next call.
    #[inline]
    pub fn of(&mut self, row_id: &[u8]) -> &[u8] {
        self.name.truncate(self.prefix_len);
        self.name.extend_from_slice(row_id);
        &self.name
    }
}
