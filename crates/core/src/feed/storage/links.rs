//! Makes and breaks the links between entities: connections and ownership. Each link is stored at both ends.
//! In a part of a split network, one of the ends may be remote.

use super::edges::{Direction, Edge};
use super::remote::Relation;
use super::store::Store;
use crate::collections::Place;

impl Store {
    /// Searches one of the entity's two lists of connections for the edge.
    fn place_of_edge(&self, entity: u32, direction: Direction, edge: Edge) -> Result<Place, Place> {
        let name_of = |entity: u32| self.entities.name(entity);
        self.entities[entity].links().edges(direction).search(edge, |other| match direction {
            Direction::Following => { other.entity }.cmp(&{ edge.entity }),
            Direction::Followers => other.cmp_by_affinity(edge, name_of),
        })
    }

    /// Makes room for this many more edges of affinity 1 in one of the entity's lists.
    pub fn reserve_edges(&mut self, entity: u32, direction: Direction, more: usize) {
        if self.entities.remote(entity).is_some() {
            return;
        }
        let longest_run = self.longest_run();
        self.entities.links_mut(entity).edges_mut(direction).reserve_full(more, longest_run);
    }

    /// Lists one end of a new connection. The caller must also list the other.
    pub fn add_edge(&mut self, entity: u32, direction: Direction, edge: Edge) {
        self.counters.listed_bytes += edge.bytes();
        let longest_run = self.longest_run();
        match (self.entities.remote_mut(entity), direction) {
            (Some(remote), Direction::Following) => remote.follow(edge, longest_run),
            (Some(remote), Direction::Followers) => {
                remote.link(Relation::IsFollowedBy, edge.entity, longest_run)
            }
            (None, _) => {
                self.counters.connections += usize::from(direction == Direction::Following);
                let place = self.place_of_edge(entity, direction, edge);
                self.entities.links_mut(entity).edges_mut(direction).insert_at(place, edge, longest_run);
            }
        }
    }

    fn remove_edge(&mut self, entity: u32, direction: Direction, edge: Edge) {
        self.counters.listed_bytes -= edge.bytes();
        match (self.entities.remote_mut(entity), direction) {
            (Some(remote), Direction::Following) => remote.unfollow(edge.entity),
            (Some(remote), Direction::Followers) => remote.unlink(Relation::IsFollowedBy, edge.entity),
            (None, _) => {
                self.counters.connections -= usize::from(direction == Direction::Following);
                let place = self.place_of_edge(entity, direction, edge);
                self.entities.links_mut(entity).edges_mut(direction).remove_at(place, edge);
            }
        }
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
    }

    /// Any one of the entity's connections in this direction.
    fn any_edge(&self, entity: u32, direction: Direction) -> Option<Edge> {
        match (self.entities.remote(entity), direction) {
            (None, _) => self.entities[entity].links().edges(direction).iter().next_back(),
            (Some(remote), Direction::Following) => remote.following().next(),
            (Some(remote), Direction::Followers) => {
                let follower = remote.related(Relation::IsFollowedBy).next()?;
                Some(Edge { entity: follower, ..self.entities.edge(follower, entity)? })
            }
        }
    }

    /// Removes any one of the entity's connections. Returns false if it has none.
    pub fn disconnect_one(&mut self, entity: u32) -> bool {
        for direction in [Direction::Following, Direction::Followers] {
            if let Some(edge) = self.any_edge(entity, direction) {
                self.disconnect(entity, direction, edge);
                return true;
            }
        }
        false
    }

    /// Gives the entity this owner in place of its former one, or no owner.
    pub fn set_owner(&mut self, entity: u32, owner: Option<u32>) {
        let (former, longest_run) = (self.entities.owner(entity), self.longest_run());
        if let Some(former) = former {
            match self.entities.remote_mut(former) {
                Some(remote) => remote.unlink(Relation::Owns, entity),
                None => self.entities.links_mut(former).owned.discard(entity),
            }
            self.entities.note_maybe_unused(former);
        }
        match self.entities.remote_mut(entity) {
            Some(remote) => {
                if let Some(former) = former {
                    remote.unlink(Relation::IsOwnedBy, former);
                }
                if let Some(owner) = owner {
                    remote.link(Relation::IsOwnedBy, owner, longest_run);
                }
            }
            None => self.entities[entity].owner = owner,
        }
        let Some(owner) = owner else { return self.entities.note_maybe_unused(entity) };
        match self.entities.remote_mut(owner) {
            Some(remote) => remote.link(Relation::Owns, entity, longest_run),
            None => self.entities.links_mut(owner).owned.add(entity, longest_run),
        }
    }
}
