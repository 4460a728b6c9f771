//! The flags and the environment variables that say where the server is, and how to log in to it.

use anyhow::{Result, ensure};
use clap::Args;
use reco_client::connection::{ConnectionOptions, SentinelOptions, TlsOptions};
use reco_client::messages::units::parse_seconds;
use std::path::PathBuf;
use std::time::Duration;

/// What the URL of a server can start with.
const SCHEMES: [&str; 5] = ["redis://", "rediss://", "valkey://", "valkeys://", "unix://"];

/// The flags that say where the server is, and how to connect to it.
#[derive(Args)]
#[group(id = "connection")]
#[command(next_help_heading = "Connection (the password comes from the URL, or from REDISCLI_AUTH)")]
pub struct ConnectionFlags {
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
    sentinels: SentinelFlags,
    #[command(flatten)]
    tls: TlsFlags,
    /// Give up on a server that is silent for this long. It does not limit a job
    #[arg(long, global = true, value_name = "TIME", value_parser = parse_seconds)]
    #[arg(default_value = format!("{}s", ConnectionOptions::DEFAULT_TIMEOUT.as_secs()))]
    timeout: u64,
}

/// The flags for finding the primary through Sentinel.
#[derive(Args)]
#[group(id = "sentinels")]
struct SentinelFlags {
    /// Ask these Sentinels where the primary is; their own password comes from RECO_SENTINEL_AUTH
    #[arg(
        long,
        global = true,
        value_name = "HOST[:PORT],...",
        value_delimiter = ',',
        requires = "sentinel_master"
    )]
    sentinel: Vec<String>,
    /// The name under which they monitor it
    #[arg(long, global = true, value_name = "NAME", requires = "sentinel")]
    sentinel_master: Option<String>,
}

/// The flags for connecting over TLS.
#[derive(Args)]
#[group(id = "tls")]
struct TlsFlags {
    /// Trust these certificates (PEM) in place of the system's
    #[arg(long, global = true, value_name = "FILE")]
    cacert: Option<PathBuf>,
    /// The client's certificate (PEM), for a server that asks for one
    #[arg(long, global = true, value_name = "FILE", requires = "key")]
    cert: Option<PathBuf>,
    /// That certificate's private key (PEM)
    #[arg(long, global = true, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
    /// The name to ask for, and to expect in the server's certificate, in place of the host's
    #[arg(long, global = true, value_name = "NAME")]
    sni: Option<String>,
    /// Accept any certificate. Whoever is between the client and the server can then read the password
    #[arg(long, global = true)]
    insecure: bool,
}

/// Reads a password from an environment variable. An empty one counts as none.
pub fn password_in(variable: &str) -> Option<String> {
    std::env::var(variable).ok().filter(|password| !password.is_empty())
}

impl ConnectionFlags {
    /// Makes the library's options from these flags and from the passwords in the environment.
    pub fn options(&self) -> ConnectionOptions {
        let sentinels = self.sentinels.sentinel_master.clone().map(|master| SentinelOptions {
            addresses: self.sentinels.sentinel.clone(),
            master,
            password: password_in("RECO_SENTINEL_AUTH"),
        });
        let tls = TlsOptions {
            cacert: self.tls.cacert.clone(),
            cert: self.tls.cert.clone(),
            key: self.tls.key.clone(),
            sni: self.tls.sni.clone(),
            insecure: self.tls.insecure,
        };
        ConnectionOptions {
            host: self.redis_host.clone(),
            port: self.redis_port,
            db: self.redis_db,
            url: self.redis_url.clone(),
            fallback_password: password_in("REDISCLI_AUTH"),
            sentinels,
            tls,
            timeout: Duration::from_secs(self.timeout),
        }
    }
}

/// Fails if an argument other than the value of `--redis-url` holds the URL of a server. Any error about that argument
/// would quote it, together with its password. `arguments` must start with the program's name.
pub fn require_no_stray_url(arguments: &[String]) -> Result<()> {
    let is_stray = |[before, argument]: &[String; 2]| {
        let is_url = SCHEMES.iter().any(|scheme| argument.to_ascii_lowercase().contains(scheme));
        is_url && before != "--redis-url" && !argument.starts_with("--redis-url=")
    };
    let mut pairs = arguments.windows(2).filter_map(|pair| pair.first_chunk());
    ensure!(!pairs.any(is_stray), "one of the arguments is a server's URL; give it to --redis-url");
    Ok(())
}
