//! The server, or a cluster's primaries.

mod batch;
mod connection;
mod endpoint;
mod interrupt;
mod jobs;
mod node;
mod options;
mod primaries;
mod refusal;
pub mod reply;
mod sentinel;
mod stream;
mod tls;

pub use batch::Batch;
pub use node::{Node, SAFE_IDLE_TIME};
pub use options::ConnectionOptions;
pub use primaries::Primaries;
pub use refusal::{Failure, Refusal, merge, with_hint};
pub use stream::PIECE;
