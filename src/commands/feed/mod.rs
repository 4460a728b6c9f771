//! The `RECO.FEED.*` commands.

mod arguments;
mod config;
mod describe;
mod entities;
mod network_key;
mod pages;
mod posts;

pub use config::{config, verb};
pub use describe::{describe_network, followers, following, stats};
pub use entities::{entity, follow, forget, unfollow};
pub use pages::{aggregate, count, get, log};
pub use posts::{post, retract};
