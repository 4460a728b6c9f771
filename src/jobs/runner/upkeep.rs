//! What a feed network needs between commands: its backlog freed, `MAXAGE` applied, and client-side
//! caches told of renewed newsfeeds.
//!
//! Freeing changes nothing that can be seen, so it goes on on a replica and during a write pause too.

use super::slices::refusal_to_write;
use crate::types::{NetworkType, book_upkeep, expire_aged, reclaim_until, take_due_name};
use reco_server::{Flag, Keyspace, OwnedText, Text};
use std::time::Instant;

/// Tends the networks that are due, and at least one of them however little time is left.
pub fn tend_networks(keyspace: &mut Keyspace, deadline: Instant) {
    while let Some(name) = take_due_name(Instant::now()) {
        let name = OwnedText::new(name);
        keyspace.in_each_db(|keyspace| tend(keyspace, &name, deadline));
        if Instant::now() >= deadline {
            return;
        }
    }
}

/// A node that imports a slot follows the slot's owner, as a replica does. A network may be arriving there
/// record by record, and an expiry would free entities that the later records name.
fn may_expire_activities(keyspace: &Keyspace, name: &Text) -> bool {
    !keyspace.is(Flag::Replica) && keyspace.serves(name) && refusal_to_write(keyspace, name).is_none()
}

fn tend(keyspace: &mut Keyspace, name: &Text, deadline: Instant) {
    let now = reco_server::unix_millis();
    let key = keyspace.inspect(name);
    let Some(network) = key.value::<NetworkType>() else { return };
    // An expiry waits for the backlog, or each slice would replicate one.
    let has_aged = network.expiry_due(now).is_some() && !network.is_reclaiming();
    let is_renewed = network.cache().renewal().is_some_and(|time| time <= now);
    drop(key);
    let expires = has_aged && may_expire_activities(keyspace, name);

    let mut key = keyspace.inspect(name);
    let context = key.context;
    let Some(network) = key.value_mut::<NetworkType>() else { return };
    if expires {
        expire_aged(context, name, network);
    }
    if expires || is_renewed {
        network.cache().note_announced();
    }
    reclaim_until(network, deadline);
    book_upkeep(name.bytes(), network);
    drop(key);
    // The signal also fails a `WATCH`, which a mere renewal should not do for nothing.
    if expires || (is_renewed && keyspace.server_info(c"clients").number(c"tracking_clients") > 0) {
        keyspace.signal_modified(name);
    }
}
