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
pub use options::Options;
pub use primaries::Primaries;
use refusal::Unusable;
pub use refusal::{Failure, Refusal, merge, with_hint};
pub use reply::{Audit, Info, Job, Report};
