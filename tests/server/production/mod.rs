//! Servers as people really configure them.

mod configurations;
mod defragmentation;
mod eviction;
mod later_keys;
mod migration;
mod neighbours;
mod permissions;
mod refused_writes;
mod renamed_commands;
#[cfg(target_os = "linux")]
mod sandbox;
mod server_log;
mod shop_keys;
