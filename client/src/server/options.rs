//! The options that say where the server is, and how to log in to it.

use super::endpoint::Endpoint;
use super::login::Login;
use super::node::Node;
use super::refusal::Misuse;
use super::sentinel::SentinelOptions;
use super::tls::TlsOptions;
use super::url::Location;
use crate::output::units::parse_seconds;
use anyhow::{Result, ensure};
use clap::Args;
use redis::ConnectionAddr;
use std::time::Duration;

#[derive(Args)]
#[group(id = "connection")]
#[command(next_help_heading = "Connection (the password comes from the URL, or from REDISCLI_AUTH)")]
pub struct ConnectionOptions {
    /// The server, or any node of a cluster [default: localhost]
    #[arg(long, global = true, value_name = "HOST")]
    redis_host: Option<String>,
    /// [default: 6379]
    #[arg(long, global = true, value_name = "PORT")]
    redis_port: Option<u16>,
    /// [default: the URL's, or 0]
    #[arg(long, global = true, value_name = "NUMBER")]
    redis_db: Option<u32>,
    /// redis://user:password@host:port/db, rediss://... for TLS, or unix:///path
    #[arg(long, global = true, value_name = "URL")]
    redis_url: Option<String>,
    #[command(flatten)]
    sentinels: SentinelOptions,
    #[command(flatten)]
    tls: TlsOptions,
    /// Give up on a server that is silent for this long. It does not limit a job
    #[arg(long, global = true, value_name = "TIME", default_value = "30s", value_parser = parse_seconds)]
    timeout: u64,
}

impl ConnectionOptions {
    /// The server that was named, or the one that the Sentinels name.
    pub(super) fn first_node(&self) -> Result<Node> {
        let endpoint = self.endpoint().map_err(Misuse::of)?;
        match &self.sentinels.sentinel_master {
            Some(name) => self.sentinels.find_primary(name, &endpoint),
            None => Ok(Node::new(endpoint)),
        }
    }

    fn endpoint(&self) -> Result<Endpoint> {
        ensure!(self.timeout > 0, "--timeout must be at least one second");
        ensure!(
            self.sentinels.sentinel_master.is_none() || !self.names_a_host(),
            "give either --sentinel, or --redis-host and --redis-port"
        );
        let Location { address, db, user, password, lone_word } = self.location()?;
        let (tls, names) = match &address {
            ConnectionAddr::TcpTls { host, insecure, .. } => {
                let tls = self.tls.settle(*insecure)?;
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
            login: Login::new(user, password, lone_word)?,
            db: self.db_over(db),
            timeout: Duration::from_secs(self.timeout),
        })
    }

    fn db_over(&self, db_of_url: Option<i64>) -> i64 {
        self.redis_db.map(i64::from).or(db_of_url).unwrap_or(0)
    }

    /// The server and database, to tell one set of metrics from another.
    pub fn labels(&self) -> (String, i64) {
        let Ok(Location { address, db, .. }) = self.location() else { return Default::default() };
        (self.sentinels.sentinel_master.clone().unwrap_or_else(|| address.to_string()), self.db_over(db))
    }

    fn names_a_host(&self) -> bool {
        self.redis_host.is_some() || self.redis_port.is_some()
    }

    fn location(&self) -> Result<Location> {
        let Some(url) = &self.redis_url else {
            let host = self.redis_host.as_deref().unwrap_or("localhost");
            ensure!(
                !host.contains(['/', '@', '?']),
                "--redis-host takes a host's name; give a URL to --redis-url"
            );
            return Ok(Location::of_host(host, self.redis_port.unwrap_or(6379)));
        };
        ensure!(!self.names_a_host(), "give either --redis-url, or --redis-host and --redis-port");
        Location::of_url(url)
    }
}
