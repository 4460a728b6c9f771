//! A network: all that one key holds. Each later file adds one kind of work on it.

use super::activity::Activity;
use super::ages::Ages;
use super::backlog::Backlog;
use super::cache::Cache;
use super::entities::Entities;
use super::settings::Settings;
use super::verbs::Verbs;
use super::weights::Weights;
use crate::collections::Arena;

#[derive(Clone, Default)]
pub struct Network {
    pub(super) settings: Settings,
    pub(super) verbs: Verbs,
    pub(super) weights: Weights,
    pub(super) entities: Entities,
    pub(super) activities: Arena<Activity>,
    pub(super) ages: Ages,
    pub(super) backlog: Backlog,
    /// The sequence number of the last post.
    pub(super) last_post: u64,
    pub(super) counters: Counters,
    pub(super) cache: Cache,
}

/// What the containers do not count themselves.
#[derive(Clone, Default)]
pub(super) struct Counters {
    pub(super) connections: usize,
    /// Of the values in all the entities' lists.
    pub(super) listed_bytes: usize,
    pub(super) tail_bytes: usize,
}

/// Of what is in memory, which includes what is still to be freed.
pub struct Counts {
    pub entities: usize,
    pub connections: usize,
    pub activities: usize,
    pub verbs: usize,
    pub cached_feeds: usize,
    pub cache_bytes: usize,
}

impl Network {
    /// As format 1 made it, which had no `RESERVE`.
    pub fn without_reserve() -> Self {
        Self { settings: Settings { reserve: Some(0), ..Settings::default() }, ..Self::default() }
    }

    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn counts(&self) -> Counts {
        let (cached_feeds, cache_bytes) = self.cache.size();
        Counts {
            entities: self.entities.len(),
            connections: self.counters.connections,
            activities: self.activities.len(),
            verbs: self.verbs.len(),
            cached_feeds,
            cache_bytes,
        }
    }
}
