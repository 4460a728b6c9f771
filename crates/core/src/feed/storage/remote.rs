//! A *remote* entity: one that a part of a split network names, but that belongs to another part.
//!
//! A part names far more remote entities than it has entities of its own, and knows little of each. So a remote entity
//! has no log, no data and only one list, and takes about a fifth of the memory.

use super::edges::Edge;
use crate::collections::Sorted;
use reco_base::mover::Mover;
use smallvec::SmallVec;

/// The bit that marks a mention as a link to an entity. The number of an activity never has it.
const IS_LINK: u32 = 1 << 31;
/// How many bits of a link hold the entity's number. The two above them hold the `Relation`.
const ENTITY_BITS: u32 = 29;
/// The most entities in one part, with the remote ones.
pub const MOST_IN_A_PART: usize = 1 << ENTITY_BITS;

/// How a remote entity is linked to one of the part's own entities.
#[derive(Clone, Copy)]
pub enum Relation {
    Follows,
    IsFollowedBy,
    Owns,
    IsOwnedBy,
}

impl Relation {
    fn link(self, entity: u32) -> u32 {
        IS_LINK | (self as u32) << ENTITY_BITS | entity
    }
}

/// True if this entry of a list of mentions is the number of an activity.
#[inline]
pub fn is_activity(mention: u32) -> bool {
    mention & IS_LINK == 0
}

/// What a part knows of an entity of another part.
#[derive(Clone)]
pub struct Remote {
    pub name: SmallVec<[u8; 16]>,
    /// All that refers to the entity here. First come the activities of which it is the subject or the object, sorted
    /// as an `authored` list is. Then come its links, sorted by relation and entity.
    pub(super) mentions: Sorted<u32>,
    /// Those of the connections by which it follows whose affinity is below 1, sorted by entity.
    partial: Option<Box<Sorted<Edge>>>,
}

impl Remote {
    pub(super) fn new(name: &[u8]) -> Self {
        Self { name: SmallVec::from_slice(name), mentions: Sorted::EMPTY, partial: None }
    }

    /// How many activities and links refer to the entity.
    pub fn mention_count(&self) -> usize {
        self.mentions.len()
    }

    /// The activities of which the entity is the subject or the object.
    pub fn activities(&self) -> impl Iterator<Item = u32> {
        self.mentions.iter().take_while(|&mention| is_activity(mention))
    }

    /// The part's own entities to which this one has the relation.
    #[inline]
    pub fn related(&self, relation: Relation) -> impl Iterator<Item = u32> {
        let first = relation.link(0);
        let (Ok(place) | Err(place)) = self.mentions.search(|mention| mention.cmp(&first));
        let numbers = self.mentions.iter_from(place).map(move |link| link - first);
        numbers.take_while(|&entity| (entity as usize) < MOST_IN_A_PART)
    }

    pub(super) fn link(&mut self, relation: Relation, entity: u32, longest_run: usize) {
        self.mentions.add(relation.link(entity), longest_run);
    }

    pub(super) fn unlink(&mut self, relation: Relation, entity: u32) {
        self.mentions.discard(relation.link(entity));
    }

    /// The connections by which the entity follows the part's own entities.
    #[inline]
    pub fn following(&self) -> impl Iterator<Item = Edge> {
        self.related(Relation::Follows).map(|entity| self.edge_of_followed(entity))
    }

    /// The connection by which this entity follows `other`, if it does.
    pub fn edge_to(&self, other: u32) -> Option<Edge> {
        let link = Relation::Follows.link(other);
        self.mentions.search(|mention| mention.cmp(&link)).ok()?;
        Some(self.edge_of_followed(other))
    }

    #[inline]
    fn edge_of_followed(&self, entity: u32) -> Edge {
        let Some(partial) = &self.partial else { return Edge::full(entity) };
        partial
            .search(|edge| { edge.entity }.cmp(&entity))
            .map_or(Edge::full(entity), |place| partial.get(place))
    }

    pub(super) fn follow(&mut self, edge: Edge, longest_run: usize) {
        self.link(Relation::Follows, edge.entity, longest_run);
        if !edge.is_full() {
            let partial = self.partial.get_or_insert_default();
            partial.insert_at(
                partial.search(|other| { other.entity }.cmp(&{ edge.entity })),
                edge,
                longest_run,
            );
        }
    }

    pub(super) fn unfollow(&mut self, entity: u32) {
        self.unlink(Relation::Follows, entity);
        if let Some(partial) = &mut self.partial {
            partial.remove_at(partial.search(|other| { other.entity }.cmp(&entity)));
        }
        self.partial.take_if(|partial| partial.is_empty());
    }

    pub(super) fn defragment(&mut self, mover: &mut impl Mover) {
        mover.small_vec(&mut self.name);
        self.mentions.defragment(mover);
        if let Some(partial) = &mut self.partial {
            mover.boxed(partial);
            partial.defragment(mover);
        }
    }

    /// The memory that the entity takes outside its slot, without the values in its list.
    pub(super) fn bytes(&self) -> usize {
        /// What the allocator adds to a short list, on average.
        const ROUNDING: usize = 8;
        ROUNDING + if self.name.spilled() { self.name.len() } else { 0 }
    }
}
