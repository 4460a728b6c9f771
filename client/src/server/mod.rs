//! The server, or a cluster's primaries.

mod endpoint;
mod jobs;
mod node;
mod primaries;
mod refusal;
pub mod reply;

pub use endpoint::Options;
pub use node::Node;
pub use primaries::Primaries;
pub use refusal::{Failure, Refusal, merge, with_hint};
pub use reply::{Audit, Info, Job, Report};
