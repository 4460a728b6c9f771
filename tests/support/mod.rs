//! Real servers on loopback, for the tests and the benchmarks.

mod client;
mod cluster;
pub mod random;
mod server;
mod tls;

pub use client::{Client, Words};
pub use cluster::Cluster;
pub use server::{Server, free_port, is_valkey, module, server_binary, server_name};
pub use tls::Certificates;

use std::time::{Duration, Instant};

/// Waits for a condition. The limit only turns a hang into a failure.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(
            start.elapsed()
                < Duration::from_secs(if std::env::var_os("RECO_VALGRIND").is_some() { 900 } else { 120 }),
            "timed out waiting until {what}"
        );
        std::thread::sleep(Duration::from_millis(3));
    }
}
