//! Follows values through renames on Valkey, which sends the module no event for a rename.
//!
//! There the module learns two things separately. It sees each `RENAME a b` when a client asks for it, which in a
//! transaction may be long before it runs. And it is told when a value leaves the key `a`. Together these say that the
//! value is probably under `b`.
//!
//! If a value leaves its key and no request says where to, the module has *lost track* of it. Nearly always the value
//! was deleted. But a rename in the AOF looks the same, so after an AOF is loaded, `listing` searches for such values.

use super::agenda::is_booked;
use super::known_keys::{exists, is_known_name, remember};
use reco_server::RenameRequest;
use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError, Weak};

/// How many requests are remembered. Any client can ask for a rename, even without permission, so there must be a
/// limit.
const MOST_REQUESTS: usize = 1024;
/// The longest key name, in bytes, in a request that is remembered.
const LONGEST_REQUESTED_NAME: usize = 4096;

/// A key's name.
type Name = Box<[u8]>;

/// What the module knows about renames that may be under way, and about those that it may have missed.
struct Renames {
    /// The renames that were asked for, each as its old and its new name, newest first.
    requests: VecDeque<(Name, Name)>,
    /// The identities of the indexes, or other listed values, that the module has lost track of.
    untraced: Vec<Weak<()>>,
    /// True if the module has lost track of a value whose key was booked for upkeep.
    is_upkeep_untraced: bool,
}

/// Locks the state. The mutex is only taken under the server's lock, so it is never held when the server forks.
fn renames() -> MutexGuard<'static, Renames> {
    static RENAMES: Mutex<Renames> =
        Mutex::new(Renames { requests: VecDeque::new(), untraced: Vec::new(), is_upkeep_untraced: false });
    RENAMES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Remembers a request for a rename. A command that only might be a rename is remembered only if its first argument
/// could be the key of a value that the module follows.
pub fn note_rename_request(RenameRequest { from, to, is_certain }: RenameRequest) {
    let requests = &mut renames().requests;
    // A transaction asks for all its renames before any of them runs, so `from` may get its value from an earlier
    // request.
    let may_matter = is_certain
        || is_known_name(from)
        || is_booked(from)
        || requests.iter().any(|(_, earlier_to)| **earlier_to == *from);
    if !may_matter || from.len().max(to.len()) > LONGEST_REQUESTED_NAME {
        return;
    }
    if !is_certain {
        // Keep only the newest of equal requests. Otherwise repeats of one command, such as an `EXPIRE`, would fill the
        // list, which every other command with two arguments has to search.
        requests.retain(|(earlier_from, earlier_to)| **earlier_from != *from || **earlier_to != *to);
    }
    requests.truncate(MOST_REQUESTS - 1);
    requests.push_front((from.into(), to.into()));
}

/// Returns the names to which a value that leaves this key may be going, and forgets the requests that named them.
pub(super) fn take_destinations(key: &[u8]) -> Vec<Name> {
    let requests = &mut renames().requests;
    let requested = requests.iter().filter(|(from, _)| **from == *key);
    let destinations = requested.map(|(_, to)| to.clone()).collect();
    requests.retain(|(from, _)| **from != *key);
    destinations
}

/// Notes that a value has left this key, and that no request says where it went. `identity` is the value's
/// [`listed_identity`](super::model::Hooks::listed_identity).
pub(super) fn note_lost_track(key: &[u8], identity: Option<Weak<()>>) {
    let mut renames = renames();
    renames.is_upkeep_untraced |= is_booked(key);
    if let Some(identity) = identity {
        remember(&mut renames.untraced, identity);
    }
}

/// Returns true if a value that the module has lost track of may still exist under another name. It then forgets all
/// such values, so each call covers the time since the last.
pub(super) fn take_lost_tracks() -> bool {
    let mut renames = renames();
    let untraced = std::mem::take(&mut renames.untraced);
    std::mem::take(&mut renames.is_upkeep_untraced) || untraced.iter().any(exists)
}
