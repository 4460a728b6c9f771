//! The server, or a cluster's primaries.

mod endpoint;
mod jobs;
mod node;
mod primaries;
mod reply;

pub use endpoint::Options;
pub use node::{Node, Refusal};
pub use primaries::Primaries;
pub use reply::{Audit, Info, Job, Report};
