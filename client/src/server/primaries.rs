//! The servers to work on: the one given, or every primary of its cluster that has slots.

use super::node::Node;
use super::options::ConnectionOptions;
use super::refusal::Refusal;
use super::reply;
use anyhow::{Context, Result, ensure};
use reco_base::slot::{SLOTS, slot_of};
use redis::cmd;
use serde_json::Value;
use std::collections::BTreeMap;

pub struct Primaries {
    pub nodes: Vec<Node>,
    pub is_cluster: bool,
    /// The server is a replica outside a cluster, so it can only be looked at.
    is_replica: bool,
}

/// The start of an entry of `CLUSTER SLOTS`: the range, and its primary's host and port.
fn slot_range(entry: &Value) -> Option<(u16, u16, Option<&str>, u16)> {
    let number = |value: &Value| u16::try_from(value.as_u64()?).ok();
    let host = entry[2][0].as_str().filter(|host| !["", "?"].contains(host));
    Some((number(&entry[0])?, number(&entry[1])?, host, number(&entry[2][1])?))
}

/// The `cluster-announce-hostname` of the primary in that entry.
fn announced_name(entry: &Value) -> Option<&str> {
    let details = entry[2][3].as_array()?;
    details.as_chunks().0.iter().find(|[field, _]| field == "hostname")?[1].as_str()
}

impl Primaries {
    pub fn find(options: &ConnectionOptions) -> Result<Self> {
        let mut first = options.first_node()?;
        let hello = first.hello()?;
        if hello.mode != "cluster" {
            return Ok(Self { nodes: vec![first], is_cluster: false, is_replica: hello.role == "replica" });
        }
        let entries =
            first.call(cmd("CLUSTER").arg("SLOTS")).map_err(|error| match error.is::<Refusal>() {
                true => error.context(format!("{} does not list the cluster's primaries", first.name)),
                false => error,
            })?;
        let mut nodes = BTreeMap::new();
        for entry in reply::plain::<Vec<Value>>(entries)? {
            let (start, end, host, port) = slot_range(&entry).context("cannot read CLUSTER SLOTS")?;
            let node = Node::new(first.endpoint.sibling(host, port, announced_name(&entry)));
            nodes.entry(node.name.clone()).or_insert(node).slots.push(start..=end);
        }
        let served: usize = nodes.values().flat_map(|node| &node.slots).map(ExactSizeIterator::len).sum();
        ensure!(
            served == usize::from(SLOTS),
            "only {served} of the cluster's {SLOTS} slots have a primary, according to {}",
            first.name
        );
        Ok(Self { nodes: nodes.into_values().collect(), is_cluster: true, is_replica: false })
    }

    pub fn find_writable(options: &ConnectionOptions) -> Result<Self> {
        let found = Self::find(options)?;
        ensure!(!found.is_replica, "{} is a replica; connect to its primary", found.nodes[0].name);
        Ok(found)
    }

    /// The place among the nodes of the one that serves the key.
    pub fn owner_of(&self, key: &[u8]) -> usize {
        self.nodes.iter().position(|node| node.owns(key)).expect("every slot has a primary")
    }

    /// After work that may have outlasted the servers' `timeout`.
    pub fn hang_up(&mut self) {
        self.nodes.iter_mut().for_each(Node::hang_up);
    }

    /// Of those that answer.
    pub fn index_keys(&mut self) -> Vec<String> {
        self.each(|node| node.index_keys().unwrap_or_default()).concat()
    }

    /// Works on all nodes side by side, and gives the results in their order.
    pub fn each<R: Send>(&mut self, work: impl Fn(&mut Node) -> R + Sync) -> Vec<R> {
        let work = &work;
        let run = |node: &mut Node| {
            let result = work(node);
            // The slowest node, or the next file, can keep this one waiting for any time.
            node.hang_up();
            result
        };
        std::thread::scope(|scope| {
            let threads: Vec<_> = self.nodes.iter_mut().map(|node| scope.spawn(move || run(node))).collect();
            let results = threads.into_iter().map(|thread| thread.join());
            results.map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
        })
    }
}

impl Node {
    /// Whether the key is in one of this node's slots. A server outside a cluster has none, and every key.
    pub fn owns(&self, key: impl AsRef<[u8]>) -> bool {
        let slot = slot_of(key.as_ref());
        self.slots.is_empty() || self.slots.iter().any(|range| range.contains(&slot))
    }

    /// A key for a shard of `index` in one of this node's slots. `index` has no hash tag of its own.
    pub fn shard_key(&self, index: &str) -> Option<String> {
        // These numbers reach every slot.
        (0..1_000_000).map(|tag| format!("{index}{{{tag}}}")).find(|key| self.owns(key))
    }

    /// The index keys of the chosen database.
    pub fn index_keys(&mut self) -> Result<Vec<String>> {
        reply::plain(self.call(&cmd("RECO.INDEXES"))?)
    }
}
