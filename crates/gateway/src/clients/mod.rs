//! The gateway's side towards its clients.
//!
//! `connection` moves one client's bytes, within the limits on memory. `requests` cuts those into commands, and
//! `replies` writes the answers as RESP2 or RESP3. `pipeline` runs the commands in their order: feed commands on the
//! parts, and through `housekeeping` those that client libraries send to log in and to look around. `state` has what a
//! connection remembers, and what all share.

mod connection;
mod housekeeping;
mod pipeline;
mod replies;
mod requests;
mod state;

pub use connection::serve;
pub use state::Shared;
