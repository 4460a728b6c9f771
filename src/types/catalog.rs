//! The names under which indexes have been seen, so that listing them scans no keyspace, and the renames
//! that indexes and networks are followed through.

use super::agenda::{book_upkeep, is_booked};
use super::splits::{note_if_shard, note_if_shard_leaves};
use reco_core::feed::Network;
use reco_core::index::Index;
use reco_server::{OwnedText, RenameRequest};
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError, Weak};

/// Anyone can ask for a rename, so the requests that are remembered are few and short.
const MOST_REQUESTS: usize = 1024;
const LONGEST_REQUESTED_NAME: usize = 4096;

type Name = Box<[u8]>;

/// A name stays while any value seen under it lives, in whichever database or under whichever name.
struct Catalog {
    names: BTreeMap<Name, Vec<Weak<()>>>,
    len_when_pruned: usize,
    /// Renames that were asked for, from and to. One counts when a value leaves its first name.
    requests: VecDeque<(Name, Name)>,
    /// Indexes that have left a name with no request to say where they went. Most were deleted.
    departed: Vec<Weak<()>>,
    /// The same has happened to a network that needs upkeep.
    has_network_departed: bool,
}

fn is_alive(value: &Weak<()>) -> bool {
    value.strong_count() > 0
}

impl Catalog {
    fn prune(&mut self) {
        self.names.retain(|_, values| values.iter().any(is_alive));
        self.len_when_pruned = self.names.len();
    }

    /// The names that a value which leaves this one may be going to.
    fn take_destinations(&mut self, key: &[u8]) -> Vec<Name> {
        let requested = self.requests.iter().filter(|(from, _)| **from == *key);
        let destinations = requested.map(|(_, to)| to.clone()).collect();
        self.requests.retain(|(from, _)| **from != *key);
        destinations
    }

    fn note(&mut self, key: &[u8], index: &Index) {
        remember(self.names.entry(key.into()).or_default(), index);
        note_if_shard(key, index);
        if self.names.len() > 2 * self.len_when_pruned + 16 {
            self.prune();
        }
    }
}

/// Adds the index once, and forgets those that are gone.
fn remember(values: &mut Vec<Weak<()>>, index: &Index) {
    values.retain(|value| is_alive(value) && !value.ptr_eq(&index.identity()));
    values.push(index.identity());
}

/// Only taken under the server's lock, so never held at a fork.
fn catalog() -> MutexGuard<'static, Catalog> {
    static CATALOG: Mutex<Catalog> = Mutex::new(Catalog {
        names: BTreeMap::new(),
        len_when_pruned: 0,
        requests: VecDeque::new(),
        departed: Vec::new(),
        has_network_departed: false,
    });
    CATALOG.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn note_index(key: &[u8], index: &Index) {
    catalog().note(key, index);
}

pub fn note_rename_request(RenameRequest { from, to, is_certain }: RenameRequest) {
    let mut catalog = catalog();
    // A transaction asks for all its renames before it runs, so `from` may not be an index yet.
    let may_matter = is_certain
        || catalog.names.contains_key(from)
        || is_booked(from)
        || catalog.requests.iter().any(|(_, earlier)| **earlier == *from);
    if !may_matter || from.len().max(to.len()) > LONGEST_REQUESTED_NAME {
        return;
    }
    if !is_certain {
        // Repeats of one call, such as an EXPIRE, would fill the list that every other call searches.
        catalog.requests.retain(|(earlier_from, earlier_to)| **earlier_from != *from || **earlier_to != *to);
    }
    catalog.requests.truncate(MOST_REQUESTS - 1);
    catalog.requests.push_front((from.into(), to.into()));
}

pub fn note_departure(key: &[u8], index: &Index) {
    note_if_shard_leaves(key, index);
    let mut catalog = catalog();
    let destinations = catalog.take_destinations(key);
    if destinations.is_empty() {
        remember(&mut catalog.departed, index);
    }
    for destination in destinations {
        catalog.note(&destination, index);
    }
}

pub fn note_network_departure(key: &[u8], network: &Network) {
    let mut catalog = catalog();
    let destinations = catalog.take_destinations(key);
    catalog.has_network_departed |= destinations.is_empty() && is_booked(key);
    for destination in destinations {
        book_upkeep(&destination, network);
    }
}

/// True if a value may have lived on after leaving its name since this was last asked.
pub(super) fn take_departures() -> bool {
    let mut catalog = catalog();
    let indexes = std::mem::take(&mut catalog.departed);
    std::mem::take(&mut catalog.has_network_departed) || indexes.iter().any(is_alive)
}

/// In order. Some may be of another database, or no longer an index's.
pub(super) fn known_names() -> Vec<OwnedText> {
    let mut catalog = catalog();
    catalog.prune();
    catalog.names.keys().map(OwnedText::new).collect()
}
