//! Follows values through renames on a server that sends the module no event for them.
//!
//! Such a server shows the module each `RENAME a b` when it is asked for, which may be long before it runs, and
//! later tells that a value has left `a`. Together these say that the value is now under `b`. A value can also leave
//! its key without any request: nearly always it was deleted, but a rename in the AOF looks the same.

use super::agenda::is_booked;
use super::known_indexes::{exists, is_known_name, remember};
use reco_server::RenameRequest;
use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError, Weak};

/// Any client can ask for a rename, so the module remembers only a few requests, and only short names.
const MOST_REQUESTS: usize = 1024;
const LONGEST_REQUESTED_NAME: usize = 4096;

type Name = Box<[u8]>;

struct Renames {
    /// The renames that were asked for, each as its old and its new name, newest first.
    requests: VecDeque<(Name, Name)>,
    /// The identities of listed values that left their keys without a request to say where they went.
    untraced: Vec<Weak<()>>,
    /// Whether a value that was booked for upkeep has left its key without such a request.
    is_upkeep_untraced: bool,
}

/// The mutex is only taken under the server's lock, so it is never held when the server forks.
fn renames() -> MutexGuard<'static, Renames> {
    static RENAMES: Mutex<Renames> =
        Mutex::new(Renames { requests: VecDeque::new(), untraced: Vec::new(), is_upkeep_untraced: false });
    RENAMES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Remembers a command that is a rename, or may be one, if it could concern one of the module's values.
pub fn note_rename_request(RenameRequest { from, to, is_certain }: RenameRequest) {
    let requests = &mut renames().requests;
    // A transaction asks for all its renames before it runs, so `from` may get its value from an earlier one.
    let may_matter = is_certain
        || is_known_name(from)
        || is_booked(from)
        || requests.iter().any(|(_, earlier_to)| **earlier_to == *from);
    if !may_matter || from.len().max(to.len()) > LONGEST_REQUESTED_NAME {
        return;
    }
    if !is_certain {
        // Repeats of one call, such as an EXPIRE, would fill the list that every other call searches.
        requests.retain(|(earlier_from, earlier_to)| **earlier_from != *from || **earlier_to != *to);
    }
    requests.truncate(MOST_REQUESTS - 1);
    requests.push_front((from.into(), to.into()));
}

/// Gives the names to which a value that leaves this key may be going, and forgets those requests.
pub(super) fn take_destinations(key: &[u8]) -> Vec<Name> {
    let requests = &mut renames().requests;
    let requested = requests.iter().filter(|(from, _)| **from == *key);
    let destinations = requested.map(|(_, to)| to.clone()).collect();
    requests.retain(|(from, _)| **from != *key);
    destinations
}

/// Notes that a value has left this key, and that no request says where it went. `identity` is that of a listed value.
pub(super) fn note_lost_track(key: &[u8], identity: Option<Weak<()>>) {
    let mut renames = renames();
    renames.is_upkeep_untraced |= is_booked(key);
    if let Some(identity) = identity {
        remember(&mut renames.untraced, identity);
    }
}

/// Whether any value that the module has lost track of, since this was last asked, may still exist under another name.
pub(super) fn take_lost_tracks() -> bool {
    let mut renames = renames();
    let untraced = std::mem::take(&mut renames.untraced);
    std::mem::take(&mut renames.is_upkeep_untraced) || untraced.iter().any(exists)
}
