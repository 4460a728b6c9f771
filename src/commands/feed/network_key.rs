//! Opens a network's key, and does what follows each write: expiry, replication and the event.

use crate::types::{NetworkType, value_of, wrong_type};
use reco_base::error::Result;
use reco_base::reply::Reply;
use reco_core::feed::Network;
use reco_server::{Call, KeyType, Replicator, Text};
use std::ffi::CStr;

const NETWORK: &str = "a feed network";

/// More than a write can add, and few enough to go unnoticed.
const EXPIRED_BY_EACH_WRITE: usize = 64;

/// Removes activities that are past `MAXAGE`. Only a primary decides which, and tells the others.
pub fn expire(replicator: &Replicator, key: &Text, network: &mut Network, most: usize) {
    if network.settings().max_age_millis == 0 || replicator.is_replayed() {
        return;
    }
    let count = network.count_expired(reco_server::unix_millis(), most);
    if count > 0 {
        network.expire(count);
        replicator.replicate_record::<NetworkType>(key, &Network::expiry_record(count));
    }
}

/// A missing key reads as an empty network.
pub fn with_network(call: &Call, key: &Text, read: impl FnOnce(&Network) -> Result<()>) -> Result<()> {
    match value_of::<NetworkType>(&call.read(key), NETWORK)? {
        Some(network) => read(network),
        None => read(&Network::default()),
    }
}

/// Applies a change that creates the network if need be, and that replicates itself.
pub fn write<R: Reply>(
    call: &mut Call,
    name: &Text,
    event: &CStr,
    change: impl FnOnce(&mut Network) -> Result<R>,
) -> Result<()> {
    let replicator = call.replicator();
    let mut key = call.write(name);
    let reply = match (key.kind(), key.value_mut::<NetworkType>()) {
        (_, Some(network)) => {
            let reply = change(network)?;
            expire(&replicator, name, network, EXPIRED_BY_EACH_WRITE);
            reply
        }
        (KeyType::Missing, None) => {
            let mut network = Network::default();
            let reply = change(&mut network)?;
            key.set_value::<NetworkType>(network);
            reply
        }
        _ => return Err(wrong_type(&key, NETWORK)),
    };
    drop(key);
    call.announce(event, name);
    call.reply(reply)
}

/// The same, for a change that does not depend on the clock.
pub fn write_verbatim<R: Reply>(
    call: &mut Call,
    name: &Text,
    event: &CStr,
    change: impl FnOnce(&mut Network) -> Result<R>,
) -> Result<()> {
    let replicator = call.replicator();
    write(call, name, event, |network| {
        let reply = change(network)?;
        replicator.replicate_verbatim();
        Ok(reply)
    })
}

/// Applies a removal, which gives its reply if it changed anything.
pub fn write_removal(
    call: &mut Call,
    name: &Text,
    event: &CStr,
    removal: impl FnOnce(&mut Network) -> Option<usize>,
) -> Result<()> {
    let replicator = call.replicator();
    let mut key = call.write(name);
    value_of::<NetworkType>(&key, NETWORK)?;
    let mut removed = None;
    if let Some(network) = key.value_mut::<NetworkType>() {
        removed = removal(network);
        if removed.is_some() {
            replicator.replicate_verbatim();
            expire(&replicator, name, network, EXPIRED_BY_EACH_WRITE);
        }
    }
    drop(key);
    if removed.is_some() {
        call.announce(event, name);
    }
    call.reply(removed.unwrap_or(0))
}
