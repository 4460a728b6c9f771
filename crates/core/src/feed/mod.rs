//! Activity feeds after Etsy's design. A post goes into the logs of the entities that it concerns, its
//! *holders*, and never to followers; a viewer's newsfeed is pulled from the logs of its connections.
//!
//! | part of the design | what is kept | the work on it |
//! |---|---|---|
//! | the whole | `network`, `settings`, `limits` | `configure` |
//! | entities, their data and their owners | `entities` | `owners` |
//! | connections with affinity, forward and reverse | `edges` | `connections` |
//! | activities, in the log of every holder | `activity`, `verbs` | `logs`, `posts` |
//! | step 1, choose, and step 2, collect | | `collect` |
//! | steps 3 to 6: classify, score, prune, sort; the trim | `flags`, `weights` | `scoring`, `aggregate` |
//! | stored newsfeeds | `cache` | `newsfeed` |
//! | roll-ups and paging | `query`, `cursor` | `stories` |
//! | display: shared details, and flags for this viewer | | `page` |
//! | records, for RDB and AOF | | `stored` |
//!
//! Numbers of entities and activities differ between servers, so nothing saved or replied may
//! depend on them. Only `post` and `expire` depend on the time, and what it decided is replicated.

mod activity;
mod aggregate;
mod cache;
mod collect;
mod configure;
mod connections;
mod cursor;
mod edges;
mod entities;
mod flags;
mod limits;
mod logs;
mod network;
mod newsfeed;
mod owners;
mod page;
mod posts;
mod query;
mod scoring;
mod settings;
mod stored;
mod stories;
#[cfg(test)]
mod tests;
mod verbs;
mod weights;

pub use cache::{bytes_cached, evict_down_to};
pub use connections::Direction;
pub use cursor::Cursor;
pub use flags::built_in_flag;
pub use limits::{LONGEST_DATA, LONGEST_NAME, MOST_NAMED_HOLDERS, WEIGHTS};
pub use network::Network;
pub use newsfeed::View;
pub use posts::{Post, Triple};
pub use query::{Group, Query};
pub use settings::Settings;
pub use verbs::Rule;
