//! Lines of redis.conf.

use crate::support::is_valkey;

pub const AOF: &str = "appendonly yes";

/// Lines of redis.conf that put even a light load on I/O threads.
pub fn io_threads() -> String {
    // Valkey's threads spin while they are active, so more of them would only slow the tests.
    let lines = match is_valkey() {
        true => "io-threads 2\nio-threads-always-active yes\n",
        false => "io-threads 4\nio-threads-do-reads yes\n",
    };
    lines.into()
}

/// Lines of redis.conf that disable these commands.
pub fn disabled(commands: &str) -> String {
    commands.split_whitespace().map(|name| format!("rename-command {name} \"\"\n")).collect()
}
