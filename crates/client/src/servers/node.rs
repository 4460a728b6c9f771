//! One server: its connection, and a plain sentence for each way in which the connection can fail.

use crate::connection::{Connection, Endpoint, Refusal, RefusalKind, Unusable, reply};
use anyhow::{Error, Result, anyhow, bail};
use reco_base::slot::slot_of;
use redis::{Cmd, InfoDict, RedisError, RedisResult, Value, cmd};
use serde::Deserialize;
use std::ops::RangeInclusive;
use std::time::Duration;

/// How many bytes of a large argument are written between two reports of progress.
const UPLOAD_CHUNK: usize = 256 << 10;
/// How long a connection can be left idle without the server closing it. The server's `timeout` setting is in whole
/// seconds, so it cannot be shorter than this.
pub const SAFE_IDLE_TIME: Duration = Duration::from_millis(900);

/// The state of a node's connection.
enum Link {
    /// The next command will connect.
    Closed,
    Open(Box<Connection>),
    /// The connection has failed with this error. It is not tried again, so that a dead server costs one timeout
    /// and not one for each file.
    Lost(String),
}

/// One server, with a connection that is opened when a command needs it.
pub struct Node {
    /// The server's address, as messages show it.
    pub name: String,
    /// The node's id in its cluster. It is empty outside a cluster.
    pub(super) id: String,
    /// The slots that the node serves. The list is empty outside a cluster.
    pub slots: Vec<RangeInclusive<u16>>,
    pub(super) endpoint: Endpoint,
    link: Link,
}

/// What a server says of itself in reply to `HELLO`, which every user may run, unlike `INFO`.
#[derive(Deserialize)]
pub(super) struct Hello {
    pub mode: Mode,
    /// `None` for a Sentinel.
    pub role: Option<Role>,
}

/// The way in which a server is run.
#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Mode {
    Cluster,
    Sentinel,
    #[serde(other)]
    Standalone,
}

/// A server's side in replication.
#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Role {
    Replica,
    #[serde(other)]
    Primary,
}

impl Hello {
    pub fn is_replica(&self) -> bool {
        self.role == Some(Role::Replica)
    }
}

impl Node {
    pub(super) fn new(endpoint: Endpoint) -> Self {
        let name = endpoint.address.to_string();
        Self { name, id: String::new(), slots: Vec::new(), endpoint, link: Link::Closed }
    }

    /// Makes another `Node` for the same server, with a connection of its own.
    pub(crate) fn twin(&self) -> Self {
        Self { id: self.id.clone(), slots: self.slots.clone(), ..Self::new(self.endpoint.clone()) }
    }

    /// Whether the connection has failed, so that every further command fails at once.
    pub fn is_lost(&self) -> bool {
        matches!(self.link, Link::Lost(_))
    }

    /// Names the subject of a task. In a cluster, the node's name is added, as in `reco:i2i:swing on host:7001`.
    pub(crate) fn about(&self, subject: &str) -> String {
        if self.slots.is_empty() { subject.into() } else { format!("{subject} on {}", self.name) }
    }

    /// Whether this node serves the key. A server outside a cluster serves every key.
    pub fn owns(&self, key: impl AsRef<[u8]>) -> bool {
        self.owns_slot(slot_of(key.as_ref()))
    }

    pub(super) fn owns_slot(&self, slot: u16) -> bool {
        self.slots.is_empty() || self.slots.iter().any(|range| range.contains(&slot))
    }

    /// Lists the keys of the loaded indexes and shards that this node has in the chosen database.
    pub fn index_keys(&mut self) -> Result<Vec<String>> {
        reply::plain(self.call(&cmd("RECO.INDEXES"))?)
    }

    /// Lists the keys that this node has in the chosen database of one `TYPE` of `RECO.INDEXES`, such as `LIVE`.
    pub fn keys_of_type(&mut self, key_type: &str) -> Result<Vec<String>> {
        reply::plain(self.call(cmd("RECO.INDEXES").arg(&["TYPE", key_type]))?)
    }

    /// Lists the keys of the parts of split networks that this node has in the chosen database.
    pub fn part_keys(&mut self) -> Result<Vec<Vec<u8>>> {
        Ok(redis::from_redis_value(self.call(cmd("RECO.INDEXES").arg(&["TYPE", "PART"]))?)?)
    }

    /// Words the failure of a connection to this node as a sentence for the user.
    pub(super) fn unreachable(&self, error: &RedisError) -> Error {
        let name = &self.name;
        match error {
            _ if error.is_timeout() => anyhow!("{name} did not answer in {:?}", self.endpoint.timeout),
            _ if error.kind() == redis::ErrorKind::Parse => anyhow!("{name} does not answer as Redis does"),
            _ if matches!(self.link, Link::Open(_)) => anyhow!("lost the connection to {name}: {error}"),
            _ if error.to_string().contains("not valid for name") => {
                anyhow!("cannot connect to {name}: {error} (hint: --sni sets the name to expect)")
            }
            _ => anyhow!("cannot connect to {name}: {error}"),
        }
    }

    /// Runs a command on `connection`, and returns the server's error reply if it gives one.
    fn refusal_of(&self, connection: &mut Connection, command: &Cmd) -> Result<Option<Refusal>> {
        let reply = connection.request(command).map_err(|error| self.unreachable(&error))?;
        Ok(Refusal::of(&reply))
    }

    /// Opens a new connection and logs in on it. The flag is false if the server found the credentials wrong.
    pub(super) fn log_in(&self) -> Result<(Connection, bool)> {
        let mut connection = self.endpoint.open().map_err(|error| self.unreachable(&error.into()))?;
        let is_accepted = self.endpoint.login.present(|auth| self.refusal_of(&mut connection, auth))?;
        Ok((connection, is_accepted))
    }

    /// Opens a new connection that is ready for commands: it is logged in, has the chosen database, and leads to
    /// a server that has the module.
    pub(super) fn connect(&self) -> Result<Connection> {
        let (db, name) = (self.endpoint.db, &self.name);
        let (mut connection, is_accepted) = self.log_in()?;
        if !is_accepted {
            let hint = self.endpoint.login.hint();
            bail!(Unusable(format!("{name} refuses the user or password{hint}")));
        }
        if let Some(refusal) = self.refusal_of(&mut connection, &cmd("RECO.INDEXES"))? {
            match refusal.kind() {
                RefusalKind::NoLogin => bail!(Unusable(format!(
                    "{name} needs a password; set REDISCLI_AUTH, or put it in --redis-url"
                ))),
                RefusalKind::UnknownCommand => bail!(Unusable(self.why_no_module(&mut connection))),
                // The server knows the command, so it has the module.
                RefusalKind::NoPermission => {}
                _ => bail!("{name} is not ready: {}", refusal.0),
            }
        }
        if db != 0
            && let Some(Refusal(text)) = self.refusal_of(&mut connection, cmd("SELECT").arg(db))?
        {
            bail!(Unusable(format!("{name} refuses database {db}: {text}")));
        }
        Ok(connection)
    }

    fn why_no_module(&self, connection: &mut Connection) -> String {
        let name = &self.name;
        let hello = connection.request(&cmd("HELLO")).ok().and_then(|hello| reply::map::<Hello>(hello).ok());
        if hello.is_some_and(|hello| hello.mode == Mode::Sentinel) {
            return format!("{name} is a Sentinel; give it with --sentinel, and add --sentinel-master");
        }
        format!("{name} does not have the Reco module; add `loadmodule` with libreco.so to its config")
    }

    pub(super) fn hello(&mut self) -> Result<Hello> {
        reply::map(self.call(&cmd("HELLO"))?)
    }

    /// Whether the server runs on this host. A loopback address may also be the near end of a tunnel, so the server is
    /// asked where it sees the connection come from.
    pub(crate) fn is_on_this_host(&mut self) -> bool {
        match self.ensure_connected().map(|connection| connection.own_address) {
            Ok(None) => true,
            Ok(Some(address)) if address.ip().is_loopback() => {
                let seen = self.call(cmd("CLIENT").arg("INFO")).and_then(reply::plain::<String>);
                seen.is_ok_and(|info| info.contains(&format!(" addr={address} ")))
            }
            _ => false,
        }
    }

    /// Whether the server is known to have no `maxmemory`, or to use less than half of it.
    pub(crate) fn has_memory_to_spare(&mut self) -> bool {
        let Ok(info) = self.call(cmd("INFO").arg("memory")).and_then(reply::plain::<String>) else {
            return false;
        };
        let info = InfoDict::new(&info);
        let sizes = info.get::<u64>("used_memory").zip(info.get::<u64>("maxmemory"));
        sizes.is_some_and(|(used, limit)| limit == 0 || used < limit / 2)
    }

    /// Marks the node as lost because of `error`, and returns that error.
    pub(super) fn lose(&mut self, error: Error) -> Error {
        self.link = Link::Lost(format!("{error:#}"));
        error
    }

    pub(super) fn ensure_connected(&mut self) -> Result<&mut Connection> {
        if let Link::Closed = self.link {
            self.link = Link::Open(Box::new(self.connect().map_err(|error| self.lose(error))?));
        }
        match &mut self.link {
            Link::Open(connection) => Ok(connection),
            Link::Lost(cause) => bail!("{cause}"),
            Link::Closed => unreachable!("it was opened above"),
        }
    }

    /// Closes the connection, so that the next command connects afresh. Call this before a long wait, since the
    /// server's `timeout` setting closes a connection that is left idle.
    pub fn hang_up(&mut self) {
        if let Link::Open(_) = self.link {
            self.link = Link::Closed;
        }
    }

    /// Turns an error reply into a [`Refusal`]. If the connection has failed instead, the node is marked as lost.
    pub(super) fn interpret(&mut self, reply: RedisResult<Value>) -> Result<Value> {
        let reply = reply.map_err(|error| self.lose(self.unreachable(&error)))?;
        Refusal::of(&reply).map_or(Ok(reply), |refusal| Err(refusal.into()))
    }

    /// Runs a command that the server answers within the timeout. An error reply becomes a [`Refusal`].
    pub fn call(&mut self, command: &Cmd) -> Result<Value> {
        let reply = self.ensure_connected()?.request(command);
        self.interpret(reply)
    }

    /// Runs the command `words` with `data` as its last argument, without copying the data. `on_progress` is told
    /// the percentage that has been sent.
    ///
    /// Returns `None` if the server hangs up but is still running, which is what it does when an argument is over
    /// its limits.
    pub(crate) fn call_with_data(
        &mut self,
        words: &[String],
        data: &[u8],
        mut on_progress: impl FnMut(u64),
    ) -> Result<Option<Value>> {
        let connection = self.ensure_connected()?;
        let mut head = format!("*{}\r\n", words.len() + 1);
        head.extend(words.iter().map(|word| format!("${}\r\n{word}\r\n", word.len())));
        head += &format!("${}\r\n", data.len());
        let mut send = || {
            connection.send(head.as_bytes())?;
            for (number, chunk) in data.chunks(UPLOAD_CHUNK).enumerate() {
                on_progress((number * UPLOAD_CHUNK) as u64 * 100 / data.len() as u64);
                connection.send(chunk)?;
            }
            connection.send(b"\r\n")?;
            connection.receive()
        };
        let reply = send();
        let has_hung_up = match &reply {
            Ok(reply) => {
                Refusal::of(reply).is_some_and(|refusal| refusal.kind() == RefusalKind::ProtocolError)
            }
            Err(error) => !error.is_timeout(),
        };
        if has_hung_up {
            self.hang_up();
            return self.ensure_connected().map(|_| None);
        }
        self.interpret(reply).map(Some)
    }
}
