//! One entity's connections in one direction.

use crate::collections::{Place, Sorted};
use reco_base::error::Result;
use reco_base::mover::Mover;
use std::cmp::Ordering;

/// Its fields are packed, so one that is to be borrowed is first copied with braces: `{ edge.entity }`.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub struct Edge {
    pub entity: u32,
    pub affinity: f64,
}

impl Edge {
    pub fn full(entity: u32) -> Self {
        Self { entity, affinity: 1.0 }
    }

    fn is_full(self) -> bool {
        self.affinity == 1.0
    }

    pub fn bytes(self) -> usize {
        if self.is_full() { size_of::<u32>() } else { size_of::<Self>() }
    }
}

/// Forward edges are in the order of their entities' numbers, to be found quickly. Reverse ones are
/// by affinity and name, so that a page of a million followers needs no sort.
#[derive(Clone, Default)]
pub struct Edges {
    /// Those of the default affinity, 1, which take a third of the space.
    full: Sorted<u32>,
    partial: Sorted<Edge>,
}

impl Edges {
    pub const EMPTY: Self = Self { full: Sorted::EMPTY, partial: Sorted::EMPTY };

    pub fn len(&self) -> usize {
        self.full.len() + self.partial.len()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Edge> {
        self.partial.iter().chain(self.full.iter().map(Edge::full))
    }

    pub fn prefetch_ends(&self) {
        self.full.prefetch_end();
        self.partial.prefetch_end();
    }

    pub fn defragment(&mut self, mover: &mut impl Mover) {
        self.full.defragment(mover);
        self.partial.defragment(mover);
    }

    /// For forward edges only.
    pub fn to(&self, entity: u32) -> Option<Edge> {
        if self.full.search(|other| other.cmp(&entity)).is_ok() {
            return Some(Edge::full(entity));
        }
        let place = self.partial.search(|other| { other.entity }.cmp(&entity)).ok()?;
        Some(self.partial.get(place))
    }

    pub fn search(&self, edge: Edge, order: impl Fn(Edge) -> Ordering) -> Result<Place, Place> {
        if edge.is_full() {
            self.full.search(|entity| order(Edge::full(entity)))
        } else {
            self.partial.search(order)
        }
    }

    pub fn insert_at(&mut self, place: Result<Place, Place>, edge: Edge) {
        if edge.is_full() {
            self.full.insert_at(place, edge.entity)
        } else {
            self.partial.insert_at(place, edge)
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
