//! Lists a cluster's primaries, from one node's reply to `CLUSTER SLOTS`.

use super::node::Node;
use crate::connection::{Endpoint, Refusal, reply};
use anyhow::{Context, Result, bail, ensure};
use reco_base::slot::SLOTS;
use redis::cmd;
use serde_json::Value;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// What one entry of `CLUSTER SLOTS` says of the primary that serves its range of slots.
struct Listed<'a> {
    id: &'a str,
    /// The host that the primary announces. `None` stands for the host that the client has connected to. `?`
    /// means that the cluster is set to announce host names, and this node has none.
    host: Option<&'a str>,
    port: u16,
    /// Further facts as alternating names and values, such as `ip` and `hostname`.
    details: &'a [Value],
}

fn as_number(value: &Value) -> Option<u16> {
    u16::try_from(value.as_u64()?).ok()
}

impl<'a> Listed<'a> {
    fn of(entry: &'a Value) -> Option<(RangeInclusive<u16>, Self)> {
        Some((as_number(&entry[0])?..=as_number(&entry[1])?, Self::of_node(&entry[2])?))
    }

    fn of_node(node: &'a Value) -> Option<Self> {
        Some(Self {
            id: node[2].as_str()?,
            host: node[0].as_str().filter(|host| !host.is_empty()),
            port: as_number(&node[1])?,
            details: node[3].as_array().map_or(&[], Vec::as_slice),
        })
    }

    fn detail(&self, name: &str) -> Option<&'a str> {
        let [_, value] = self.details.as_chunks().0.iter().find(|[field, _]| field == name)?;
        value.as_str().filter(|value| !value.is_empty())
    }

    /// Works out where to reach the primary. One that announces no host is looked for on the host of `asked`.
    /// That cannot be right for two primaries on the same port, so if it `shares_its_port`, its IP address is
    /// used.
    fn endpoint(&self, asked: &Endpoint, shares_its_port: bool) -> Endpoint {
        let host = match self.host {
            Some("?") => self.detail("ip"),
            None if shares_its_port => self.detail("ip"),
            host => host,
        };
        asked.sibling(host, self.port, self.detail("hostname"))
    }
}

/// Asks a node for the cluster's primaries, and returns them sorted by name. `first` supplies the login, and the
/// host of any primary that announces none. Fails if a slot has no primary, or if two primaries announce the same
/// address.
pub(super) fn list_primaries(asked: &mut Node, first: &Endpoint) -> Result<Vec<Node>> {
    Ok(list_nodes(asked, first)?.0)
}

/// Does what [`list_primaries`] does, and also tells where the replicas are.
pub(super) fn list_nodes(asked: &mut Node, first: &Endpoint) -> Result<(Vec<Node>, Vec<Endpoint>)> {
    let entries = asked.call(cmd("CLUSTER").arg("SLOTS")).map_err(|error| match error.is::<Refusal>() {
        true => error.context(format!("{} does not list the cluster's primaries", asked.name)),
        false => error,
    })?;
    let entries: Vec<Value> = reply::plain(entries)?;
    let mut by_id = BTreeMap::new();
    for entry in &entries {
        let (slots, listed) = Listed::of(entry).context("cannot read CLUSTER SLOTS")?;
        by_id.entry(listed.id).or_insert((listed, Vec::new())).1.push(slots);
    }
    let served: usize = by_id.values().flat_map(|(_, slots)| slots).map(ExactSizeIterator::len).sum();
    ensure!(
        served == usize::from(SLOTS),
        "only {served} of the cluster's {SLOTS} slots have a primary, according to {}",
        asked.name
    );

    let mut by_name = BTreeMap::new();
    for (listed, slots) in by_id.values() {
        let shares_its_port = by_id.values().filter(|(other, _)| other.port == listed.port).count() > 1;
        let mut node = Node::new(listed.endpoint(first, shares_its_port));
        node.id = listed.id.into();
        node.slots.clone_from(slots);
        node.slots.sort_by_key(|range| *range.start());
        if let Some(other) = by_name.insert(node.name.clone(), node) {
            bail!(
                "the primaries {} and {} are both announced as {}; give each its own cluster-announce-ip or \
                 cluster-announce-hostname",
                other.id,
                listed.id,
                other.name
            );
        }
    }
    let replicas = entries.iter().flat_map(|entry| entry.as_array().into_iter().flatten().skip(3));
    let replicas: BTreeMap<_, _> =
        replicas.filter_map(Listed::of_node).map(|replica| (replica.id, replica)).collect();
    Ok((
        by_name.into_values().collect(),
        replicas.values().map(|replica| replica.endpoint(first, false)).collect(),
    ))
}
