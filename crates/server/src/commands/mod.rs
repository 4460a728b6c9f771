//! Commands: declaring them, and the life of one call.

mod blocked;
mod call;
mod command;
mod key_specs;
mod later_keys;
mod probe_commands;
mod registration;
mod reply;
mod shared_key;
mod syntax;
mod times;

pub use blocked::BlockedClient;
pub use call::{Args, Call, Replicator, handler};
pub use command::{Command, Keys};
pub use shared_key::SharedKey;
pub use times::take_any_time;
