use super::client::Client;
use super::server::{Server, is_valkey};
use super::waiting::wait_until;
use serde_json::Value;
use std::ops::Range;
use std::time::Instant;

const SLOTS: usize = 16384;

/// The primaries come first in `nodes`, with equal ranges of slots in order; then come the replicas,
/// one for each primary in turn.
pub struct Cluster {
    pub nodes: Vec<Server>,
    config: String,
}

fn node(config: &str) -> Server {
    // This catches a key that is looked up in another slot's table.
    let asserts = if is_valkey() { "enable-debug-assert yes" } else { "" };
    Server::with(&format!(
        "cluster-enabled yes\ncluster-allow-replica-migration no\ncluster-node-timeout 60000\n{asserts}\n{config}"
    ))
}

fn nodes_of(server: &Server) -> Vec<Vec<String>> {
    let text = server.client().run("CLUSTER NODES");
    text.as_str().unwrap().lines().map(|line| line.split(' ').map(String::from).collect()).collect()
}

fn myself(server: &Server) -> Vec<String> {
    nodes_of(server).into_iter().find(|fields| fields[2].contains("myself")).unwrap()
}

impl Cluster {
    pub fn start(primaries: usize, replicas_each: usize) -> Self {
        Self::with(primaries, replicas_each, "")
    }

    /// `config` is more lines of each node's redis.conf.
    pub fn with(primaries: usize, replicas_each: usize, config: &str) -> Self {
        let nodes = (0..primaries * (1 + replicas_each)).map(|_| node(config)).collect();
        let cluster = Self { nodes, config: config.into() };
        for (at, primary) in cluster.nodes[..primaries].iter().enumerate() {
            let (first, next) = (SLOTS * at / primaries, SLOTS * (at + 1) / primaries);
            primary.client().run(&format!("CLUSTER ADDSLOTSRANGE {first} {}", next - 1));
            primary.client().run(&format!("CLUSTER SET-CONFIG-EPOCH {}", at + 1));
        }
        (0..cluster.nodes.len()).for_each(|at| cluster.introduce(at));
        cluster.await_agreement();
        for (at, replica) in cluster.nodes.iter().enumerate().skip(primaries) {
            replica.client().run(&format!("CLUSTER REPLICATE {}", cluster.id(at % primaries)));
        }
        for replica in &cluster.nodes[primaries..] {
            wait_until("the replica is in sync", || replica.client().info("master_link_status") == "up");
        }
        cluster.await_agreement();
        cluster
    }

    fn introduce(&self, at: usize) {
        let fields = myself(&self.nodes[at]);
        let bus = fields[1].split(['@', ',']).nth(1).unwrap();
        for other in &self.nodes[..at] {
            other
                .client()
                .run(&format!("CLUSTER MEET 127.0.0.1 {} {bus}", self.nodes[at].port_for_servers()));
        }
    }

    /// Adds a primary without slots, and gives its place in `nodes`.
    pub fn add_node(&mut self) -> usize {
        self.nodes.push(node(&self.config));
        self.introduce(self.nodes.len() - 1);
        self.await_agreement();
        self.nodes.len() - 1
    }

    pub fn id(&self, at: usize) -> String {
        myself(&self.nodes[at]).remove(0)
    }

    /// Waits until every node knows every other's role and slots.
    pub fn await_agreement(&self) {
        let view = |server| {
            let lines = nodes_of(server)
                .into_iter()
                .map(|fields| [&fields[..1], &fields[3..4], &fields[8..]].concat());
            lines.collect::<std::collections::BTreeSet<_>>()
        };
        let is_up = |server: &Server| {
            server.client().run("CLUSTER INFO").as_str().unwrap().contains("cluster_state:ok")
        };
        wait_until("the nodes agree", || {
            let first = view(&self.nodes[0]);
            first.len() == self.nodes.len()
                && self.nodes.iter().all(|node| view(node) == first && is_up(node))
        });
    }

    pub fn primaries(&self) -> Vec<&Server> {
        self.nodes.iter().filter(|node| myself(node)[2].contains("master")).collect()
    }

    pub fn slot_of(&self, key: &str) -> usize {
        self.nodes[0].client().int(&("CLUSTER KEYSLOT", key)) as usize
    }

    /// The place in `nodes` of the key's primary.
    pub fn place_of(&self, key: &str) -> usize {
        self.place_of_slot(self.slot_of(key))
    }

    pub fn place_of_slot(&self, slot: usize) -> usize {
        let (slot, ranges) = (slot as u64, self.nodes[0].client().run("CLUSTER SLOTS"));
        let holds = |range: &&Value| (range[0].as_u64()..=range[1].as_u64()).contains(&Some(slot));
        let port = &ranges.as_array().unwrap().iter().find(holds).unwrap()[2][1];
        self.nodes.iter().position(|node| *port == node.port).unwrap()
    }

    pub fn owner_of(&self, key: &str) -> &Server {
        &self.nodes[self.place_of(key)]
    }

    pub fn begin_moving(&self, from: usize, to: usize, slots: Range<usize>) {
        for (node, state, other) in [(to, "IMPORTING", self.id(from)), (from, "MIGRATING", self.id(to))] {
            self.nodes[node]
                .client()
                .run_all(slots.clone().map(|slot| format!("CLUSTER SETSLOT {slot} {state} {other}")));
        }
    }

    /// Leaves the slot with its old owner.
    pub fn move_keys(&self, from: usize, to: usize, slot: usize) {
        migrate_keys(&mut self.nodes[from].client(), slot, self.nodes[to].port);
    }

    pub fn finish_moving(&self, from: usize, to: usize, slots: Range<usize>) {
        let (mut source, id) = (self.nodes[from].client(), self.id(to));
        for slot in slots.clone() {
            migrate_keys(&mut source, slot, self.nodes[to].port);
        }
        for node in [to, from] {
            self.nodes[node]
                .client()
                .run_all(slots.clone().map(|slot| format!("CLUSTER SETSLOT {slot} NODE {id}")));
        }
        self.await_agreement();
    }

    /// Key by key, as `redis-cli --cluster reshard` does.
    pub fn move_slots(&self, from: usize, to: usize, slots: Range<usize>) {
        self.begin_moving(from, to, slots.clone());
        self.finish_moving(from, to, slots);
    }

    /// Promotes a replica, once it has caught up.
    pub fn fail_over(&self, replica: usize) {
        let mut client = self.nodes[replica].client();
        // The server gives up on a manual failover after five seconds, which a busy machine can take.
        let mut asked: Option<Instant> = None;
        wait_until("the replica is promoted", || {
            if asked.is_none_or(|asked| asked.elapsed().as_secs() > 6) {
                asked = client.attempt("CLUSTER FAILOVER").ok().map(|_| Instant::now());
            }
            client.info("role") == "master"
        });
        self.await_agreement();
    }
}

fn migrate_keys(source: &mut Client, slot: usize, port: u16) {
    let keys: Vec<String> =
        serde_json::from_value(source.run(&format!("CLUSTER GETKEYSINSLOT {slot} 100000"))).unwrap();
    if !keys.is_empty() {
        let start = ["MIGRATE", "127.0.0.1", &port.to_string(), "", "0", "60000", "KEYS"].map(String::from);
        source.run(&[&start[..], &keys].concat());
    }
}
