//! Lists the split networks.

use super::scope::Scope;
use crate::servers::Primaries;
use reco_core::feed::split::network_of;
use std::collections::BTreeSet;

/// The names of the split networks in the scope that have any part on a primary which answers.
pub fn split_networks(primaries: &mut Primaries, scope: &Scope) -> BTreeSet<String> {
    let keys = primaries.each(|node| node.part_keys().unwrap_or_default()).concat();
    let names = keys.iter().map(|key| String::from_utf8_lossy(network_of(key)).into_owned());
    names.filter(|name| name.starts_with(scope.prefix())).collect()
}
