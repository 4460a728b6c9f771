//! Makes and breaks the links between entities: connections and ownership. Each link is stored at both ends.

use super::edges::{Direction, Edge};
use super::store::Store;
use crate::collections::Place;

impl Store {
    /// Searches one of the entity's two lists of connections for the edge.
    fn place_of_edge(&self, entity: u32, direction: Direction, edge: Edge) -> Result<Place, Place> {
        let name_of = |entity: u32| &self.entities[entity].details.name[..];
        self.entities[entity].links().edges(direction).search(edge, |other| match direction {
            Direction::Following => { other.entity }.cmp(&{ edge.entity }),
            Direction::Followers => other.cmp_by_affinity(edge, name_of),
        })
    }

    /// Makes room for this many more edges of affinity 1 in one of the entity's lists.
    pub fn reserve_edges(&mut self, entity: u32, direction: Direction, more: usize) {
        let longest_run = self.longest_run();
        self.entities.links_mut(entity).edges_mut(direction).reserve_full(more, longest_run);
    }

    /// Lists one end of a new connection. The caller must also list the other.
    pub fn add_edge(&mut self, entity: u32, direction: Direction, edge: Edge) {
        self.counters.connections += usize::from(direction == Direction::Following);
        self.counters.listed_bytes += edge.bytes();
        let place = self.place_of_edge(entity, direction, edge);
        let longest_run = self.longest_run();
        self.entities.links_mut(entity).edges_mut(direction).insert_at(place, edge, longest_run);
    }

    fn remove_edge(&mut self, entity: u32, direction: Direction, edge: Edge) {
        let place = self.place_of_edge(entity, direction, edge);
        self.entities.links_mut(entity).edges_mut(direction).remove_at(place, edge);
        self.entities.note_maybe_unused(entity);
    }

    /// Makes `follower` follow the edge's entity, which it must not follow yet.
    pub fn connect(&mut self, follower: u32, followed: Edge) {
        self.add_edge(follower, Direction::Following, followed);
        self.add_edge(followed.entity, Direction::Followers, Edge { entity: follower, ..followed });
    }

    /// Removes a connection at both ends. `edge` is the connection as `entity` lists it in that direction.
    pub fn disconnect(&mut self, entity: u32, direction: Direction, edge: Edge) {
        self.remove_edge(entity, direction, edge);
        self.remove_edge(edge.entity, direction.opposite(), Edge { entity, ..edge });
        self.counters.connections -= 1;
        self.counters.listed_bytes -= 2 * edge.bytes();
    }

    /// Removes any one of the entity's connections. Returns false if it has none.
    pub fn disconnect_one(&mut self, entity: u32) -> bool {
        for direction in [Direction::Following, Direction::Followers] {
            let last = self.entities[entity].links().edges(direction).iter().next_back();
            if let Some(edge) = last {
                self.disconnect(entity, direction, edge);
                return true;
            }
        }
        false
    }

    /// Gives the entity this owner in place of its former one, or no owner.
    pub fn set_owner(&mut self, entity: u32, owner: Option<u32>) {
        if let Some(former) = std::mem::replace(&mut self.entities[entity].owner, owner) {
            self.entities.links_mut(former).owned.discard(entity);
            self.entities.note_maybe_unused(former);
        }
        let longest_run = self.longest_run();
        match owner {
            Some(owner) => self.entities.links_mut(owner).owned.add(entity, longest_run),
            None => self.entities.note_maybe_unused(entity),
        }
    }
}
