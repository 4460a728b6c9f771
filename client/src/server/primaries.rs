//! The servers to work on: the one given, or every primary of its cluster that has slots.

use super::endpoint::Endpoint;
use super::node::Node;
use super::options::ConnectionOptions;
use super::reply;
use super::slots::list_primaries;
use anyhow::{Result, ensure};
use reco_base::slot::slot_of;
use redis::cmd;
use std::time::Duration;

/// Time for the news of a moved slot to reach the other nodes.
pub(super) const SETTLING_TIME: Duration = Duration::from_millis(100);
/// A resharding can move one slot after another for hours, and a command must end meanwhile.
const MOST_CATCH_UPS: usize = 20;

pub struct Primaries {
    pub nodes: Vec<Node>,
    pub is_cluster: bool,
    /// The server is a replica outside a cluster, so it can only be looked at.
    is_replica: bool,
    /// The server that the user named.
    pub(super) first: Endpoint,
    catch_ups: usize,
}

impl Primaries {
    pub fn find(options: &ConnectionOptions) -> Result<Self> {
        let mut named = options.first_node()?;
        let hello = named.hello()?;
        let first = named.endpoint.clone();
        let is_cluster = hello.mode == "cluster";
        let nodes = if is_cluster { list_primaries(&mut named, &first)? } else { vec![named] };
        Ok(Self {
            nodes,
            is_cluster,
            is_replica: !is_cluster && hello.role == "replica",
            first,
            catch_ups: 0,
        })
    }

    /// The same servers on connections of their own, for another thread.
    pub fn twin(&self) -> Self {
        Self { nodes: self.nodes.iter().map(Node::twin).collect(), first: self.first.clone(), ..*self }
    }

    /// Lists a cluster's primaries again. If no node lists them, the old list stays.
    pub fn refresh(&mut self) {
        if !self.is_cluster {
            return;
        }
        let mut answering = self.nodes.iter().filter(|node| !node.is_lost()).map(Node::twin);
        if let Some(listed) = answering.find_map(|mut node| list_primaries(&mut node, &self.first).ok()) {
            self.adopt(listed);
        }
    }

    /// A node that stays keeps its connection, or the memory that it is lost.
    pub(super) fn adopt(&mut self, listed: Vec<Node>) {
        let mut known = std::mem::replace(&mut self.nodes, listed);
        for node in &mut self.nodes {
            if let Some(place) = known.iter().position(|old| old.id == node.id && old.name == node.name) {
                let slots = std::mem::replace(node, known.swap_remove(place)).slots;
                node.slots = slots;
            }
        }
    }

    /// Gives true, with the primaries listed again, if any of them no longer has the slots that it had. What
    /// they have said meanwhile may then not fit together, and should be asked again.
    pub fn catch_up(&mut self) -> bool {
        if !self.is_cluster || self.catch_ups == MOST_CATCH_UPS {
            return false;
        }
        let first = self.first.clone();
        let has_other_slots = |node: &mut Node| {
            let Ok(listed) = list_primaries(node, &first) else { return false };
            !listed.iter().any(|itself| itself.id == node.id && itself.slots == node.slots)
        };
        if !self.each(has_other_slots).contains(&true) {
            return false;
        }
        self.catch_ups += 1;
        std::thread::sleep(SETTLING_TIME);
        self.refresh();
        true
    }

    pub fn find_writable(options: &ConnectionOptions) -> Result<Self> {
        let found = Self::find(options)?;
        ensure!(!found.is_replica, "{} is a replica; connect to its primary", found.nodes[0].name);
        Ok(found)
    }

    /// The place among the nodes of the one that serves the slot.
    pub(super) fn owner_of_slot(&self, slot: u16) -> usize {
        self.nodes.iter().position(|node| node.owns_slot(slot)).expect("every slot has a primary")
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
        self.owns_slot(slot_of(key.as_ref()))
    }

    fn owns_slot(&self, slot: u16) -> bool {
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
