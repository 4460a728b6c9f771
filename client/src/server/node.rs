//! One server: its connection, and a plain sentence for each way in which that fails.

use super::Refusal;
use super::endpoint::Endpoint;
use anyhow::{Error, Result, anyhow, bail};
use redis::{Cmd, Connection, ConnectionLike, RedisError, RedisResult, Value, cmd};
use std::ops::RangeInclusive;

const UPLOAD_CHUNK: usize = 256 << 10;

enum Link {
    Closed,
    Open(Box<Connection>),
    /// For good, so that a dead server costs one timeout and not one for each file.
    Lost(String),
}

pub struct Node {
    pub name: String,
    /// Empty outside a cluster.
    pub slots: Vec<RangeInclusive<u16>>,
    pub(super) endpoint: Endpoint,
    link: Link,
}

fn refusal_in(reply: &Value) -> Option<Refusal> {
    let Value::ServerError(error) = reply else { return None };
    Some(Refusal(format!("{} {}", error.code(), error.details().unwrap_or_default())))
}

impl Node {
    pub(super) fn new(endpoint: Endpoint) -> Self {
        Self { name: endpoint.address.to_string(), slots: Vec::new(), endpoint, link: Link::Closed }
    }

    /// `subject`, with the node's name if there are others.
    pub fn about(&self, subject: &str) -> String {
        if self.slots.is_empty() { subject.into() } else { format!("{subject} on {}", self.name) }
    }

    fn unreachable(&self, error: &RedisError) -> Error {
        let name = &self.name;
        match error {
            _ if error.is_timeout() => anyhow!("{name} did not answer in {:?}", self.endpoint.timeout),
            _ if error.kind() == redis::ErrorKind::Parse => anyhow!("{name} does not answer as Redis does"),
            _ if matches!(self.link, Link::Open(_)) => anyhow!("lost the connection to {name}: {error}"),
            _ => anyhow!("cannot connect to {name}: {error}"),
        }
    }

    /// A new connection, logged in to a server that has the module.
    pub(super) fn connect(&self) -> Result<Connection> {
        let (Endpoint { user, password, db, .. }, name) = (&self.endpoint, &self.name);
        let mut connection = self.endpoint.open().map_err(|error| self.unreachable(&error))?;
        let mut refusal_of = |command: &Cmd| match connection.req_command(command) {
            Ok(reply) => Ok(refusal_in(&reply).map(|refusal| refusal.0)),
            Err(error) => Err(self.unreachable(&error)),
        };
        if user.is_some() || password.is_some() {
            // The reply is never shown, as it can quote the password.
            match refusal_of(cmd("AUTH").arg(user).arg(password.as_deref().unwrap_or_default()))? {
                Some(text) if text.starts_with("WRONGPASS") => bail!("{name} refuses the user or password"),
                // A server that needs no password, or has another complaint, shows that next.
                _ => {}
            }
        }
        match refusal_of(&cmd("RECO.INDEXES"))? {
            Some(text) if text.starts_with("NOAUTH") => {
                bail!("{name} needs a password; set REDISCLI_AUTH, or put it in --redis-url")
            }
            Some(text) if text.starts_with("ERR unknown command") => {
                bail!("{name} does not have the Reco module; add `loadmodule` with libreco.so to its config")
            }
            Some(text) if !text.starts_with("NOPERM") => bail!("{name} is not ready: {text}"),
            _ => {}
        }
        if *db != 0
            && let Some(text) = refusal_of(cmd("SELECT").arg(db))?
        {
            bail!("{name} refuses database {db}: {text}");
        }
        Ok(connection)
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
    pub(super) fn hang_up(&mut self) {
        if let Link::Open(_) = self.link {
            self.link = Link::Closed;
        }
    }

    pub(super) fn interpret(&mut self, reply: RedisResult<Value>) -> Result<Value> {
        let reply = reply.map_err(|error| self.lose(self.unreachable(&error)))?;
        refusal_in(&reply).map_or(Ok(reply), |refusal| Err(refusal.into()))
    }

    /// Runs a command that the server answers at once.
    pub fn call(&mut self, command: &Cmd) -> Result<Value> {
        let reply = self.ensure_connected()?.req_command(command);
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
            connection.send_packed_command(head.as_bytes())?;
            for (number, chunk) in data.chunks(UPLOAD_CHUNK).enumerate() {
                on_progress((number * UPLOAD_CHUNK) as u64 * 100 / data.len() as u64);
                connection.send_packed_command(chunk)?;
            }
            connection.req_packed_command(b"\r\n")
        };
        let reply = send();
        let has_hung_up = match &reply {
            Ok(reply) => refusal_in(reply).is_some_and(|refusal| refusal.0.starts_with("ERR Protocol error")),
            Err(error) => !error.is_timeout(),
        };
        if has_hung_up {
            self.hang_up();
            return self.ensure_connected().map(|_| None);
        }
        self.interpret(reply).map(Some)
    }
}
