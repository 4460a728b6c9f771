//! Compares the names that the module remembers with the keyspace: it adds names that are missing, and lists the
//! remembered names that really hold a value of their kind.

use super::all::hooks_of;
use super::callbacks::note_found;
use super::known_keys::known_names;
use super::model::Listed;
use super::renames::take_lost_tracks;
use reco_server::{Flag, Key, Keyspace, OwnedText};

/// Remembers the key's name if its value needs that, as an index or a value with upkeep does. It is for a key that may
/// have got its name without the value's hooks being told, as by a rename.
pub fn note_key(key: &Key) {
    if let Some(value) = hooks_of(key) {
        note_found(value, key.name.bytes());
    }
}

/// Finds the values that an AOF has renamed without the module being told, once that AOF is loaded.
///
/// It scans every key of every database, but only if the module has lost track of a value that may still exist. The
/// scan takes less time than loading the keys did.
pub fn find_renamed(keyspace: &mut Keyspace) {
    if take_lost_tracks() {
        keyspace.in_each_db(|keyspace| keyspace.scan(&mut note_key));
    }
}

/// Returns the names of the keys in the selected database that hold a loaded index or a shard, in byte order.
pub fn index_keys(keyspace: &mut Keyspace) -> Vec<OwnedText> {
    listed_keys(keyspace, Listed::LoadedIndex)
}

/// Returns the names of the keys in the selected database that hold a value of this kind, in byte order.
///
/// In a transaction or a script in a cluster, the names cannot be checked, and some may hold no such value.
pub fn listed_keys(keyspace: &mut Keyspace, kind: Listed) -> Vec<OwnedText> {
    let mut names = known_names(kind);
    // In a cluster, a transaction or a script may be bound to one slot. The server would then look for every key in
    // that slot, and miss those of the other slots.
    let is_bound = keyspace.is(Flag::Cluster) && (keyspace.is(Flag::InMulti) || keyspace.is(Flag::InScript));
    if !is_bound {
        let kind_of = |key: &Key| Some(hooks_of(key)?.listed_identity()?.0);
        names.retain(|name| kind_of(&keyspace.inspect(name)) == Some(kind));
    }
    names
}
