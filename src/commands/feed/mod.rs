//! The `RECO.FEED.*` commands.
//!
//! Three files write to a network: `config` changes its settings and verbs, `entities` its entities and connections,
//! and `posts` its activities. Two read it: `pages` reads activities, and `describe` reads connections and counts.
//! Their arguments are parsed in the core, which the gateway shares. `parts` has the two commands by which a
//! gateway reaches the parts of a split network.
//!
//! A write that adds something creates a missing network, and a write that only removes does not. A read opens its key
//! through `network_key`, where a missing key is an empty network.

mod config;
mod describe;
mod entities;
mod network_key;
mod pages;
mod parts;
mod posts;

pub use config::{config, verb};
pub use describe::{followers, following, stats};
pub use entities::{entity, follow, forget, unfollow};
pub use pages::{aggregate, count, get, log};
pub use parts::{part_read, part_write};
pub use posts::{post, retract};
