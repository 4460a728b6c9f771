//! Reads a server's URL. Each part of a URL is honoured or refused, and no error quotes its password.

use anyhow::{Context, Result, bail, ensure};
use redis::{ConnectionAddr, IntoConnectionInfo};

const NOT_A_URL: &str =
    "--redis-url is not a redis, rediss or unix URL; percent-encode any of /?#%@ in its password";

/// What a URL, or a host and a port, says of a server and of the login for it.
pub struct Location {
    pub address: ConnectionAddr,
    pub db: Option<i64>,
    pub user: Option<String>,
    pub password: Option<String>,
    /// The `word` of `redis://word@host`, which may be a password or a user.
    pub lone_word: Option<String>,
}

/// Stores a value that a URL can give in two places. Fails if the URL has already given a different one, and then
/// calls the value `what`.
fn settle<T: PartialEq>(place: &mut Option<T>, value: T, what: &str) -> Result<()> {
    ensure!(place.as_ref().is_none_or(|first| *first == value), "--redis-url gives two different {what}s");
    *place = Some(value);
    Ok(())
}

impl Location {
    pub fn of_host(host: &str, port: u16) -> Self {
        let address = ConnectionAddr::Tcp(host.into(), port);
        Self { address, db: None, user: None, password: None, lone_word: None }
    }

    pub fn of_url(text: &str) -> Result<Self> {
        let mut url = redis::parse_redis_url(text).context(NOT_A_URL)?;
        let is_socket = url.scheme().ends_with("unix");
        let after_scheme = text.split_once("://").map_or("", |(_, rest)| rest);
        let (authority, rest) = after_scheme.split_once(['/', '?', '#']).unwrap_or((after_scheme, ""));
        // An unescaped `/`, `?` or `#` makes part of a password look like a host and port, which get printed.
        ensure!(is_socket || !rest.contains('@'), NOT_A_URL);

        let query: Vec<_> = url.query_pairs().into_owned().collect();
        let fragment = url.fragment().map(String::from);
        let names_db = !is_socket && !url.path().trim_matches('/').is_empty();
        url.set_query(None);
        url.set_fragment(None);
        let info = url.into_connection_info().ok().context(NOT_A_URL)?;
        let login = info.redis_settings();
        let mut location = Self {
            address: info.addr().clone(),
            db: names_db.then(|| login.db()),
            user: login.username().map(String::from),
            password: login.password().map(String::from),
            lone_word: None,
        };
        if authority.rsplit_once('@').is_some_and(|(login, _)| !login.contains(':')) {
            location.lone_word = location.user.take();
        }
        location.apply_query(query)?;
        match (&mut location.address, fragment.as_deref()) {
            (_, None) => {}
            (ConnectionAddr::TcpTls { insecure, .. }, Some("insecure")) => *insecure = true,
            _ => bail!("--redis-url may end in #insecure under TLS; percent-encode any other # as %23"),
        }
        Ok(location)
    }

    fn apply_query(&mut self, query: Vec<(String, String)>) -> Result<()> {
        let mut uses_tls = matches!(self.address, ConnectionAddr::TcpTls { .. }).then_some(true);
        // What follows a password may be the rest of it, after an unescaped `&`.
        let mut is_after_password = false;
        for (name, value) in query {
            match (name.as_str(), value.to_ascii_lowercase().as_str()) {
                ("db", _) => {
                    let db = value.parse().ok().context("the db in --redis-url is not a number")?;
                    settle(&mut self.db, db, "database")?;
                }
                ("username" | "user", _) => settle(&mut self.user, value, "user")?,
                ("password" | "pass", _) => {
                    settle(&mut self.password, value, "password")?;
                    is_after_password = true;
                }
                ("ssl" | "tls", "true" | "yes" | "1") => settle(&mut uses_tls, true, "TLS setting")?,
                ("ssl" | "tls", "false" | "no" | "0") => settle(&mut uses_tls, false, "TLS setting")?,
                // The client reads the same answers in either protocol.
                ("protocol", "2" | "3" | "resp2" | "resp3") => {}
                _ => {
                    let may_be_secret = is_after_password || name.contains('=');
                    let part = if may_be_secret { "a part".into() } else { format!("a {name:?}") };
                    bail!(
                        "--redis-url has {part} in its query that cannot be honoured; the query takes db, \
                         username, password and ssl=true"
                    );
                }
            }
        }
        match (&self.address, uses_tls) {
            (ConnectionAddr::Tcp(host, port), Some(true)) => {
                let (host, port) = (host.clone(), *port);
                self.address = ConnectionAddr::TcpTls { host, port, insecure: false, tls_params: None };
            }
            (ConnectionAddr::Unix(_), Some(true)) => bail!("--redis-url asks for TLS on a Unix socket"),
            _ => {}
        }
        Ok(())
    }
}
