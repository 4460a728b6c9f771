//! Brings the names that the module remembers into line with the keyspace.

use super::all::hooks_of;
use super::callbacks::note_found;
use super::index::IndexType;
use super::known_indexes::known_names;
use super::renames::take_lost_tracks;
use reco_server::{Flag, Key, Keyspace, OwnedText};

/// Notes a key that may hold one of the module's values under a name that is new to it.
pub fn note_key(key: &Key) {
    if let Some(value) = hooks_of(key) {
        note_found(value, key.name.bytes());
    }
}

/// After the AOF has been loaded, finds the values that it has renamed unseen. This scans all keys, but only if
/// such a value may exist, and it takes less time than loading them did.
pub fn find_renamed(keyspace: &mut Keyspace) {
    if take_lost_tracks() {
        keyspace.in_each_db(|keyspace| keyspace.scan(&mut note_key));
    }
}

/// The index keys of the selected database, in order.
pub fn index_keys(keyspace: &mut Keyspace) -> Vec<OwnedText> {
    let mut names = known_names();
    // A cluster's transaction or script may be bound to one slot, and would look for the others in it.
    let is_bound = keyspace.is(Flag::Cluster) && (keyspace.is(Flag::InMulti) || keyspace.is(Flag::InScript));
    if !is_bound {
        names.retain(|name| keyspace.inspect(name).value::<IndexType>().is_some());
    }
    names
}
