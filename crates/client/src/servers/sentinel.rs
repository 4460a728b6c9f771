//! Finds the primary through Sentinel.

use super::node::Node;
use crate::connection::{Endpoint, Login, Misuse, Refusal, RefusalKind, SentinelOptions, Unusable};
use anyhow::{Context, Result, bail};
use redis::{ConnectionAddr, IntoConnectionInfo, cmd};
use std::time::{Duration, Instant};

const DEFAULT_PORT: u16 = 26379;
/// How long to wait before the Sentinels are asked again.
const PAUSE: Duration = Duration::from_millis(250);

/// Reads `HOST` or `HOST:PORT`.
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

/// Returns the endpoint of each Sentinel. They use TLS if `servers` does, and its login unless they have a password
/// of their own.
fn endpoints(options: &SentinelOptions, servers: &Endpoint) -> Result<Vec<Endpoint>> {
    let endpoint = |text: &String| {
        let (host, port) = parse_address(text).ok_or(Misuse("--sentinel takes HOST or HOST:PORT".into()))?;
        let mut sentinel = servers.sibling(Some(&host), port, None);
        if options.password.is_some() {
            sentinel.login = Login::Plain { user: None, password: options.password.clone() };
        }
        Ok(sentinel)
    };
    options.addresses.iter().map(endpoint).collect()
}

/// Asks the Sentinels in turn, until one of them names a server that really is a primary. `servers` gives the login,
/// the database and the timeout, but its address is not used. During a failover, this keeps asking until the timeout
/// has passed.
pub(super) fn find_primary(options: &SentinelOptions, servers: &Endpoint) -> Result<Node> {
    let name = &options.master;
    let mut sentinels = endpoints(options, servers)?;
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
                Ok(hello) if !hello.is_replica() => return Ok(primary),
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

/// Asks one Sentinel for the host and the port of the primary that it monitors under `name`.
fn ask(sentinel: &Endpoint, name: &str) -> Result<(String, u16)> {
    let sentinel = Node::new(sentinel.clone());
    // A refused login is ignored. A Sentinel that needs none does not know the servers' user, but answers anyway.
    let (mut connection, _) = sentinel.log_in()?;
    let reply = connection.request(cmd("SENTINEL").arg("GET-MASTER-ADDR-BY-NAME").arg(name));
    let reply = reply.map_err(|error| sentinel.unreachable(&error))?;
    if let Some(refusal) = Refusal::of(&reply) {
        match refusal.kind() {
            RefusalKind::NoLogin => bail!("{} needs its own password; set RECO_SENTINEL_AUTH", sentinel.name),
            RefusalKind::UnknownCommand => bail!("{} is no Sentinel", sentinel.name),
            _ => bail!("{} refuses: {refusal}", sentinel.name),
        }
    }
    let address: Option<(String, u16)> = redis::from_redis_value(reply)?;
    address.with_context(|| format!("{} does not monitor it", sentinel.name))
}
