//! Activity feeds after Etsy's design. A post goes into the logs of the entities that it concerns, its
//! *holders*, and never to followers; a viewer's newsfeed is pulled from the logs of its connections.
//!
//! | part of the design | what is kept | the work on it |
//! |---|---|---|
//! | the whole | `network`, `settings`, `limits` | `configure` |
//! | entities, their data and their owners | `entity`, `entities` | `owners`, `forget`, `stats` |
//! | connections with affinity, forward and reverse | `edges` | `connections` |
//! | activities, in the log of every holder | `activity`, `verbs`, `ages` | `logs`, `posts`, `dating`, `expiry` |
//! | removals whose memory is still to be freed | `backlog` | `holdings`, `settle`, `reclaim` |
//! | step 1, choose, and step 2, collect | `summary` | `scan`, `collect` |
//! | steps 3 to 6: classify, score, prune, sort | `flags`, `weights` | `scoring`, `repeats`, `aggregate` |
//! | filters, the trim, and stored newsfeeds | `cache` | `filter`, `privacy`, `newsfeed` |
//! | roll-ups and paging | `query`, `cursor` | `stories` |
//! | display: shared details, and flags for this viewer | | `page` |
//! | records, for RDB and AOF | | `stored` |
//!
//! Numbers of entities and activities differ between servers, so nothing saved or replied may
//! depend on them. Only `dating` and `expiry` depend on the time, and what they decide is replicated.

mod activity;
mod ages;
mod aggregate;
mod backlog;
mod cache;
mod collect;
mod configure;
mod connections;
mod cursor;
mod dating;
mod edges;
mod entities;
mod entity;
mod expiry;
mod filter;
mod flags;
mod forget;
mod holdings;
mod limits;
mod logs;
mod network;
mod newsfeed;
mod owners;
mod page;
mod posts;
mod privacy;
mod query;
mod reclaim;
mod repeats;
mod scan;
mod scoring;
mod settings;
mod settle;
mod stats;
mod stored;
mod stories;
mod summary;
#[cfg(test)]
mod tests;
mod verbs;
mod weights;

pub use cache::{bytes_cached, evict_down_to};
pub use connections::Direction;
pub use cursor::Cursor;
pub use filter::Filter;
pub use flags::built_in_flag;
pub use limits::{LONGEST_DATA, LONGEST_NAME, MOST_NAMED_HOLDERS, WEIGHTS};
pub use network::Network;
pub use newsfeed::View;
pub use posts::{DataEdit, Edit, Post, Triple};
pub use query::{Group, Query};
pub use settings::Settings;
pub use verbs::Rule;
