//! Keeps jobs to this node's share of a cluster. The server checks no slot for a module's own writes, so jobs have to
//! do that themselves.
//!
//! `ownership` finds out which slots this node may write. `placement` decides from that where a load puts its index. An
//! index whose row keys are spread over the slots is split: each primary keeps a *shard*, with the rows whose keys are
//! in its own slots. Any other index stays whole, on the node that has its index key's slot.
//!
//! A shard's key is the index key with a number as its hash tag, such as `reco:i2i:swing{42}`. The number is chosen so
//! that the key is in one of the node's slots. If that slot later moves, the shard moves with it, and a node can end up
//! with two shards of one index. Its next load then goes into one of them and removes the other.

mod ownership;
mod placement;

pub use ownership::Ownership;
pub use placement::{Placement, current_version_here};
