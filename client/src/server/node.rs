//! One server: its connection, and a plain sentence for each way in which that fails.

use super::connection::Connection;
use super::endpoint::Endpoint;
use super::refusal::{Refusal, Unusable};
use super::reply;
use anyhow::{Error, Result, anyhow, bail};
use redis::{Cmd, RedisError, RedisResult, Value, cmd};
use serde::Deserialize;
use std::ops::RangeInclusive;
use std::time::Duration;

const UPLOAD_CHUNK: usize = 256 << 10;
/// The server's `timeout` is in whole seconds.
pub const SAFE_IDLE_TIME: Duration = Duration::from_millis(900);

enum Link {
    Closed,
    Open(Box<Connection>),
    /// For good, so that a dead server costs one timeout and not one for each file.
    Lost(String),
}

pub struct Node {
    pub name: String,
    /// Its id in a cluster. This and its slots are empty outside one.
    pub(super) id: String,
    pub slots: Vec<RangeInclusive<u16>>,
    pub(super) endpoint: Endpoint,
    link: Link,
}

/// What a server says of itself. Unlike `INFO`, `HELLO` is open to every user.
#[derive(Deserialize)]
pub(super) struct Hello {
    pub mode: String,
    #[serde(default)]
    pub role: String,
}

impl Node {
    pub(super) fn new(endpoint: Endpoint) -> Self {
        let name = endpoint.address.to_string();
        Self { name, id: String::new(), slots: Vec::new(), endpoint, link: Link::Closed }
    }

    /// The same server, on a connection of its own.
    pub(super) fn twin(&self) -> Self {
        Self { id: self.id.clone(), slots: self.slots.clone(), ..Self::new(self.endpoint.clone()) }
    }

    pub fn is_lost(&self) -> bool {
        matches!(self.link, Link::Lost(_))
    }

    /// `subject`, with the node's name if there are others.
    pub fn about(&self, subject: &str) -> String {
        if self.slots.is_empty() { subject.into() } else { format!("{subject} on {}", self.name) }
    }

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

    /// The server's error reply to the command, if it gives one.
    fn refusal_of(&self, connection: &mut Connection, command: &Cmd) -> Result<Option<String>> {
        let reply = connection.request(command).map_err(|error| self.unreachable(&error))?;
        Ok(Refusal::of(&reply).map(|refusal| refusal.0))
    }

    /// A new connection that has given the password, if there is one. Also gives false if that was wrong.
    pub(super) fn log_in(&self) -> Result<(Connection, bool)> {
        let mut connection = self.endpoint.open().map_err(|error| self.unreachable(&error.into()))?;
        let is_accepted = self.endpoint.login.present(|auth| self.refusal_of(&mut connection, auth))?;
        Ok((connection, is_accepted))
    }

    /// A new connection, logged in to a server that has the module.
    pub(super) fn connect(&self) -> Result<Connection> {
        let (db, name) = (self.endpoint.db, &self.name);
        let (mut connection, is_accepted) = self.log_in()?;
        if !is_accepted {
            let hint = self.endpoint.login.hint();
            bail!(Unusable(format!("{name} refuses the user or password{hint}")));
        }
        match self.refusal_of(&mut connection, &cmd("RECO.INDEXES"))? {
            Some(text) if text.starts_with("NOAUTH") => {
                bail!(Unusable(format!(
                    "{name} needs a password; set REDISCLI_AUTH, or put it in --redis-url"
                )))
            }
            Some(text) if text.starts_with("ERR unknown command") => {
                bail!(Unusable(self.why_no_module(&mut connection)))
            }
            Some(text) if !text.starts_with("NOPERM") => bail!("{name} is not ready: {text}"),
            _ => {}
        }
        if db != 0
            && let Some(text) = self.refusal_of(&mut connection, cmd("SELECT").arg(db))?
        {
            bail!(Unusable(format!("{name} refuses database {db}: {text}")));
        }
        Ok(connection)
    }

    fn why_no_module(&self, connection: &mut Connection) -> String {
        let name = &self.name;
        let hello = connection.request(&cmd("HELLO")).ok().and_then(|hello| reply::map::<Hello>(hello).ok());
        if hello.is_some_and(|hello| hello.mode == "sentinel") {
            return format!("{name} is a Sentinel; give it with --sentinel, and add --sentinel-master");
        }
        format!("{name} does not have the Reco module; add `loadmodule` with libreco.so to its config")
    }

    pub(super) fn hello(&mut self) -> Result<Hello> {
        reply::map(self.call(&cmd("HELLO"))?)
    }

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

    /// Lets the next command connect afresh. The server's `timeout` closes a connection left idle.
    pub fn hang_up(&mut self) {
        if let Link::Open(_) = self.link {
            self.link = Link::Closed;
        }
    }

    pub(super) fn interpret(&mut self, reply: RedisResult<Value>) -> Result<Value> {
        let reply = reply.map_err(|error| self.lose(self.unreachable(&error)))?;
        Refusal::of(&reply).map_or(Ok(reply), |refusal| Err(refusal.into()))
    }

    /// Runs a command that the server answers at once.
    pub fn call(&mut self, command: &Cmd) -> Result<Value> {
        let reply = self.ensure_connected()?.request(command);
        self.interpret(reply)
    }

    /// Runs `words` with `data` as one more argument, which is not copied. Gives nothing if the server
    /// hangs up on it and is still there, as it does on an argument that is over its limits.
    pub fn upload(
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
                Refusal::of(reply).is_some_and(|refusal| refusal.0.starts_with("ERR Protocol error"))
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
