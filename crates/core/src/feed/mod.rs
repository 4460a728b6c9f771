//! Activity feeds, after Etsy's design.
//!
//! A post goes into the logs of the few entities that it concerns, which are its *holders*, and never to
//! their followers. A viewer's newsfeed is pulled together when it is read, from the logs of those whom the
//! viewer follows.
//!
//! | part | its job |
//! |---|---|
//! | `commands` | the arguments of the feed commands |
//! | `split`, `part`, `steps` | a network in several keys: its gateway's side, one of its keys, and what they exchange |
//! | `info` | what `RECO.INFO` says |
//! | `network` | `Network`, the value of one key, with a method for each thing that a command can do |
//! | `records` | saving and loading a network, in the present format and in earlier ones |
//! | `reading` | pages, counts and profiles |
//! | `writing` | the rules of posts, follows and owners |
//! | `removal` | removals that take effect at once and are freed later; all access to memory goes through it |
//! | `storage` | the entities, activities, logs and stored newsfeeds as they lie in memory |
//!
//! ```text
//! split ─▶ steps ─▶ commands ─▶ reading, writing
//! part ─▶ steps, records
//! records ─▶ network ─▶ reading, writing ─▶ removal ─▶ storage
//! ```
//!
//! Three rules hold everywhere:
//!
//! - Entities, activities and verbs are known by numbers that differ between servers. Nothing that is saved
//!   or replied may depend on those numbers. An activity's *sequence number*, which counts the network's
//!   posts, is another thing, and is the same on every server.
//! - Memory can hold what has already been removed. Only `removal` sees that: it lends `reading`, `writing`
//!   and `records` views that leave it out.
//! - The clock decides only two things that change a network in one key: the time of a post that names
//!   none, and the time before which activities expire. A primary replicates both, so a replica never asks
//!   its own clock.

pub mod commands;
mod info;
mod network;
mod part;
mod reading;
mod records;
mod removal;
pub mod split;
pub mod steps;
mod storage;
#[cfg(test)]
mod tests;
mod writing;

pub use info::Info;
pub use network::Network;
pub use part::{Occasion, Part, PartChange, read_step, served, unserved, write_step};
pub use reading::{Cursor, FeedKind, Filter, Group, Query};
pub use storage::{Direction, MOST_PARTS, Rule, Settings, Share, bytes_cached, evict_down_to, part_of};
pub use writing::{Edit, Post, Triple};
