//! Opens a network's key, and does what follows each write: replication, upkeep and the event.

use crate::types::{NetworkType, book_upkeep, expire_aged, reclaim_until, value_of, wrong_type};
use reco_base::error::Result;
use reco_base::record::Stored;
use reco_base::reply::Reply;
use reco_core::feed::Network;
use reco_server::{Call, KeyType, Replicator, Text};
use std::ffi::CStr;
use std::time::{Duration, Instant};

const NETWORK: &str = "a feed network";

/// A kind of write.
#[derive(Clone, Copy)]
pub struct Write {
    event: &'static CStr,
    /// How long it goes on freeing what has been removed. Ticks do the rest.
    reclaims_for: Duration,
}

impl Write {
    pub const fn usual(event: &'static CStr) -> Self {
        Self { event, reclaims_for: Duration::from_micros(10) }
    }

    /// One that can remove much.
    pub const fn sweeping(event: &'static CStr) -> Self {
        Self { event, reclaims_for: Duration::from_micros(500) }
    }

    fn follow_up(self, replicator: &Replicator, name: &Text, network: &mut Network) {
        expire_aged(replicator, name, network);
        if network.is_reclaiming() {
            if network.is_small() {
                network.reclaim_all();
            } else {
                reclaim_until(network, Instant::now() + self.reclaims_for);
            }
        }
        network.cache().note_announced();
        book_upkeep(name.bytes(), network);
    }

    /// Applies a change that creates the network if need be, and replicates the command as it was sent.
    pub fn apply<R: Reply>(
        self,
        call: &mut Call,
        name: &Text,
        change: impl FnOnce(&mut Network) -> Result<R>,
    ) -> Result<()> {
        let reply =
            self.apply_and_replicate(call, name, change, |replicator, _| replicator.replicate_verbatim())?;
        call.reply(reply)
    }

    /// The same, for a caller that replicates the outcome, and replies.
    pub fn apply_and_replicate<T>(
        self,
        call: &mut Call,
        name: &Text,
        change: impl FnOnce(&mut Network) -> Result<T>,
        replicate: impl FnOnce(&Replicator, &T),
    ) -> Result<T> {
        let replicator = call.replicator();
        let mut key = call.write(name);
        let outcome = match (key.kind(), key.value_mut::<NetworkType>()) {
            (_, Some(network)) => {
                let outcome = change(network)?;
                replicate(&replicator, &outcome);
                self.follow_up(&replicator, name, network);
                outcome
            }
            (KeyType::Missing, None) => {
                // Only format 1 left it to a replayed command to create the network.
                let is_replayed = replicator.is_replayed();
                let mut network = if is_replayed { Network::without_reserve() } else { Network::default() };
                let outcome = change(&mut network)?;
                if !is_replayed {
                    Network::default()
                        .records(&mut |record| replicator.replicate_record::<NetworkType>(name, record));
                }
                replicate(&replicator, &outcome);
                key.set_value::<NetworkType>(network);
                outcome
            }
            _ => return Err(wrong_type(&key, NETWORK)),
        };
        drop(key);
        call.announce(self.event, name);
        Ok(outcome)
    }

    /// Applies a change that creates no network, and that gives `None` if it found nothing to change.
    pub fn apply_to_existing<T>(
        self,
        call: &mut Call,
        name: &Text,
        change: impl FnOnce(&mut Network) -> Option<T>,
    ) -> Result<Option<T>> {
        self.apply_to_existing_and_replicate(call, name, change, |replicator, _| {
            replicator.replicate_verbatim()
        })
    }

    /// The same, for a caller that replicates the outcome.
    pub fn apply_to_existing_and_replicate<T>(
        self,
        call: &mut Call,
        name: &Text,
        change: impl FnOnce(&mut Network) -> Option<T>,
        replicate: impl FnOnce(&Replicator, &T),
    ) -> Result<Option<T>> {
        let replicator = call.replicator();
        let mut key = call.write(name);
        value_of::<NetworkType>(&key, NETWORK)?;
        let Some(network) = key.value_mut::<NetworkType>() else { return Ok(None) };
        let Some(outcome) = change(network) else { return Ok(None) };
        replicate(&replicator, &outcome);
        self.follow_up(&replicator, name, network);
        drop(key);
        call.announce(self.event, name);
        Ok(Some(outcome))
    }
}

/// A missing key reads as an empty network.
pub fn with_network(call: &Call, key: &Text, read: impl FnOnce(&Network) -> Result<()>) -> Result<()> {
    match value_of::<NetworkType>(&call.read(key), NETWORK)? {
        Some(network) => read(network),
        None => read(&Network::default()),
    }
}
