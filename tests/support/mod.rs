//! Real servers on loopback, for the tests and the benchmarks.

mod client;
mod cluster;
pub mod random;
mod server;
mod tls;
mod waiting;

pub use client::{Client, Words};
pub use cluster::Cluster;
pub use server::{Server, free_port, is_valkey, module, not_tested, server_binary, server_name};
pub use tls::Certificates;
pub use waiting::wait_until;
