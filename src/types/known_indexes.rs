//! Remembers the key names under which indexes have been seen, so that listing the indexes needs no scan of the
//! keyspace.
//!
//! An index's *identity* is a weak reference that stays alive exactly as long as that value does. It tells when a name
//! can be forgotten.

use super::splits::note_if_shard;
use reco_core::index::Index;
use reco_server::OwnedText;
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError, Weak};

/// The names under which indexes have been seen.
struct KnownIndexes {
    /// Each name, with the identities of the values that were seen under it. A name is kept while any of those
    /// values exists, in whichever database and under whichever name.
    names: BTreeMap<Box<[u8]>, Vec<Weak<()>>>,
    /// How many names were left the last time that unused ones were forgotten. That is done again when the number has
    /// doubled.
    len_when_pruned: usize,
}

/// Returns true if the value that has this identity has not been freed yet.
pub(super) fn exists(identity: &Weak<()>) -> bool {
    identity.strong_count() > 0
}

/// Adds an identity to a list, unless it is there already. It also removes the identities of values that have been
/// freed.
pub(super) fn remember(identities: &mut Vec<Weak<()>>, identity: Weak<()>) {
    identities.retain(|other| exists(other) && !other.ptr_eq(&identity));
    identities.push(identity);
}

impl KnownIndexes {
    /// Forgets each name whose values have all been freed.
    fn prune(&mut self) {
        self.names.retain(|_, identities| identities.iter().any(exists));
        self.len_when_pruned = self.names.len();
    }
}

/// Locks the names. The mutex is only taken under the server's lock, so it is never held when the server forks.
fn known_indexes() -> MutexGuard<'static, KnownIndexes> {
    static KNOWN: Mutex<KnownIndexes> =
        Mutex::new(KnownIndexes { names: BTreeMap::new(), len_when_pruned: 0 });
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Remembers that this key holds this index and, if the key is a shard's, that the index is split.
pub fn note_index(key: &[u8], index: &Index) {
    let mut known = known_indexes();
    remember(known.names.entry(key.into()).or_default(), index.identity());
    note_if_shard(key, index);
    if known.names.len() > 2 * known.len_when_pruned + 16 {
        known.prune();
    }
}

/// Returns true if an index has been seen under this name, and the name has not been forgotten.
pub(super) fn is_known_name(key: &[u8]) -> bool {
    known_indexes().names.contains_key(key)
}

/// Returns all the remembered names, in byte order. A name may belong to another database, or its index may have been
/// renamed since.
pub(super) fn known_names() -> Vec<OwnedText> {
    let mut known = known_indexes();
    known.prune();
    known.names.keys().map(OwnedText::new).collect()
}
