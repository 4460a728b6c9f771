//! The servers to work on: the one given, or every primary of its cluster that has slots.

use super::node::{Mode, Node};
use super::sentinel;
use super::slots::list_primaries;
use crate::connection::{ConnectionOptions, Endpoint, Misuse};
use anyhow::{Result, ensure};
use std::time::Duration;

/// How long to wait for the news of a moved slot to reach the other nodes.
pub(super) const SETTLING_TIME: Duration = Duration::from_millis(100);
/// How often one operation starts again because slots have moved. A resharding can move one slot after another
/// for hours, and the operation must end meanwhile.
const MOST_CATCH_UPS: usize = 20;

/// The servers that an operation works on: the one that the user has named or, if that is a node of a cluster,
/// every primary that has slots.
pub struct Primaries {
    pub nodes: Vec<Node>,
    pub is_cluster: bool,
    /// Whether the one server is a replica outside a cluster, which can only be read.
    is_replica: bool,
    /// The server that the user has named. A cluster's primaries are reached with its login and TLS settings.
    pub(super) first: Endpoint,
    /// How often [`catch_up`](Self::catch_up) has found that slots had moved.
    catch_ups: usize,
}

impl Primaries {
    /// Connects to the server that the options name and, if it belongs to a cluster, lists the cluster's
    /// primaries.
    pub fn find(options: &ConnectionOptions) -> Result<Self> {
        let endpoint = options.endpoint().map_err(Misuse::of)?;
        let mut named = match &options.sentinels {
            Some(sentinels) => sentinel::find_primary(sentinels, &endpoint)?,
            None => Node::new(endpoint),
        };
        let hello = named.hello()?;
        let first = named.endpoint.clone();
        let is_cluster = hello.mode == Mode::Cluster;
        let nodes = if is_cluster { list_primaries(&mut named, &first)? } else { vec![named] };
        Ok(Self { nodes, is_cluster, is_replica: !is_cluster && hello.is_replica(), first, catch_ups: 0 })
    }

    /// Does what [`find`](Self::find) does, but fails if the server is a replica.
    pub fn find_writable(options: &ConnectionOptions) -> Result<Self> {
        let found = Self::find(options)?;
        ensure!(!found.is_replica, "{} is a replica; connect to its primary", found.nodes[0].name);
        Ok(found)
    }

    /// Makes another `Primaries` for the same servers, with connections of its own, for use on another thread.
    pub fn twin(&self) -> Self {
        Self { nodes: self.nodes.iter().map(Node::twin).collect(), first: self.first.clone(), ..*self }
    }

    /// Lists a cluster's primaries again. If no node gives the list, the old one stays.
    pub fn refresh(&mut self) {
        if !self.is_cluster {
            return;
        }
        let mut answering = self.nodes.iter().filter(|node| !node.is_lost()).map(Node::twin);
        if let Some(listed) = answering.find_map(|mut node| list_primaries(&mut node, &self.first).ok()) {
            self.adopt(listed);
        }
    }

    /// Replaces the nodes by a newer list of them. A node that is on both lists takes its new slots, but keeps
    /// its connection, or stays lost.
    pub(super) fn adopt(&mut self, listed: Vec<Node>) {
        let mut known = std::mem::replace(&mut self.nodes, listed);
        for node in &mut self.nodes {
            if let Some(place) = known.iter().position(|old| old.id == node.id && old.name == node.name) {
                let slots = std::mem::replace(node, known.swap_remove(place)).slots;
                node.slots = slots;
            }
        }
    }

    /// Asks each primary whether its slots have changed. If any have, it lists the primaries again and returns
    /// true. The answers that the nodes gave while slots moved may not fit together, so the caller should then
    /// ask again.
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

    /// Returns the position in `nodes` of the primary that serves the slot.
    pub(super) fn owner_of_slot(&self, slot: u16) -> usize {
        self.nodes.iter().position(|node| node.owns_slot(slot)).expect("every slot has a primary")
    }

    /// Closes all connections, so that the next commands connect afresh. Call this after a wait in which the
    /// servers may have closed them as idle.
    pub fn hang_up(&mut self) {
        self.nodes.iter_mut().for_each(Node::hang_up);
    }

    /// Lists the keys of the loaded indexes and shards on all the primaries that answer.
    pub fn index_keys(&mut self) -> Vec<String> {
        self.each(|node| node.index_keys().unwrap_or_default()).concat()
    }

    /// Runs `work` for every node, each on a thread of its own, and returns the results in the order of `nodes`.
    pub fn each<R: Send>(&mut self, work: impl Fn(&mut Node) -> R + Sync) -> Vec<R> {
        let work = &work;
        let run = |node: &mut Node| {
            let result = work(node);
            // The connection may now be idle for any time, while a slower node works or the next file is read.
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
