//! Puts saved entities, links and activities back into a network, and refuses any that are there already.

use super::contents::Contents;
use super::log_writer::insert_activity;
use crate::feed::storage::{Activity, Edge, MOST_NUMBERED};
use reco_base::error::Result;
use reco_base::prefetch::prefetch_one;
use reco_base::record::{damaged, require};

/// The way to fill a network from its saved records.
///
/// Unlike a `Change`, it frees no unused entity, since the records that refer to an entity come after it. It
/// trims no log either, since what was saved was within its limits.
pub struct Loader<'a> {
    contents: &'a mut Contents,
}

impl<'a> Loader<'a> {
    /// The number of connections or activities that are best added together, so that their cache misses
    /// overlap.
    pub const BATCH: usize = 32;

    pub fn of(contents: &'a mut Contents) -> Self {
        Self { contents }
    }

    /// What has been loaded so far.
    pub fn contents(&self) -> &Contents {
        self.contents
    }

    /// Checks that an entity's number from a record is that of an entity which has been loaded.
    pub fn known_entity(&self, number: u64) -> Result<u32> {
        match u32::try_from(number) {
            Ok(number) if self.contents.store.entities.has(number) => Ok(number),
            _ => Err(damaged("an entity's number")),
        }
    }

    /// Adds an entity under the next number, so that the entities get the numbers that the records use.
    pub fn add_entity(&mut self, name: &[u8], data: Option<&[u8]>) -> Result<()> {
        self.contents.require_room_for_entities(1)?;
        let known = self.contents.find_entity(name);
        let entities = &mut self.contents.store.entities;
        let next = entities.span();
        let number = known.unwrap_or_else(|| entities.add(name));
        require(number == next, "an entity is given twice")?;
        entities.set_data(number, data);
        Ok(())
    }

    /// Gives an entity its owner. A circle of owners would do no harm, since every walk up a chain is
    /// bounded.
    pub fn set_owner(&mut self, entity: u32, owner: u32) {
        self.contents.store.set_owner(entity, Some(owner));
    }

    /// Makes `follower` follow the entities of these edges.
    pub fn add_connections(&mut self, follower: u32, edges: &[Edge]) -> Result<()> {
        let store = &mut self.contents.store;
        for batch in edges.chunks(Self::BATCH) {
            // Each loop follows one more pointer, which the loop before it has started to fetch.
            for edge in batch {
                store.entities.prefetch(edge.entity);
            }
            for edge in batch {
                prefetch_one(&store.entities[edge.entity].links().followers);
            }
            for edge in batch {
                store.entities[edge.entity].links().followers.prefetch_ends();
            }
            for &edge in batch {
                let following = &store.entities[follower].links().following;
                let is_new = follower != edge.entity && following.to(edge.entity).is_none();
                require(is_new && (0.0..=1.0).contains(&{ edge.affinity }), "a connection")?;
                store.connect(follower, edge);
            }
        }
        Ok(())
    }

    /// Adds activities to the logs of the holders that they name.
    pub fn add_activities(&mut self, batch: Vec<Activity>) -> Result<()> {
        /// How many of a log's newest activities are prefetched for the search for a new activity's place.
        const SEARCHED: usize = 12;
        // Activities come by subject, so it is the objects' logs that miss the processor's cache.
        let store = &self.contents.store;
        for activity in &batch {
            store.entities.prefetch(activity.object);
        }
        for activity in &batch {
            store.entities[activity.object].log.prefetch_end();
        }
        for activity in &batch {
            let newest = store.entities[activity.object].log.iter().rev().take(SEARCHED);
            store.activities.prefetch_all(newest.map(|entry| entry.number()));
        }
        for activity in batch {
            let store = &self.contents.store;
            let is_new = store.find_activity(activity.triple(), activity.time).is_none();
            require(is_new && store.activities.len() < MOST_NUMBERED, "an activity is given twice")?;
            insert_activity(self.contents, activity);
        }
        Ok(())
    }
}
