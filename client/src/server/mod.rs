//! The server, or a cluster's primaries.

mod batch;
mod connection;
mod endpoint;
mod interrupt;
mod jobs;
mod login;
mod node;
mod options;
mod primaries;
mod refusal;
pub mod reply;
mod sentinel;
mod slots;
mod stream;
mod tls;
mod url;

pub use batch::{Answer, Batch};
pub use node::{Node, SAFE_IDLE_TIME};
pub use options::ConnectionOptions;
pub use primaries::Primaries;
pub use refusal::{Failure, Misuse, Refusal, merge, with_hint};
pub use stream::PIECE;
pub use url::require_no_stray_url;
