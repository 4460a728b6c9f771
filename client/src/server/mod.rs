//! The server, or a cluster's primaries.

mod connection;
mod endpoint;
mod jobs;
mod node;
mod options;
mod primaries;
mod refusal;
pub mod reply;
mod sentinel;
mod tls;

pub use node::Node;
pub use options::ConnectionOptions;
pub use primaries::Primaries;
pub use refusal::{Failure, Refusal, merge, with_hint};
