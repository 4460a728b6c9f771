//! Where one server is, and the login for it.

use super::connection::Connection;
use super::login::Login;
use super::tls::Tls;
use redis::ConnectionAddr;
use std::io;
use std::time::Duration;

/// Not `Debug`, for the password's sake.
#[derive(Clone)]
pub struct Endpoint {
    pub address: ConnectionAddr,
    pub tls: Option<Tls>,
    /// Under TLS, the server's certificate must be valid for one of these.
    pub names: Vec<String>,
    pub login: Login,
    pub db: i64,
    pub timeout: Duration,
}

impl Endpoint {
    /// Another server of the same deployment. One that announces no host is on this one's.
    ///
    /// Servers announce addresses, while certificates mostly hold names, and are often shared. So the
    /// sibling's may be for its host, for a name that it announces, or for what this one's is.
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

    /// A connection that has not logged in yet.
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
