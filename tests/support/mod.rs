//! Real servers on loopback, for the tests and the benchmarks.

mod client;
mod cluster;
mod console;
mod gateway;
mod migration;
pub mod random;
mod server;
mod service;
mod tls;
mod waiting;

pub use client::{Client, Words};
pub use cluster::Cluster;
pub use console::{Console, Page};
pub use gateway::Gateway;
pub use migration::has_atomic_migration;
pub use server::{Server, free_port, is_valkey, module, not_tested, server_binary, server_name, signal};
pub use tls::Certificates;
pub use waiting::wait_until;
