//! Where one server is, and the login for it.

use super::login::Login;
use super::socket::Connection;
use super::tls::Tls;
use redis::ConnectionAddr;
use std::io;
use std::time::Duration;

/// All that is needed to open a connection to one server and to log in to it.
#[derive(Clone)]
pub struct Endpoint {
    pub address: ConnectionAddr,
    pub tls: Option<Tls>,
    /// Under TLS, the server's certificate must be valid for one of these names or addresses.
    pub names: Vec<String>,
    pub login: Login,
    pub db: i64,
    /// How long the server may be silent before the client gives it up.
    pub timeout: Duration,
}

impl Endpoint {
    /// Makes the endpoint of another server of the same deployment, with the same login and TLS settings. If
    /// `host` is `None`, the other server is on the same host as this one.
    ///
    /// Servers announce addresses, while certificates mostly hold names, and are often shared. So the other
    /// server's certificate may be for `host`, for `announced_name`, or for any name that this server's may be
    /// for.
    pub fn sibling(&self, host: Option<&str>, port: u16, announced_name: Option<&str>) -> Self {
        let mut sibling = self.clone();
        match &mut sibling.address {
            ConnectionAddr::Tcp(own_host, own_port)
            | ConnectionAddr::TcpTls { host: own_host, port: own_port, .. } => {
                if let Some(host) = host {
                    *own_host = host.into();
                }
                *own_port = port;
            }
            socket => *socket = ConnectionAddr::Tcp(host.unwrap_or("localhost").into(), port),
        }
        sibling.names.splice(..0, host.into_iter().chain(announced_name).map(String::from));
        sibling
    }

    /// Makes the endpoint of the server that a cluster's redirection names as `host:port`.
    pub fn redirected_to(&self, address: &str) -> Option<Self> {
        let (host, port) = address.rsplit_once(':')?;
        let host = Some(host).filter(|host| !["", "?"].contains(host));
        Some(self.sibling(host, port.parse().ok()?, None))
    }

    /// Opens a connection, without logging in.
    pub fn open(&self) -> io::Result<Connection> {
        match &self.address {
            ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } => {
                let session = self.tls.as_ref().map(|tls| tls.session(&self.names)).transpose()?;
                Connection::tcp(host, *port, session, self.timeout)
            }
            ConnectionAddr::Unix(path) => Connection::unix(path, self.timeout),
            _ => Err(io::ErrorKind::Unsupported.into()),
        }
    }
}
