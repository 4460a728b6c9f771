//! Where a server is, and how to log in to it.

use crate::output::units::parse_seconds;
use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use redis::{ConnectionAddr, ConnectionInfo, IntoConnectionInfo, RedisConnectionInfo};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Args)]
#[group(id = "connection")]
#[command(next_help_heading = "Connection (the password comes from the URL, or from REDISCLI_AUTH)")]
pub struct Options {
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
    /// Trust these certificates (PEM) in place of the system's
    #[arg(long, global = true, value_name = "FILE")]
    cacert: Option<PathBuf>,
    /// The client's certificate (PEM), for a server that asks for one
    #[arg(long, global = true, value_name = "FILE", requires = "key")]
    cert: Option<PathBuf>,
    /// That certificate's private key (PEM)
    #[arg(long, global = true, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
    /// Give up on a server that is silent for this long. It does not limit a job
    #[arg(long, global = true, value_name = "TIME", default_value = "30s", value_parser = parse_seconds)]
    timeout: u64,
}

/// Not `Debug`, for the password's sake.
#[derive(Clone)]
pub struct Endpoint {
    pub address: ConnectionAddr,
    pub user: Option<String>,
    pub password: Option<String>,
    pub db: i64,
    pub timeout: Duration,
}

fn parse_url(url: &str) -> Result<ConnectionInfo> {
    // An unescaped `/`, `?` or `#` makes part of a password look like a host and port, which get printed.
    let is_cut = url.split_once("://").is_some_and(|(scheme, rest)| {
        !scheme.ends_with("unix") && rest.find(['/', '?', '#']).is_some_and(|end| rest[end..].contains('@'))
    });
    url.into_connection_info().ok().filter(|_| !is_cut).ok_or_else(|| {
        anyhow!("--redis-url is not a redis, rediss or unix URL; percent-encode any of /?#% in its password")
    })
}

impl Options {
    pub fn endpoint(&self) -> Result<Endpoint> {
        ensure!(self.timeout > 0, "--timeout must be at least one second");
        let info = self.with_certificates(self.location()?)?;
        let login = info.redis_settings();
        let from_environment = || std::env::var("REDISCLI_AUTH").ok().filter(|password| !password.is_empty());
        Ok(Endpoint {
            address: info.addr().clone(),
            user: login.username().map(String::from),
            password: login.password().map(String::from).or_else(from_environment),
            db: self.redis_db.map_or(login.db(), i64::from),
            timeout: Duration::from_secs(self.timeout),
        })
    }

    /// The server and database, to tell one set of metrics from another.
    pub fn labels(&self) -> (String, i64) {
        let Ok(info) = self.location() else { return Default::default() };
        (info.addr().to_string(), self.redis_db.map_or(info.redis_settings().db(), i64::from))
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

    fn with_certificates(&self, info: ConnectionInfo) -> Result<ConnectionInfo> {
        if self.cacert.is_none() && self.cert.is_none() {
            return Ok(info);
        }
        ensure!(
            matches!(info.addr(), ConnectionAddr::TcpTls { .. }),
            "--cacert and --cert are for TLS; give --redis-url a rediss URL"
        );
        let read = |path: &Option<PathBuf>| {
            let read = |path: &PathBuf| std::fs::read(path).with_context(|| format!("cannot read {path:?}"));
            path.as_ref().map(read).transpose()
        };
        let certificates = redis::TlsCertificates {
            root_cert: read(&self.cacert)?,
            client_tls: (read(&self.cert)?.zip(read(&self.key)?))
                .map(|(client_cert, client_key)| redis::ClientTlsConfig { client_cert, client_key }),
        };
        let client = redis::Client::build_with_tls(info, certificates)
            .map_err(|error| anyhow!("cannot use the certificates: {error}"))?;
        Ok(client.get_connection_info().clone())
    }
}

impl Endpoint {
    /// Another node of the same cluster. One that announces no host is on this one's.
    pub fn sibling(&self, host: Option<&str>, port: u16) -> Self {
        let mut sibling = self.clone();
        match &mut sibling.address {
            ConnectionAddr::Tcp(own_host, own_port)
            | ConnectionAddr::TcpTls { host: own_host, port: own_port, .. } => {
                (*own_host, *own_port) = (host.unwrap_or(own_host).into(), port);
            }
            socket => *socket = ConnectionAddr::Tcp(host.unwrap_or("localhost").into(), port),
        }
        sibling
    }

    /// A connection that has not logged in yet.
    pub fn open(&self) -> redis::RedisResult<redis::Connection> {
        let info = self.address.clone().into_connection_info()?;
        let silent = RedisConnectionInfo::default().set_skip_set_lib_name();
        let connection = redis::Client::open(info.set_redis_settings(silent))?
            .get_connection_with_timeout(self.timeout)?;
        connection.set_read_timeout(Some(self.timeout))?;
        connection.set_write_timeout(Some(self.timeout))?;
        Ok(connection)
    }
}
