//! Opens a network's key for a read.

use crate::types::{Model, NetworkType, value_of};
use reco_base::error::Result;
use reco_core::feed::Network;
use reco_server::{Call, Text};

/// Lends the key's network to `read`. A missing key reads as an empty network.
pub fn with_network(call: &Call, key: &Text, read: impl FnOnce(&Network) -> Result<()>) -> Result<()> {
    match value_of::<NetworkType>(&call.read(key), Network::DESCRIPTION)? {
        Some(network) => read(network),
        None => read(&Network::default()),
    }
}
