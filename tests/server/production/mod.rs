//! Servers as people really configure them.

mod configurations;
mod defragmentation;
mod eviction;
mod later_keys;
mod neighbours;
mod permissions;
mod refused_writes;
mod renamed_commands;
#[cfg(target_os = "linux")]
mod sandbox;
mod tour;

use crate::support::is_valkey;

/// Lines of redis.conf that put even a light load on I/O threads.
fn io_threads() -> String {
    let always = if is_valkey() { "io-threads-always-active yes" } else { "io-threads-do-reads yes" };
    format!("io-threads 4\n{always}\n")
}

/// Lines of redis.conf that disable these commands.
fn disabled(commands: &str) -> String {
    commands.split_whitespace().map(|name| format!("rename-command {name} \"\"\n")).collect()
}
