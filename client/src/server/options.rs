//! The options that say where the server is, and how to log in to it.

use super::endpoint::Endpoint;
use super::node::Node;
use super::sentinel::SentinelOptions;
use super::tls::TlsOptions;
use crate::output::units::parse_seconds;
use anyhow::{Result, bail, ensure};
use clap::Args;
use redis::{ConnectionAddr, ConnectionInfo, IntoConnectionInfo};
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

fn parse_url(url: &str) -> Result<ConnectionInfo> {
    // An unescaped `/`, `?` or `#` makes part of a password look like a host and port, which get printed.
    let is_cut = url.split_once("://").is_some_and(|(scheme, rest)| {
        !scheme.ends_with("unix") && rest.find(['/', '?', '#']).is_some_and(|end| rest[end..].contains('@'))
    });
    match url.into_connection_info() {
        Ok(info) if !is_cut => Ok(info),
        _ => bail!(
            "--redis-url is not a redis, rediss or unix URL; percent-encode any of /?#% in its password"
        ),
    }
}

impl ConnectionOptions {
    /// The server that was named, or the one that the Sentinels name.
    pub(super) fn first_node(&self) -> Result<Node> {
        let endpoint = self.endpoint()?;
        let Some(name) = &self.sentinels.sentinel_master else { return Ok(Node::new(endpoint)) };
        ensure!(
            self.redis_host.is_none() && self.redis_port.is_none(),
            "give either --sentinel, or --redis-host and --redis-port"
        );
        self.sentinels.find_primary(name, &endpoint)
    }

    fn endpoint(&self) -> Result<Endpoint> {
        ensure!(self.timeout > 0, "--timeout must be at least one second");
        let info = self.location()?;
        let (tls, names) = match info.addr() {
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
        let login = info.redis_settings();
        let from_environment = || std::env::var("REDISCLI_AUTH").ok().filter(|password| !password.is_empty());
        Ok(Endpoint {
            address: info.addr().clone(),
            tls,
            names,
            user: login.username().map(String::from),
            password: login.password().map(String::from).or_else(from_environment),
            db: self.redis_db.map_or(login.db(), i64::from),
            timeout: Duration::from_secs(self.timeout),
        })
    }

    /// The server and database, to tell one set of metrics from another.
    pub fn labels(&self) -> (String, i64) {
        let Ok(info) = self.location() else { return Default::default() };
        let server = self.sentinels.sentinel_master.clone().unwrap_or_else(|| info.addr().to_string());
        (server, self.redis_db.map_or(info.redis_settings().db(), i64::from))
    }

    fn location(&self) -> Result<ConnectionInfo> {
        let Some(url) = &self.redis_url else {
            let host = self.redis_host.as_deref().unwrap_or("localhost");
            ensure!(
                !host.contains(['/', '@']),
                "--redis-host takes a host's name; give a URL to --redis-url"
            );
            return Ok((host, self.redis_port.unwrap_or(6379)).into_connection_info()?);
        };
        ensure!(
            self.redis_host.is_none() && self.redis_port.is_none(),
            "give either --redis-url, or --redis-host and --redis-port"
        );
        parse_url(url)
    }
}
