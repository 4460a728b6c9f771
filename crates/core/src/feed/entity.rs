//! A person, a shop, a listing: anything with a name.

use super::edges::Edges;
use crate::collections::Sorted;
use reco_base::mover::Mover;
use smallvec::SmallVec;

/// An activity in a log: its number, and in the top bit whether the log's entity is its subject. A trim can
/// so tell what `RESERVE` keeps without a cache miss for each activity.
#[derive(Clone, Copy)]
pub struct Logged(u32);

impl Logged {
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

#[derive(Clone, Default)]
pub struct Entity {
    pub name: SmallVec<[u8; 16]>,
    /// The activities that concern it, oldest first.
    pub log: Sorted<Logged>,
    pub data: Option<Box<[u8]>>,
    pub owner: Option<u32>,
    pub links: Option<Box<Links>>,
    /// How many activities of other subjects it is the object of.
    pub acted_on: u32,
    /// How many private activities name it as one of their holders.
    pub private_held: u32,
    /// The last post that entered the log behind an earlier one, or a later post than that.
    pub last_backdated: u64,
}

/// What most entities, being listings, do without.
#[derive(Clone, Default)]
pub struct Links {
    pub following: Edges,
    pub followers: Edges,
    /// The activities that it is the subject of, in its log or not, by object, verb and time.
    pub authored: Sorted<u32>,
    /// The activities that it is the object of and its log no longer holds.
    pub outlived: Sorted<u32>,
    pub owned: Sorted<u32>,
    /// How many of the activities in its log it is the subject of.
    pub own_logged: u32,
}

static NO_LINKS: Links = Links {
    following: Edges::EMPTY,
    followers: Edges::EMPTY,
    authored: Sorted::EMPTY,
    outlived: Sorted::EMPTY,
    owned: Sorted::EMPTY,
    own_logged: 0,
};

impl Entity {
    #[inline]
    pub fn links(&self) -> &Links {
        self.links.as_deref().unwrap_or(&NO_LINKS)
    }

    pub fn has_links(&self) -> bool {
        let Links { following, followers, authored, outlived, owned, .. } = self.links();
        following.len() + followers.len() + authored.len() + outlived.len() + owned.len() > 0
    }

    pub fn defragment(&mut self, mover: &mut impl Mover) {
        mover.small_vec(&mut self.name);
        self.log.defragment(mover);
        if let Some(data) = &mut self.data {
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

    pub fn bytes(&self) -> usize {
        let name = if self.name.spilled() { self.name.len() } else { 0 };
        size_of::<Self>() + name + self.data.as_ref().map_or(0, |data| data.len())
    }
}
