//! The two kinds of upkeep that both commands and ticks do on a network.

use super::data_types::NetworkType;
use reco_core::feed::Network;
use reco_server::{Context, Text};
use std::time::Instant;

/// Removes the activities that are past `MAXAGE`. Only a primary decides which, and tells the others.
pub fn expire_aged(context: &Context, key: &Text, network: &mut Network) {
    if network.settings().max_age_millis == 0 || context.is_replayed() {
        return;
    }
    if let Some(time) = network.expiry_due(reco_server::unix_millis()) {
        network.expire_before(time);
        context.replicate_record::<NetworkType>(key, &Network::expiry_record(time));
    }
}

/// Takes at least one step.
pub fn reclaim_until(network: &mut Network, deadline: Instant) {
    while network.reclaim_step() && Instant::now() < deadline {}
}
