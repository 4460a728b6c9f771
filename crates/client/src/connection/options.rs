//! The options that say where the server is, and how to log in to it.

use super::endpoint::Endpoint;
use super::login::Login;
use super::tls::TlsOptions;
use super::url::Location;
use anyhow::{Result, ensure};
use redis::ConnectionAddr;
use std::time::Duration;

/// Where the server is, and how to log in to it. In a cluster, the server may be any of the nodes.
///
/// The options are checked when an operation connects, which fails with a [`Misuse`](super::Misuse) if they
/// contradict each other.
#[derive(Clone)]
pub struct ConnectionOptions {
    /// The server's host, by default `localhost`. It cannot be combined with `url` or `sentinels`.
    pub host: Option<String>,
    /// The server's port, by default 6379. It cannot be combined with `url` or `sentinels`.
    pub port: Option<u16>,
    /// The number of the database. It overrides the one in `url`.
    pub db: Option<u32>,
    /// A `redis://`, `rediss://` or `unix://` URL, which may also hold a login and a database.
    pub url: Option<String>,
    /// The password to use if `url` gives none.
    pub fallback_password: Option<String>,
    /// The Sentinels to ask where the server is. `url` then gives only the login, the database and the use of TLS.
    pub sentinels: Option<SentinelOptions>,
    pub tls: TlsOptions,
    /// How long a server may be silent, which must be at least a second. It does not limit how long a job may take.
    pub timeout: Duration,
}

/// The Sentinels that know where a primary is.
#[derive(Clone)]
pub struct SentinelOptions {
    /// Each is `HOST` or `HOST:PORT`. They are asked in this order.
    pub addresses: Vec<String>,
    /// The name under which the Sentinels monitor the primary.
    pub master: String,
    /// The Sentinels' own password. Without one, they are given the same login as the servers.
    pub password: Option<String>,
}

impl Default for ConnectionOptions {
    fn default() -> Self {
        Self {
            host: None,
            port: None,
            db: None,
            url: None,
            fallback_password: None,
            sentinels: None,
            tls: TlsOptions::default(),
            timeout: Self::DEFAULT_TIMEOUT,
        }
    }
}

impl ConnectionOptions {
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

    /// Checks the options, reads any certificates, and returns the endpoint of the server that the options name.
    pub(crate) fn endpoint(&self) -> Result<Endpoint> {
        ensure!(self.timeout >= Duration::from_secs(1), "--timeout must be at least one second");
        ensure!(
            self.sentinels.is_none() || !self.names_a_host(),
            "give either --sentinel, or --redis-host and --redis-port"
        );
        let Location { address, db, user, password, lone_word } = self.location()?;
        let (tls, names) = match &address {
            ConnectionAddr::TcpTls { host, insecure, .. } => {
                let tls = self.tls.load(*insecure)?;
                let name = tls.name_for(host).to_owned();
                (Some(tls), vec![name])
            }
            _ => (None, Vec::new()),
        };
        ensure!(
            tls.is_some() || !self.tls.are_given(),
            "--cacert, --cert, --sni and --insecure are for TLS; give --redis-url a rediss URL"
        );
        Ok(Endpoint {
            address,
            tls,
            names,
            login: Login::new(user, password, lone_word, self.fallback_password.clone())?,
            db: self.chosen_db(db),
            timeout: self.timeout,
        })
    }

    fn chosen_db(&self, db_of_url: Option<i64>) -> i64 {
        self.db.map(i64::from).or(db_of_url).unwrap_or(0)
    }

    /// Returns a name for the server, and the number of the database, without connecting. The name is the server's
    /// address or, through Sentinel, the name of the master. If the options are faulty, the result is `("", 0)`.
    pub fn server_and_db(&self) -> (String, i64) {
        let Ok(Location { address, db, .. }) = self.location() else { return Default::default() };
        let server = match &self.sentinels {
            Some(sentinels) => sentinels.master.clone(),
            None => address.to_string(),
        };
        (server, self.chosen_db(db))
    }

    fn names_a_host(&self) -> bool {
        self.host.is_some() || self.port.is_some()
    }

    fn location(&self) -> Result<Location> {
        let Some(url) = &self.url else {
            let host = self.host.as_deref().unwrap_or("localhost");
            ensure!(
                !host.contains(['/', '@', '?']),
                "--redis-host takes a host's name; give a URL to --redis-url"
            );
            return Ok(Location::of_host(host, self.port.unwrap_or(6379)));
        };
        ensure!(!self.names_a_host(), "give either --redis-url, or --redis-host and --redis-port");
        Location::of_url(url)
    }
}
