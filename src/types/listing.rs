//! Holds the catalogue and the agenda against the keyspace.

use super::agenda::book_upkeep;
use super::catalog::{known_names, note_index, take_departures};
use super::data_types::{IndexType, NetworkType};
use reco_server::{Flag, Key, Keyspace, OwnedText};

/// For a key that has come by a new name.
pub fn note_key(key: &Key) {
    if let Some(index) = key.value::<IndexType>() {
        note_index(key.name.bytes(), index);
    } else if let Some(network) = key.value::<NetworkType>() {
        book_upkeep(key.name.bytes(), network);
    }
}

/// Looks through all the keys, if an index or a network may have lived on after leaving its name. That
/// takes less time than loading them did.
pub fn find_departed(keyspace: &mut Keyspace) {
    if take_departures() {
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
