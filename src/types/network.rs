//! Makes the feed network a data type. Its upkeep frees the memory of what has been removed, expires the activities
//! that are older than `MAXAGE`, and tells client-side caches when a stored newsfeed is due to be made again.
//!
//! Freeing changes nothing that a client can see, so it also takes place on a replica and during a write pause.

use super::model::{CreatedByWrites, Creation, Hooks, Listed, Model, Tended, TypeOf, UpkeepTurn};
use reco_base::record::Stored;
use reco_core::feed::Network;
use reco_server::{Context, Text, TypeHandle};
use std::ffi::CStr;
use std::sync::Weak;
use std::time::{Duration, Instant};

/// The shortest wait before upkeep expires activities. It lets several expire together, so that an idle network
/// replicates few expiries.
const LEAST_MILLIS_BETWEEN_EXPIRIES: i64 = 1000;
/// The most allocations that a network may have and still be freed on the main thread. Freeing this many takes about a
/// millisecond.
const MOST_ALLOCATIONS_FREED_IN_PLACE: usize = 20_000;

/// The data type of keys that hold a feed network.
pub type NetworkType = TypeOf<Network>;

impl Model for Network {
    const NAME: &CStr = c"recofeed1";
    const DESCRIPTION: &str = "a feed network";

    fn handle() -> &'static TypeHandle<NetworkType> {
        static HANDLE: TypeHandle<NetworkType> = TypeHandle::unregistered();
        &HANDLE
    }

    fn free(self: Box<Self>) {
        free_when_suitable(self);
    }
}

impl CreatedByWrites for Network {
    const CREATION: Creation = Creation::AsRecords;

    /// Only format 1 leaves it to a replayed write to create a network, and a network of that format has no `RESERVE`.
    fn blank(is_replayed: bool) -> Self {
        Self::for_first_write(is_replayed)
    }
}

impl Hooks for Network {
    fn listed_identity(&self) -> Option<(Listed, Weak<()>)> {
        Some((Listed::Network, self.identity()))
    }

    /// Runs after changes from a primary or an AOF have been applied. Frees the memory of the activities and entities
    /// that they removed, if the network is small enough for that to be quick.
    fn took_records(&mut self) {
        if self.is_small() {
            self.reclaim_all();
        }
    }

    fn after_write(&mut self, context: &Context, key: &Text, time_allowed: Duration) {
        tend_after_write::<Self>(self, context, key, time_allowed);
    }

    /// Asks for upkeep at once while there is memory to free. Otherwise it waits until an activity expires or a stored
    /// newsfeed is due to be made again.
    fn wait_before_upkeep(&self) -> Option<Duration> {
        if self.is_reclaiming() {
            return Some(Duration::ZERO);
        }
        let (expiry, renewal) = (self.next_expiry(), self.cache().renewal());
        if expiry.is_none() && renewal.is_none() {
            return None;
        }
        let now = reco_server::unix_millis();
        let until_expiry = expiry.map_or(i64::MAX, |time| (time - now).max(LEAST_MILLIS_BETWEEN_EXPIRIES));
        let until_renewal = renewal.map_or(i64::MAX, |time| time - now);
        Some(Duration::from_millis(until_expiry.min(until_renewal).max(0) as u64))
    }

    /// Returns true if activities are due to expire, and all earlier removals have been freed. Without the second
    /// condition, every turn of a long spell of freeing could replicate another expiry.
    fn has_write_due(&self, now: i64) -> bool {
        self.expiry_due(now).is_some() && !self.is_reclaiming()
    }

    fn upkeep(&mut self, turn: &UpkeepTurn) -> Tended {
        tend::<Self>(self, turn)
    }
}

/// Frees a large network or part in the background, so that `DEL`, a TTL or a flush holds the server no longer than
/// `UNLINK` does.
pub(super) fn free_when_suitable(value: Box<impl Stored>) {
    if value.allocations() > MOST_ALLOCATIONS_FREED_IN_PLACE {
        reco_server::free_large(value);
    }
}

/// Expires old activities, and frees what has been removed: all of it in a small network, and otherwise as much as the
/// time allows. `M` is the model of the key's value, which is the network or a part that holds it.
pub(super) fn tend_after_write<M: Model>(
    network: &mut Network,
    context: &Context,
    key: &Text,
    time_allowed: Duration,
) {
    expire_aged::<M>(context, key, network);
    if network.is_reclaiming() {
        if network.is_small() {
            network.reclaim_all();
        } else {
            reclaim_until(network, Instant::now() + time_allowed);
        }
    }
    // The write is about to be announced, which makes client-side caches drop this network's pages.
    network.cache().note_announced();
}

/// Takes a turn of upkeep. `M` is the model of the key's value.
pub(super) fn tend<M: Model>(network: &mut Network, turn: &UpkeepTurn) -> Tended {
    let tended = if turn.may_write {
        expire_aged::<M>(turn.context, turn.key, network);
        network.cache().note_announced();
        Tended::ValueChanged
    } else if network.cache().renewal().is_some_and(|time| time <= turn.now) {
        network.cache().note_announced();
        Tended::RepliesChanged
    } else {
        Tended::Unseen
    };
    reclaim_until(network, turn.deadline);
    tended
}

/// Removes the activities that are older than `MAXAGE`, and replicates the time before which they were removed. It does
/// nothing in a replayed command, because only a primary decides what has expired.
pub fn expire_aged<M: Model>(context: &Context, key: &Text, network: &mut Network) {
    if network.settings().max_age_millis == 0 || context.is_replayed() {
        return;
    }
    if let Some(time) = network.expiry_due(reco_server::unix_millis()) {
        network.expire_before(time);
        context.replicate_record::<TypeOf<M>>(key, &Network::expiry_record(time));
    }
}

/// Frees what has been removed from the network, until all is freed or the deadline has come. It takes at least one
/// step.
fn reclaim_until(network: &mut Network, deadline: Instant) {
    while network.reclaim_step() && Instant::now() < deadline {}
}
