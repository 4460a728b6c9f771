//! Finding the primary through Sentinel.

use super::endpoint::Endpoint;
use super::login::{Login, password_in};
use super::node::Node;
use super::refusal::{Misuse, Refusal, Unusable};
use anyhow::{Context, Result, bail};
use clap::Args;
use redis::{ConnectionAddr, IntoConnectionInfo, cmd};
use std::time::{Duration, Instant};

const DEFAULT_PORT: u16 = 26379;
const PAUSE: Duration = Duration::from_millis(250);

#[derive(Args)]
#[group(id = "sentinels")]
pub struct SentinelOptions {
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
    pub(super) sentinel_master: Option<String>,
}

fn parse_address(text: &str) -> Option<(String, u16)> {
    if text.contains(['/', '@', '?', '#']) {
        return None;
    }
    // An IPv6 address has colons of its own, in brackets.
    let has_port = text.rsplit(']').next()?.contains(':');
    let url = if has_port { format!("redis://{text}") } else { format!("redis://{text}:{DEFAULT_PORT}") };
    match url.into_connection_info().ok()?.addr() {
        ConnectionAddr::Tcp(host, port) => Some((host.clone(), *port)),
        _ => None,
    }
}

impl SentinelOptions {
    /// They use TLS if the servers do, and the servers' login unless they have a password of their own.
    fn endpoints(&self, servers: &Endpoint) -> Result<Vec<Endpoint>> {
        let own_password = password_in("RECO_SENTINEL_AUTH");
        let endpoint = |text: &String| {
            let (host, port) =
                parse_address(text).ok_or(Misuse("--sentinel takes HOST or HOST:PORT".into()))?;
            let mut sentinel = servers.sibling(Some(&host), port, None);
            if own_password.is_some() {
                sentinel.login = Login::Plain { user: None, password: own_password.clone() };
            }
            Ok(sentinel)
        };
        self.sentinel.iter().map(endpoint).collect()
    }

    /// `servers` has the login and the database. During a failover, this waits up to its timeout.
    pub(super) fn find_primary(&self, name: &str, servers: &Endpoint) -> Result<Node> {
        let mut sentinels = self.endpoints(servers)?;
        let start = Instant::now();
        let mut silent = Vec::new();
        loop {
            let (mut answering, mut last_failure) = (Vec::new(), None);
            for sentinel in sentinels {
                let mut primary = match ask(&sentinel, name) {
                    Ok((host, port)) => Node::new(Endpoint {
                        login: servers.login.clone(),
                        ..sentinel.sibling(Some(&host), port, None)
                    }),
                    Err(error) => {
                        silent.push(format!("{error:#}"));
                        continue;
                    }
                };
                // A Sentinel that has missed a failover names the old primary.
                match primary.hello() {
                    Ok(hello) if hello.role != "replica" => return Ok(primary),
                    Err(error) if error.is::<Unusable>() => return Err(error),
                    Ok(_) => last_failure = Some(format!("{} is a replica", primary.name)),
                    Err(error) => last_failure = Some(format!("{error:#}")),
                }
                answering.push(sentinel);
            }
            match last_failure {
                None => bail!("no Sentinel tells where {name:?} is: {}", silent.join("; ")),
                Some(failure) if start.elapsed() >= servers.timeout => {
                    bail!("the Sentinels name no working primary for {name:?}: {failure}")
                }
                Some(_) => std::thread::sleep(PAUSE),
            }
            sentinels = answering;
        }
    }
}

fn ask(sentinel: &Endpoint, name: &str) -> Result<(String, u16)> {
    let sentinel = Node::new(sentinel.clone());
    // A Sentinel that needs no login does not know the servers' user, and answers all the same.
    let (mut connection, _) = sentinel.log_in()?;
    let reply = connection.request(cmd("SENTINEL").arg("GET-MASTER-ADDR-BY-NAME").arg(name));
    let reply = reply.map_err(|error| sentinel.unreachable(&error))?;
    match Refusal::of(&reply) {
        Some(Refusal(text)) if text.starts_with("NOAUTH") => {
            bail!("{} needs its own password; set RECO_SENTINEL_AUTH", sentinel.name)
        }
        Some(Refusal(text)) if text.starts_with("ERR unknown command") => {
            bail!("{} is no Sentinel", sentinel.name)
        }
        Some(refusal) => bail!("{} refuses: {refusal}", sentinel.name),
        None => {}
    }
    let address: Option<(String, u16)> = redis::from_redis_value(reply)?;
    address.with_context(|| format!("{} does not monitor it", sentinel.name))
}
