//! Which indexes this node knows to be split into shards, so that a read of one is an error and not empty.
//!
//! A command is bound to the slot of the index key, and so cannot look at a shard's key itself. A node goes on
//! knowing of a split when its shard has moved away with a slot, but not across a restart.

use reco_core::index::Index;
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError, Weak};

/// A shard that this node holds, or has held.
#[derive(Clone)]
struct SeenShard {
    key: Box<[u8]>,
    /// Tells whether the value is still under that key.
    value: Weak<()>,
    /// When the index expires unless it is loaded again, in Unix milliseconds. It is known once the shard has left.
    expires_at: Option<i64>,
}

/// By index key.
type Splits = BTreeMap<Box<[u8]>, Vec<SeenShard>>;

/// Only taken under the server's lock, so never held at a fork.
fn splits() -> MutexGuard<'static, Splits> {
    static SPLITS: Mutex<Splits> = Mutex::new(BTreeMap::new());
    SPLITS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The index key, if `key` is that of a shard.
fn split_index_of<'a>(key: &[u8], index: &'a Index) -> Option<&'a [u8]> {
    let manifest = index.manifest();
    let is_shard_key = key != manifest.key.as_bytes() && manifest.is_at_home(key);
    if is_shard_key { Some(manifest.key.as_bytes()) } else { None }
}

pub(super) fn note_if_shard(key: &[u8], index: &Index) {
    let Some(index_key) = split_index_of(key, index) else { return };
    let mut splits = splits();
    let shards = splits.entry(index_key.into()).or_default();
    // A shard that is here says more than those that have left.
    shards.retain(|shard| *shard.key != *key && shard.value.strong_count() > 0);
    shards.push(SeenShard { key: key.into(), value: index.identity(), expires_at: None });
}

/// The key is deleted, whether by a user, by a job or by a migration.
pub(super) fn note_if_shard_leaves(key: &[u8], index: &Index) {
    let Some(index_key) = split_index_of(key, index) else { return };
    let mut splits = splits();
    let Some(shards) = splits.get_mut(index_key) else { return };
    shards.retain(|shard| *shard.key != *key);
    // A drop removes the versions before it removes the key.
    if index.is_shard() {
        shards.push(SeenShard { key: key.into(), value: Weak::new(), expires_at: index.manifest().expiry() });
    } else if shards.is_empty() {
        splits.remove(index_key);
    }
}

/// For an index that has been dropped, or loaded whole. A shard of it that is still here goes on counting.
pub fn forget_split(index_key: &[u8]) {
    let mut splits = splits();
    let Some(shards) = splits.get_mut(index_key) else { return };
    shards.retain(|shard| shard.value.strong_count() > 0);
    if shards.is_empty() {
        splits.remove(index_key);
    }
}

pub fn forget_all_splits() {
    splits().clear();
}

/// `has_moved_away` tells of a shard's key whether its slot is another node's now. If it is not, a shard that has
/// gone was deleted.
pub fn is_known_as_split(index_key: &[u8], has_moved_away: impl Fn(&[u8]) -> bool) -> bool {
    let Some(shards) = splits().get(index_key).map(|shards| shards.to_vec()) else { return false };
    let is_elsewhere = |shard: &SeenShard| {
        shard.expires_at.is_none_or(|at| at > reco_server::unix_millis()) && has_moved_away(&shard.key)
    };
    let is_split = shards.iter().any(|shard| shard.value.strong_count() > 0 || is_elsewhere(shard));
    if !is_split {
        forget_split(index_key);
    }
    is_split
}
