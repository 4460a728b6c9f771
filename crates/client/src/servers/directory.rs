//! Keeps track of where the primaries are, for a program that runs for long and makes its own connections to them.

use super::node::Node;
use super::primaries::Primaries;
use super::sentinel;
use super::slots::list_nodes;
use crate::connection::{ConnectionOptions, Endpoint, SentinelOptions};
use anyhow::Result;
use redis::ConnectionAddr;
use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

/// How long a server may take to tell where the primaries are. Another is asked then, so it is short.
const TIMEOUT: Duration = Duration::from_secs(2);

/// Where one server is, and how to secure a connection to it.
#[derive(Clone)]
pub struct Address(Endpoint);

/// The socket on which a server listens.
pub enum Socket<'a> {
    Tcp(&'a str, u16),
    Unix(&'a Path),
}

impl Address {
    /// The address as messages show it. No two servers have the same.
    pub fn name(&self) -> String {
        self.0.address.to_string()
    }

    pub fn socket(&self) -> std::io::Result<Socket<'_>> {
        match &self.0.address {
            ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } => {
                Ok(Socket::Tcp(host, *port))
            }
            ConnectionAddr::Unix(path) => Ok(Socket::Unix(path)),
            _ => Err(std::io::ErrorKind::Unsupported.into()),
        }
    }

    /// The configuration of a TLS session with the server, and the name to ask for. `None` without TLS.
    pub fn tls(&self) -> std::io::Result<Option<(Arc<ClientConfig>, ServerName<'static>)>> {
        self.0.tls.as_ref().map(|tls| tls.configure(&self.0.names)).transpose()
    }

    /// The number of the database that the options name.
    pub fn db(&self) -> i64 {
        self.0.db
    }

    /// The user and the password that the options name. A missing user is the default one.
    pub fn credentials(&self) -> (Option<&str>, &str) {
        self.0.login.credentials()
    }

    /// The server to which this one has redirected a command, by its `host:port`.
    pub fn redirected_to(&self, address: &str) -> Option<Self> {
        self.0.redirected_to(address).map(Self)
    }
}

/// A primary with the slots that it serves. Outside a cluster the list is empty, and it serves every key.
pub struct Primary {
    pub address: Address,
    pub slots: Vec<RangeInclusive<u16>>,
}

impl Primary {
    fn of(node: &Node) -> Self {
        Self { address: Address(node.endpoint.clone()), slots: node.slots.clone() }
    }
}

/// The way to learn where the primaries are now.
pub struct Directory {
    /// The server that the user has named.
    first: Endpoint,
    sentinels: Option<(SentinelOptions, Endpoint)>,
    /// The node of a cluster that is asked, or `None` outside a cluster.
    informant: Option<Node>,
    /// All the nodes that the cluster has listed, which take turns as the informant.
    nodes: Vec<Endpoint>,
    turn: usize,
}

impl Directory {
    /// Connects as any operation does, and gives the present primaries too.
    pub fn open(options: &ConnectionOptions) -> Result<(Self, Vec<Primary>)> {
        let found = Primaries::find_writable(options)?;
        let first = Endpoint { timeout: TIMEOUT, ..found.first.clone() };
        let of_sentinels = Endpoint { timeout: TIMEOUT, login: first.login.clone(), ..options.endpoint()? };
        let sentinels = options.sentinels.clone().map(|sentinels| (sentinels, of_sentinels));
        let informant = found.is_cluster.then(|| Node::new(first.clone()));
        let mut directory = Self { first, sentinels, informant, nodes: Vec::new(), turn: 0 };
        let primaries =
            directory.look_again(false)?.unwrap_or_else(|| found.nodes.iter().map(Primary::of).collect());
        Ok((directory, primaries))
    }

    /// Asks where the primaries are, or gives `None` for one server that nothing can replace. If the last answer
    /// `is_doubted`, another node of a cluster is asked.
    pub fn look_again(&mut self, is_doubted: bool) -> Result<Option<Vec<Primary>>> {
        if let Some((sentinels, servers)) = &self.sentinels {
            return Ok(Some(vec![Primary::of(&sentinel::find_primary(sentinels, servers)?)]));
        }
        let Some(informant) = &mut self.informant else { return Ok(None) };
        if is_doubted || informant.is_lost() {
            self.turn = (self.turn + 1) % (self.nodes.len() + 1);
            *informant = Node::new(self.nodes.get(self.turn).unwrap_or(&self.first).clone());
        }
        let (primaries, replicas) = list_nodes(informant, &self.first)?;
        self.nodes = primaries.iter().map(|node| node.endpoint.clone()).chain(replicas).collect();
        Ok(Some(primaries.iter().map(Primary::of).collect()))
    }
}
