//! Remembers which indexes of a cluster are *split* into shards. A split index has nothing under its index key, so a
//! read of that key would look like a read of an empty index. With this knowledge, the read gets an error that
//! explains.
//!
//! A command cannot look for a shard's key itself, because it is bound to the slot of the index key. A node goes on
//! knowing of a split after its shard has moved away with a slot, but forgets that when it restarts.

use reco_core::index::Index;
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError, Weak};

/// A shard that this node holds, or has held.
#[derive(Clone)]
struct SeenShard {
    /// The shard's own key.
    key: Box<[u8]>,
    /// The identity of the shard's value. It is alive only while the shard is under that key on this node.
    value: Weak<()>,
    /// For a shard that has left, when the index expires unless it is loaded again, in Unix milliseconds. It is `None`
    /// if the index never expires, and while the shard is still here.
    expires_at: Option<i64>,
}

/// The shards that this node has seen, under the index key of the index that they are part of.
type Splits = BTreeMap<Box<[u8]>, Vec<SeenShard>>;

/// Locks the splits. The mutex is only taken under the server's lock, so it is never held when the server forks.
fn splits() -> MutexGuard<'static, Splits> {
    static SPLITS: Mutex<Splits> = Mutex::new(BTreeMap::new());
    SPLITS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns the index key of the whole index, if `key` is the key of one of its shards. Returns `None` for a whole
/// index, and for a shard that has been renamed or copied to an unrelated name.
fn split_index_of<'a>(key: &[u8], index: &'a Index) -> Option<&'a [u8]> {
    let manifest = index.manifest();
    let is_shard_key = key != manifest.key.as_bytes() && manifest.is_at_home(key);
    if is_shard_key { Some(manifest.key.as_bytes()) } else { None }
}

/// Remembers that an index is split, if `key`, which holds `index`, is the key of a shard.
pub(super) fn note_if_shard(key: &[u8], index: &Index) {
    let Some(index_key) = split_index_of(key, index) else { return };
    let mut splits = splits();
    let shards = splits.entry(index_key.into()).or_default();
    // With a shard here, the split is certain, and the shards that have left need not be remembered.
    shards.retain(|shard| *shard.key != *key && shard.value.strong_count() > 0);
    shards.push(SeenShard { key: key.into(), value: index.identity(), expires_at: None });
}

/// Notes that a shard is leaving its key, if `key` is a shard's. A user, a job or a migration may be removing it, and
/// there is no telling which. So the shard is remembered as having left, unless the index is being dropped.
pub(super) fn note_if_shard_leaves(key: &[u8], index: &Index) {
    let Some(index_key) = split_index_of(key, index) else { return };
    let mut splits = splits();
    let Some(shards) = splits.get_mut(index_key) else { return };
    shards.retain(|shard| *shard.key != *key);
    // A drop removes the versions before it removes the key, so a dropped value does not count as a shard here.
    if index.is_shard() {
        shards.push(SeenShard { key: key.into(), value: Weak::new(), expires_at: index.manifest().expiry() });
    } else if shards.is_empty() {
        splits.remove(index_key);
    }
}

/// Forgets the shards of this index that have left the node. It is called when the index has been dropped, or loaded
/// whole. If a shard is still here, the index goes on counting as split.
pub fn forget_split(index_key: &[u8]) {
    let mut splits = splits();
    let Some(shards) = splits.get_mut(index_key) else { return };
    shards.retain(|shard| shard.value.strong_count() > 0);
    if shards.is_empty() {
        splits.remove(index_key);
    }
}

/// Forgets every split, as after a flush.
pub fn forget_all_splits() {
    splits().clear();
}

/// Returns true if this node holds a shard of the index, or had one that moved to another node and has not expired.
///
/// `has_moved_away` is given the key of a shard that has left, and says whether its slot belongs to another node. If it
/// does not, the shard must have been deleted.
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
