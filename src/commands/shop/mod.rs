//! The commands of a shop: `track`, `page` with `why`, `set`, `merge`, and in `describe` those that only report.
//!
//! Only the shop and the shopper are arguments of these commands, so the server checks no other key. Each handler works
//! out the keys that the definition adds, and has `Call::admit_keys` check them before it opens any. A write then looks
//! at the type of every key, so that once it has begun to change things, nothing can fail.
//!
//! `keys` opens the shop and the shopper, and `targets` writes to the live indexes and boards.

mod describe;
mod keys;
mod merge;
mod page;
mod set;
mod targets;
mod track;
mod why;

pub use describe::{describe_shop, describe_shopper, get, stats};
pub use merge::merge;
pub use page::page;
pub use set::set;
pub use track::track;
