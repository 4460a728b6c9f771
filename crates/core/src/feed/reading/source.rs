//! What the later steps of a read need to know of activities and entities, wherever those are kept.

use crate::feed::removal::Contents;
use crate::feed::storage::{Activity, Config};

/// The activities and entities that a read's numbers stand for. They are those of a network in one key, or those that
/// a gateway has gathered from the parts of a split network.
pub trait Source {
    fn config(&self) -> &Config;
    fn activity(&self, number: u32) -> &Activity;
    fn name(&self, entity: u32) -> &[u8];
    /// The data that `RECO.FEED.ENTITY` gave the entity.
    fn data(&self, entity: u32) -> Option<&[u8]>;
    /// The entity's owner, then that owner's owner, and so on.
    fn owners(&self, entity: u32) -> impl Iterator<Item = u32>;
    /// Starts fetching an entity into the processor's cache.
    fn prefetch_entity(&self, _entity: u32) {}
    /// Starts fetching an entity's address into the processor's cache.
    fn prefetch_entity_address(&self, _entity: u32) {}
}

impl Source for Contents {
    #[inline]
    fn config(&self) -> &Config {
        Contents::config(self)
    }

    #[inline]
    fn activity(&self, number: u32) -> &Activity {
        Contents::activity(self, number)
    }

    #[inline]
    fn name(&self, entity: u32) -> &[u8] {
        Contents::name(self, entity)
    }

    #[inline]
    fn data(&self, entity: u32) -> Option<&[u8]> {
        Contents::data(self, entity)
    }

    #[inline]
    fn owners(&self, entity: u32) -> impl Iterator<Item = u32> {
        Contents::owners(self, entity)
    }

    #[inline]
    fn prefetch_entity(&self, entity: u32) {
        Contents::prefetch_entity(self, entity)
    }

    #[inline]
    fn prefetch_entity_address(&self, entity: u32) {
        Contents::prefetch_entity_address(self, entity)
    }
}
