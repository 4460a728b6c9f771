//! How to reach one server: its address, the login, TLS, the socket, and the reading of its replies.
//!
//! The caller's [`ConnectionOptions`] are checked and turned into an `Endpoint`, with the help of `url`, `login` and
//! `tls`. An endpoint has all that is needed to open a `Connection`, any number of times. The other servers of a
//! cluster, and the primary that a Sentinel names, are reached through copies of that endpoint with another address.
//!
//! `reply` reads a server's replies into types, and `errors` tells apart the ways in which a command can fail.
//!
//! No type that holds a password implements `Debug`, and no error quotes one.

mod endpoint;
mod errors;
mod login;
mod options;
pub mod reply;
mod socket;
mod tls;
mod url;

pub(crate) use endpoint::Endpoint;
pub use errors::{Misuse, Refusal, RefusalKind, Unusable};
pub(crate) use login::Login;
pub use options::{ConnectionOptions, SentinelOptions};
pub(crate) use socket::Connection;
pub use tls::{TlsOptions, accepting_tls};
