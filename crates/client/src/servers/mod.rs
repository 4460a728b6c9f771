//! The servers that an operation works on, and the ways to run commands on them.
//!
//! [`Primaries`] is either the one server that the user has named, or all the primaries of its cluster. `sentinel`
//! and `slots` find them. Each is a [`Node`], which connects when it is first used.
//!
//! | to run | use |
//! |---|---|
//! | a command on every primary, side by side | [`Primaries::each`] with [`Node::call`] |
//! | commands on whichever node has their keys, also while slots move | [`Primaries::call_batch`], in `batch` |
//! | a job, which may take longer than the timeout | `Node::run_job` or `Node::follow`, in `jobs` |
//! | a load whose file is sent in pieces | `stream` |
//! | the steps of a split network | `steps` |
//! | commands for as long as a process lives, on connections of its own | a [`Directory`], which follows failovers |
//!
//! Two rules about connections hold throughout. A node whose connection has failed is *lost*: every later command
//! fails at once with the same error, so a dead server costs one timeout. And a server may be set to close idle
//! connections, so code that is about to wait for long *hangs up*, and the next command connects afresh.

mod batch;
mod directory;
mod jobs;
mod node;
mod primaries;
mod sentinel;
mod slots;
mod steps;
pub(crate) mod stream;

pub use batch::{Answer, Batch};
pub use directory::{Address, Directory, Primary, Socket};
pub use node::Node;
pub(crate) use node::SAFE_IDLE_TIME;
pub use primaries::Primaries;
pub(crate) use steps::{Steps, run_to_end};
