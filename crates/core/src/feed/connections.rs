//! Connections. Each is stored twice: forward with the follower, and in reverse with the followed.

use super::edges::{Edge, Edges};
use super::entities::Entities;
use super::entity::Links;
use super::network::Network;
use crate::collections::Place;
use reco_base::error::{Result, fail, quoted};
use std::cmp::Ordering;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Following,
    Followers,
}

impl Direction {
    pub(super) fn of(self, links: &Links) -> &Edges {
        if self == Self::Following { &links.following } else { &links.followers }
    }

    fn of_mut(self, links: &mut Links) -> &mut Edges {
        if self == Self::Following { &mut links.following } else { &mut links.followers }
    }

    fn opposite(self) -> Self {
        if self == Self::Following { Self::Followers } else { Self::Following }
    }
}

/// The order of a sorted set with affinities for scores. A forgotten entity can share its name with a new one.
fn by_affinity(entities: &Entities, a: Edge, b: Edge) -> Ordering {
    let name = |edge: Edge| &entities[edge.entity].name;
    { a.affinity }.total_cmp(&{ b.affinity }).then_with(|| (name(a), a.entity).cmp(&(name(b), b.entity)))
}

impl Network {
    fn place_of(&self, entity: u32, direction: Direction, edge: Edge) -> Result<Place, Place> {
        direction.of(self.entities[entity].links()).search(edge, |other| match direction {
            Direction::Following => { other.entity }.cmp(&{ edge.entity }),
            Direction::Followers => by_affinity(&self.entities, other, edge),
        })
    }

    fn attach(&mut self, entity: u32, direction: Direction, edge: Edge) {
        let place = self.place_of(entity, direction, edge);
        direction.of_mut(self.entities.links_mut(entity)).insert_at(place, edge);
    }

    fn detach(&mut self, entity: u32, direction: Direction, edge: Edge) {
        let place = self.place_of(entity, direction, edge);
        direction.of_mut(self.entities.links_mut(entity)).remove_at(place, edge);
        self.entities.note_loss(entity);
    }

    /// The connection must be new.
    pub(super) fn connect(&mut self, from: u32, to: Edge) {
        self.attach(from, Direction::Following, to);
        self.attach(to.entity, Direction::Followers, Edge { entity: from, ..to });
        self.counters.connections += 1;
        self.counters.listed_bytes += 2 * to.bytes();
    }

    /// Removes the connection that `entity` has in that direction.
    fn disconnect(&mut self, entity: u32, direction: Direction, edge: Edge) {
        self.detach(entity, direction, edge);
        self.detach(edge.entity, direction.opposite(), Edge { entity, ..edge });
        self.counters.connections -= 1;
        self.counters.listed_bytes -= 2 * edge.bytes();
    }

    /// Removes any one of the entity's connections. Gives false if it has none.
    pub(super) fn disconnect_one(&mut self, entity: u32) -> bool {
        for direction in [Direction::Following, Direction::Followers] {
            let last = direction.of(self.entities[entity].links()).iter().next_back();
            if let Some(edge) = last {
                self.disconnect(entity, direction, edge);
                return true;
            }
        }
        false
    }

    /// Gives true if the connection is new.
    pub fn follow(&mut self, from: &[u8], to: &[u8], affinity: f64) -> Result<bool> {
        if from == to {
            fail!("{} cannot follow itself", quoted(from));
        }
        self.entities.require_room(2)?;
        let (from, to) = (self.entities.intern(from), self.entities.intern(to));
        let former = self.entities[from].links().following.to(to);
        if let Some(former) = former {
            self.disconnect(from, Direction::Following, former);
        }
        // Adding zero turns -0 into 0.
        self.connect(from, Edge { entity: to, affinity: affinity + 0.0 });
        self.cache.discard(from);
        self.tidy();
        Ok(former.is_none())
    }

    /// Gives false if there was no such connection.
    pub fn unfollow(&mut self, from: &[u8], to: &[u8]) -> bool {
        let (Some(from), Some(to)) = (self.entities.find(from), self.entities.find(to)) else { return false };
        let Some(edge) = self.entities[from].links().following.to(to) else { return false };
        self.disconnect(from, Direction::Following, edge);
        self.cache.discard(from);
        self.tidy();
        true
    }

    /// Names and affinities, highest first.
    pub fn connections(
        &self,
        id: &[u8],
        direction: Direction,
        offset: usize,
        count: usize,
    ) -> Vec<(&[u8], f64)> {
        let Some(entity) = self.entities.find(id) else { return Vec::new() };
        let edges = direction.of(self.entities[entity].links());
        let named = |edge: Edge| (&self.entities[edge.entity].name[..], edge.affinity);
        let edges = edges.iter().filter(|edge| !self.entities.forgotten().contains(edge.entity));
        if direction == Direction::Followers {
            return edges.rev().skip(offset).take(count).map(named).collect();
        }
        let highest_first = |a: &Edge, b: &Edge| by_affinity(&self.entities, *b, *a);
        let mut edges: Vec<_> = edges.collect();
        let end = offset.saturating_add(count);
        if end < edges.len() {
            edges.select_nth_unstable_by(end, highest_first);
            edges.truncate(end);
        }
        edges.sort_unstable_by(highest_first);
        edges.into_iter().skip(offset).map(named).collect()
    }
}
