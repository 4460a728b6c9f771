//! Activity feeds after Etsy's design. A post goes into the logs of its owners, never to followers;
//! a viewer's newsfeed is pulled from the logs of its connections.
//!
//! | part of the design | file |
//! |---|---|
//! | entities, their data and their owners | `entities` |
//! | connections with affinity, forward and reverse | `graph` |
//! | activities, in the log of every owner | `activity`, `logs` |
//! | step 1, choose, and step 2, collect | `collect` |
//! | steps 3 to 6: classify, score, prune, sort; the trim | `aggregate`, `scoring` |
//! | stored newsfeeds | `newsfeed`, `cache` |
//! | roll-ups and paging | `stories`, `cursor` |
//! | display: shared details, and flags for this viewer | `page` |
//!
//! Numbers of entities and activities differ between servers, so nothing saved or replied may
//! depend on them. Only `post` and `expire` depend on the clock, and what it decided is replicated.

mod activity;
mod aggregate;
mod cache;
mod collect;
mod cursor;
mod entities;
mod graph;
mod logs;
mod newsfeed;
mod page;
mod scoring;
mod settings;
mod stored;
mod stories;
#[cfg(test)]
mod tests;
mod verbs;

pub use cache::{bytes_cached, evict_down_to};
pub use cursor::Cursor;
pub use graph::Direction;
pub use logs::{Post, Triple};
pub use newsfeed::Source;
pub use scoring::built_in_flag;
pub use settings::Settings;
pub use stories::{Group, Query};
pub use verbs::Rule;

use crate::collections::{Slots, Sorted};
use crate::error::Result;
use activity::Activity;
use cache::Cache;
use entities::Entities;
use scoring::Weights;
use verbs::Verbs;

pub const LONGEST_NAME: usize = 512;
pub const LONGEST_DATA: usize = 64 << 10;
pub const MOST_NAMED_OWNERS: usize = 1000;
/// Seven of them multiply without leaving the range of a double.
pub const WEIGHTS: std::ops::RangeInclusive<f64> = 1e-40..=1e40;
/// Of entities, and of activities.
const MOST_NUMBERED: usize = i32::MAX as usize;

#[derive(Clone, Default)]
pub struct Network {
    settings: Settings,
    verbs: Verbs,
    weights: Weights,
    entities: Entities,
    activities: Slots<Activity>,
    /// All activities, oldest first. Kept only under `MAXAGE`.
    by_age: Sorted<u32>,
    /// The sequence number of the last post.
    last_post: u64,
    tally: Tally,
    cache: Cache,
}

/// What the containers do not count themselves.
#[derive(Clone, Default)]
struct Tally {
    connections: usize,
    /// Of the values in all the entities' lists.
    listed_bytes: usize,
    tail_bytes: usize,
}

pub struct Counts {
    pub entities: usize,
    pub connections: usize,
    pub activities: usize,
    pub verbs: usize,
    pub cached_feeds: usize,
    pub cache_bytes: usize,
}

impl Network {
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn counts(&self) -> Counts {
        let (cached_feeds, cache_bytes) = self.cache.size();
        Counts {
            entities: self.entities.len(),
            connections: self.tally.connections,
            activities: self.activities.len(),
            verbs: self.verbs.len(),
            cached_feeds,
            cache_bytes,
        }
    }

    pub fn configure(&mut self, settings: Settings) -> Result<()> {
        settings.check()?;
        let before = std::mem::replace(&mut self.settings, settings);
        if before == self.settings {
            return Ok(());
        }
        if self.settings.max_age_millis == 0 {
            self.by_age = Sorted::EMPTY;
        } else if before.max_age_millis == 0 {
            let mut all: Vec<_> = self.activities.numbers().map(|number| self.age_order(number)).collect();
            all.sort_unstable();
            self.by_age = all.into_iter().map(|(.., number)| number).collect();
        }
        if self.settings.keep < before.keep {
            self.entities.numbers().collect::<Vec<_>>().into_iter().for_each(|owner| self.trim(owner));
        }
        self.rescore();
        self.tidy();
        Ok(())
    }

    pub fn set_verb(&mut self, verb: &str, rule: Rule) -> Result<()> {
        if self.verbs.set(verb, rule)? {
            self.rescore();
        }
        Ok(())
    }

    fn rescore(&mut self) {
        self.weights = Weights::new(&self.settings, &mut self.verbs);
        self.cache.clear();
    }

    /// Ends every write that can remove something. Until then, no number changes its meaning.
    fn tidy(&mut self) {
        self.close_gaps();
        self.entities.release_unused(|entity| self.cache.discard(entity));
    }
}
