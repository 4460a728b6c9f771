//! Reads an entity's connections, what it owns and the size of its log, without what has been removed.

use super::contents::Contents;
use super::scan::{Window, read_log};
use super::visibility::Visibility;
use crate::feed::storage::{Direction, Edge, Entity, LogEntry};

/// One visible entity, for reading. Its lists and counts leave out forgotten entities and removed activities.
///
/// The methods whose names start with `may_` or `most_` are quick upper bounds, which can count things that
/// have been removed. They serve to skip work, and no answer may depend on them.
#[derive(Clone, Copy)]
pub struct EntityView<'a> {
    contents: &'a Contents,
    number: u32,
    entity: &'a Entity,
}

impl<'a> EntityView<'a> {
    #[inline]
    pub fn of(contents: &'a Contents, number: u32) -> Self {
        Self { contents, number, entity: &contents.store.entities[number] }
    }

    /// The connection by which this entity follows `other`, if it does. `other` must be a visible entity.
    #[inline]
    pub fn edge_to(self, other: u32) -> Option<Edge> {
        self.contents.store.entities.edge(self.number, other)
    }

    /// The entity's connections in one direction. Followers come in rising order of affinity and name, and
    /// those whom it follows in an order that differs between servers.
    #[inline]
    pub fn connections(self, direction: Direction) -> impl DoubleEndedIterator<Item = Edge> {
        let is_all_visible = !self.contents.backlog.has_forgotten();
        let edges = self.entity.links().edges(direction).iter();
        edges.filter(move |edge| is_all_visible || !self.contents.is_forgotten(edge.entity))
    }

    /// Calls `visit` with each connection by which the entity follows. Unlike `connections`, it also serves a remote
    /// entity.
    #[inline]
    pub fn for_each_followed(self, visit: impl FnMut(Edge)) {
        // `for_each` walks each run of a list in a tight loop, where `next` would step from edge to edge.
        match self.contents.store.entities.remote(self.number) {
            Some(remote) => {
                remote.following().filter(|edge| !self.contents.is_forgotten(edge.entity)).for_each(visit)
            }
            None => self.connections(Direction::Following).for_each(visit),
        }
    }

    /// The entity's connections in one direction, from the `start`th on. Each forgotten entity that is still in memory
    /// gives `None`, so that a later call can start where this one ended.
    pub fn connections_from(self, direction: Direction, start: usize) -> impl Iterator<Item = Option<Edge>> {
        let edges = self.entity.links().edges(direction).iter_from(start);
        edges.map(move |edge| Some(edge).filter(|edge| !self.contents.is_forgotten(edge.entity)))
    }

    /// The entities that this one owns directly, in the manner of `connections_from`.
    pub fn owned_from(self, start: usize) -> impl Iterator<Item = Option<u32>> {
        let owned = self.entity.links().owned.iter_from_index(start);
        owned.map(move |owned| Some(owned).filter(|&owned| !self.contents.is_forgotten(owned)))
    }

    /// The activities in the entity's log, oldest first, in the manner of `connections_from`.
    pub fn log_from(self, start: usize) -> impl Iterator<Item = Option<u32>> {
        let visibility = Visibility::of(self.contents);
        let numbers = self.entity.log.iter_from_index(start).map(LogEntry::number);
        numbers.map(move |number| visibility.shows_listed(self.number, number).then_some(number))
    }

    /// The oldest of the entity's own activities in its log, unless that lies too deep to be found quickly.
    pub fn oldest_own(self) -> Option<u32> {
        const MOST_READ: usize = 2000;
        let visibility = Visibility::of(self.contents);
        let own = self.entity.log.iter().take(MOST_READ).filter(|entry| entry.is_own());
        own.map(LogEntry::number).find(|&number| visibility.shows_listed(self.number, number))
    }

    /// True if this entity owns `other`, directly or through other owners.
    #[inline]
    pub fn owns(self, other: u32) -> bool {
        self.may_own_something() && self.contents.owners(other).any(|owner| owner == self.number)
    }

    pub fn count_connections(self, direction: Direction) -> usize {
        let edges = self.entity.links().edges(direction);
        let follows = |from: u32, to: u32| self.contents.store.entities.edge(from, to).is_some();
        let is_connected = |other| match direction {
            Direction::Following => follows(self.number, other),
            Direction::Followers => follows(other, self.number),
        };
        edges.len() - self.count_forgotten(edges.len(), edges.iter().map(|edge| edge.entity), is_connected)
    }

    /// How many entities this one owns directly.
    pub fn count_owned(self) -> usize {
        let owned = &self.entity.links().owned;
        let is_owned = |other: u32| self.contents.store.entities.owner(other) == Some(self.number);
        owned.len() - self.count_forgotten(owned.len(), owned.iter(), is_owned)
    }

    /// Counts the forgotten entities in a list of `len` members. It either walks `members`, or asks
    /// `is_member` about each forgotten entity, whichever is quicker. Usually none is forgotten.
    fn count_forgotten(
        self,
        len: usize,
        members: impl Iterator<Item = u32>,
        is_member: impl Fn(u32) -> bool,
    ) -> usize {
        let forgotten = self.contents.backlog.forgotten_in_order();
        let steps_per_search = usize::from(self.contents.store.tuning.steps_per_search);
        if steps_per_search * forgotten.len() < len {
            forgotten.iter().filter(|&&entity| is_member(entity)).count()
        } else {
            members.filter(|&entity| self.contents.is_forgotten(entity)).count()
        }
    }

    /// How many activities the entity's log has from the time `oldest` on. It reads them only while the
    /// backlog hides something.
    pub fn count_log(self, oldest: i64) -> usize {
        let Self { contents, number, entity } = self;
        if contents.backlog.hides_something() {
            return read_log(contents, number, Window::since(oldest, contents)).count();
        }
        entity.log.len() - contents.store.count_logged_before(number, oldest)
    }

    /// How many activities that are not private the entity's log has from the time `oldest` on. It reads
    /// them only while the backlog hides something.
    pub fn count_public_log(self, oldest: i64) -> usize {
        let Self { contents, number, entity } = self;
        if contents.backlog.hides_something() {
            let activities = read_log(contents, number, Window::since(oldest, contents));
            return activities.filter(|(_, activity)| !activity.is_private).count();
        }
        // Activities past `MAXAGE` are removed within about a second, so there are few to go through.
        let too_old = contents.store.count_logged_before(number, oldest);
        let is_private = |entry: &LogEntry| contents.activity(entry.number()).is_private;
        let private_too_old = entity.log.iter().take(too_old).filter(is_private).count();
        entity.log.len() - too_old - (entity.private_held as usize - private_too_old)
    }

    /// An upper bound on the number of the entity's connections in one direction.
    #[inline]
    pub fn most_connections(self, direction: Direction) -> usize {
        self.entity.links().edges(direction).len()
    }

    /// False if the entity is sure to own nothing.
    #[inline]
    pub fn may_own_something(self) -> bool {
        !self.entity.links().owned.is_empty()
    }

    /// False if the entity is sure to be the subject of no activity.
    pub fn may_be_a_subject(self) -> bool {
        !self.entity.links().authored.is_empty()
    }

    /// False if the entity is sure to be the object of no activity.
    pub fn may_be_an_object(self) -> bool {
        self.entity.acted_on > 0 || !self.entity.links().outlived.is_empty()
    }

    /// False if the entity's log is sure to be empty.
    pub fn may_hold_something(self) -> bool {
        !self.entity.log.is_empty()
    }

    /// False if the entity's log is sure to have no private activity.
    pub fn may_hold_something_private(self) -> bool {
        self.entity.private_held > 0
    }
}
