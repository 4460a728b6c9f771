//! Holds the catalogue against the keyspace.

use super::catalog::{known_names, note_index, take_departures};
use super::data_types::IndexType;
use reco_server::{Flag, Key, Keyspace, OwnedText};

pub fn note_if_index(key: &Key) {
    if let Some(index) = key.value::<IndexType>() {
        note_index(key.name.bytes(), index);
    }
}

/// Looks through all the keys, if an index has lived on after leaving its name. That takes less time
/// than loading them did.
pub fn find_departed(keyspace: &mut Keyspace) {
    if !take_departures() {
        return;
    }
    let selected = keyspace.db();
    let mut db = 0;
    while keyspace.select_db(db) {
        keyspace.scan(&mut note_if_index);
        db += 1;
    }
    keyspace.select_db(selected);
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
