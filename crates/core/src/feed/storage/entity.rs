//! One entity, with its log and its lists of related entities and activities.

use super::edges::{Direction, Edges};
use crate::collections::Sorted;
use reco_base::mover::Mover;
use smallvec::SmallVec;

/// One entry of a log: an activity's number and, in the top bit, whether the activity is the *own* activity
/// of the log's entity, which means that the entity is its subject.
///
/// `RESERVE` keeps only own activities. The bit tells which those are without a cache miss for each.
#[derive(Clone, Copy)]
pub struct LogEntry(u32);

impl LogEntry {
    const IS_OWN: u32 = 1 << 31;

    pub fn new(number: u32, is_own: bool) -> Self {
        Self(if is_own { number | Self::IS_OWN } else { number })
    }

    #[inline]
    pub fn number(self) -> u32 {
        self.0 & !Self::IS_OWN
    }

    #[inline]
    pub fn is_own(self) -> bool {
        self.0 & Self::IS_OWN != 0
    }
}

/// What a page can show of an entity: its name, and the data that `RECO.FEED.ENTITY` gave it.
#[derive(Clone, Default)]
pub struct Details {
    pub name: SmallVec<[u8; 16]>,
    pub data: Option<Box<[u8]>>,
}

/// Anything in a network that has a name, such as a person, a shop or a listing. Its lists and counts
/// include what has been removed and is still to be freed.
#[derive(Clone, Default)]
pub struct Entity {
    pub details: Details,
    /// The activities that concern the entity, oldest first.
    pub log: Sorted<LogEntry>,
    pub owner: Option<u32>,
    pub(super) links: Option<Box<Links>>,
    /// How many activities have this entity as their object, and another as their subject.
    pub acted_on: u32,
    /// How many private activities name this entity as one of their holders.
    pub private_held: u32,
    /// An upper bound on the sequence number of any backdated post in the log, or 0 if there has been none.
    /// A post is backdated if its time puts it before one that was posted earlier.
    ///
    /// Posts with higher numbers are at the new end of the log, in order. So a read `AFTER` a mark that is
    /// this number or higher can stop at the first activity from before the mark.
    pub last_backdated: u64,
}

/// The lists that only some entities need. They have an allocation of their own, because most entities are
/// listings that do nothing, follow no one and own nothing.
#[derive(Clone, Default)]
pub struct Links {
    pub following: Edges,
    pub followers: Edges,
    /// All the activities whose subject is this entity, whether or not its own log still holds them. They
    /// are sorted by object, then verb, then time.
    pub authored: Sorted<u32>,
    /// The activities whose object is this entity, and whose `in_object_log` is false: mostly those that its
    /// log has dropped while another log still holds them. They are sorted by number.
    pub outlived: Sorted<u32>,
    /// The entities that this entity owns directly, sorted by number.
    pub owned: Sorted<u32>,
    /// How many activities in the entity's log have the entity as their subject.
    pub own_in_log: u32,
}

impl Links {
    #[inline]
    pub fn edges(&self, direction: Direction) -> &Edges {
        match direction {
            Direction::Following => &self.following,
            Direction::Followers => &self.followers,
        }
    }

    pub(super) fn edges_mut(&mut self, direction: Direction) -> &mut Edges {
        match direction {
            Direction::Following => &mut self.following,
            Direction::Followers => &mut self.followers,
        }
    }
}

static NO_LINKS: Links = Links {
    following: Edges::EMPTY,
    followers: Edges::EMPTY,
    authored: Sorted::EMPTY,
    outlived: Sorted::EMPTY,
    owned: Sorted::EMPTY,
    own_in_log: 0,
};

impl Entity {
    /// The entity's links, which are empty lists if it has none.
    #[inline]
    pub fn links(&self) -> &Links {
        self.links.as_deref().unwrap_or(&NO_LINKS)
    }

    /// True if any list in its `Links` has a value.
    pub fn has_links(&self) -> bool {
        let Links { following, followers, authored, outlived, owned, .. } = self.links();
        following.len() + followers.len() + authored.len() + outlived.len() + owned.len() > 0
    }

    pub fn defragment(&mut self, mover: &mut impl Mover) {
        mover.small_vec(&mut self.details.name);
        self.log.defragment(mover);
        if let Some(data) = &mut self.details.data {
            mover.slice(data);
        }
        if let Some(links) = &mut self.links {
            mover.boxed(links);
            let Links { following, followers, authored, outlived, owned, .. } = &mut **links;
            following.defragment(mover);
            followers.defragment(mover);
            authored.defragment(mover);
            outlived.defragment(mover);
            owned.defragment(mover);
        }
    }

    /// The memory of the entity with its name and its data, but without its `Links` and its log's values.
    pub fn bytes(&self) -> usize {
        let name = if self.details.name.spilled() { self.details.name.len() } else { 0 };
        size_of::<Self>() + name + self.details.data.as_ref().map_or(0, |data| data.len())
    }
}
