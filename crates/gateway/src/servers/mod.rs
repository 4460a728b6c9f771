//! The gateway's side towards the servers.
//!
//! A `Link` is one connection to one server, logged in as one user. All the clients that have logged in with the same
//! words share it, and their steps are pipelined on it. `Servers` has the links, and knows which primary serves each
//! slot. A `Route` is one call's use of those: it sends each step to its key's server, and again wherever the key has
//! gone, until the call's time is up.

mod link;
mod pool;
mod route;

pub use link::Login;
pub use pool::Servers;
pub use route::{LoginFailure, Route};
