//! The `RECO.FEED.*` commands.

mod arguments;
mod config;
mod network_key;
mod reads;
mod writes;

pub use config::{config, verb};
pub use reads::{aggregate, describe_network, followers, following, get, log};
pub use writes::{entity, follow, forget, post, retract, unfollow};
