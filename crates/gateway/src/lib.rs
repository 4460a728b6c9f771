//! The gateway: a server that takes the `RECO.FEED.*` commands from any Redis client, and carries them out on the parts
//! of split networks. `reco gateway` runs it.
//!
//! What a command means is in `reco_core::feed::split`. This crate has the sockets on both sides of that.
//!
//! | part | holds |
//! |---|---|
//! | `listening` | the start of a gateway, and the accepting of connections |
//! | `clients` | one client's connection: its requests, its login and its replies |
//! | `upkeep` | the sweeps that finish what any gateway has left undone |
//! | `servers` | the connections to the primaries, which follow failovers and reshardings |
//!
//! All runs on one thread, as in Redis, so nothing is locked. More gateways use more cores.

mod clients;
mod listening;
mod servers;
mod upkeep;

pub use listening::{Gateway, GatewayOptions};
