//! One entity's connections in one direction.

use crate::collections::{Place, Sorted};
use reco_base::error::Result;
use reco_base::mover::Mover;
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;

/// One of an entity's two lists of connections: those whom it follows, or those who follow it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Direction {
    Following,
    Followers,
}

impl Direction {
    pub(super) fn opposite(self) -> Self {
        if self == Self::Following { Self::Followers } else { Self::Following }
    }
}

/// A connection as one of its ends lists it: the entity at the other end, and the affinity, from 0 to 1.
///
/// The fields are packed into 12 bytes, so Rust refuses to borrow the affinity. Braces make a copy that can
/// be borrowed: `{ edge.affinity }`.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub struct Edge {
    pub entity: u32,
    pub affinity: f64,
}

impl Edge {
    /// An edge of the default affinity, 1.
    pub fn full(entity: u32) -> Self {
        Self { entity, affinity: 1.0 }
    }

    pub fn is_full(self) -> bool {
        self.affinity == 1.0
    }

    /// Compares by affinity and then by name, as a sorted set with affinities for scores would. The number
    /// breaks the tie between a forgotten entity and a new one that has taken its name.
    #[inline]
    pub fn cmp_by_affinity<'a>(self, other: Self, name_of: impl Fn(u32) -> &'a [u8]) -> Ordering {
        let tie_breaker = |edge: Self| (name_of(edge.entity), edge.entity);
        let by_affinity = { self.affinity }.total_cmp(&{ other.affinity });
        by_affinity.then_with(|| tie_breaker(self).cmp(&tie_breaker(other)))
    }

    /// The bytes that the edge takes in a list.
    pub fn bytes(self) -> usize {
        if self.is_full() { size_of::<u32>() } else { size_of::<Self>() }
    }
}

/// The connections of one entity in one direction.
///
/// Those whom it follows are sorted by number, so that one of them is found quickly. Its followers are sorted
/// by `Edge::cmp_by_affinity`, so that a page of a million followers needs no sorting.
#[derive(Clone, Default)]
pub struct Edges {
    /// The edges of affinity 1. Only their entities are stored, which takes a third of the space.
    full: Sorted<u32>,
    /// The edges of a lower affinity.
    partial: Sorted<Edge>,
}

impl Edges {
    pub const EMPTY: Self = Self { full: Sorted::EMPTY, partial: Sorted::EMPTY };

    pub fn len(&self) -> usize {
        self.full.len() + self.partial.len()
    }

    /// The edges of an affinity below 1, and then the others. For followers, that is their sorted order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Edge> {
        self.partial.iter().chain(self.full.iter().map(Edge::full))
    }

    /// What `iter` gives from its `start`th edge on.
    pub fn iter_from(&self, start: usize) -> impl Iterator<Item = Edge> {
        let full = self.full.iter_from_index(start.saturating_sub(self.partial.len()));
        self.partial.iter_from_index(start).chain(full.map(Edge::full))
    }

    /// Makes room for this many more edges of affinity 1.
    pub fn reserve_full(&mut self, more: usize, longest_run: usize) {
        self.full.reserve(more, longest_run);
    }

    pub fn defragment(&mut self, mover: &mut impl Mover) {
        self.full.defragment(mover);
        self.partial.defragment(mover);
    }

    /// The edge to this entity, if there is one. It searches by number, so it works only on the list of those
    /// whom an entity follows.
    pub fn to(&self, entity: u32) -> Option<Edge> {
        if self.full.search(|other| other.cmp(&entity)).is_ok() {
            return Some(Edge::full(entity));
        }
        let place = self.partial.search(|other| { other.entity }.cmp(&entity)).ok()?;
        Some(self.partial.get(place))
    }

    /// Searches with `order` among the edges that are stored as `edge` would be: the full or the partial
    /// ones. The result is for `insert_at` or `remove_at`, with the same edge.
    pub fn search(&self, edge: Edge, order: impl Fn(Edge) -> Ordering) -> Result<Place, Place> {
        if edge.is_full() {
            self.full.search(|entity| order(Edge::full(entity)))
        } else {
            self.partial.search(order)
        }
    }

    pub fn insert_at(&mut self, place: Result<Place, Place>, edge: Edge, longest_run: usize) {
        if edge.is_full() {
            self.full.insert_at(place, edge.entity, longest_run)
        } else {
            self.partial.insert_at(place, edge, longest_run)
        }
    }

    pub fn remove_at(&mut self, place: Result<Place, Place>, edge: Edge) {
        if edge.is_full() {
            self.full.remove_at(place);
        } else {
            self.partial.remove_at(place);
        }
    }
}
