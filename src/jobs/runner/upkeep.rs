//! Gives each value that is due its *upkeep*: the work that its data type needs between commands.

use super::slices::refusal_to_write;
use crate::types::{Tended, UpkeepTurn, book_upkeep, hooks_of, hooks_of_mut, take_due_name};
use reco_server::{Flag, Keyspace, OwnedText, Text};
use std::time::Instant;

/// Gives upkeep to the keys that are due, until the deadline. If any is due, at least one gets its upkeep, however
/// little time is left.
pub fn tend_due_keys(keyspace: &mut Keyspace, deadline: Instant) {
    while let Some(name) = take_due_name(Instant::now()) {
        let name = OwnedText::new(name);
        keyspace.in_each_db(|keyspace| tend(keyspace, &name, deadline));
        if Instant::now() >= deadline {
            return;
        }
    }
}

/// Returns true if upkeep may change this key and replicate the change.
///
/// That is never so on a replica, nor on a node that is still importing the key's slot. The value may be arriving there
/// record by record, and a change could remove something that a later record names.
fn may_write(keyspace: &Keyspace, name: &Text) -> bool {
    !keyspace.is(Flag::Replica) && keyspace.serves(name) && refusal_to_write(keyspace, name).is_none()
}

/// Gives the value under this name in the selected database one turn of upkeep, if there is such a value. It then books
/// the next turn, and tells clients if they can notice a change.
fn tend(keyspace: &mut Keyspace, name: &Text, deadline: Instant) {
    let now = reco_server::unix_millis();
    let Some(has_write_due) = hooks_of(&keyspace.inspect(name)).map(|value| value.has_write_due(now)) else {
        return;
    };
    // Finding out whether the server may write runs commands, so the key must be closed meanwhile.
    let may_write = has_write_due && may_write(keyspace, name);

    let mut key = keyspace.inspect(name);
    let turn = UpkeepTurn { context: key.context, key: name, now, deadline, may_write };
    let Some(value) = hooks_of_mut(&mut key) else { return };
    let tended = value.upkeep(&turn);
    book_upkeep(name.bytes(), value);
    drop(key);

    let must_signal = match tended {
        Tended::Unseen => false,
        // Signalling a change also fails any `WATCH` of the key, so it is only done if some client keeps a cache.
        Tended::RepliesChanged => keyspace.server_info(c"clients").number(c"tracking_clients") > 0,
        Tended::ValueChanged => true,
    };
    if must_signal {
        keyspace.signal_modified(name);
    }
}
