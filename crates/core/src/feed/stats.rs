//! What a profile page says of an entity.

use super::connections::Direction;
use super::entity::Logged;
use super::network::Network;
use super::scan::{LogScan, Window};
use std::cmp::Ordering;

#[derive(Default)]
pub struct Stats<'a> {
    pub followers: usize,
    pub following: usize,
    /// In its log.
    pub activities: usize,
    pub owner: Option<&'a [u8]>,
    pub owned: usize,
    pub data: Option<&'a [u8]>,
}

impl Network {
    pub fn stats(&self, id: &[u8], now: i64) -> Stats<'_> {
        let Some(number) = self.entities.find(id) else { return Stats::default() };
        let entity = &self.entities[number];
        let owned = &entity.links().owned;
        let is_owned = |other: u32| self.entities[other].owner == Some(number);
        Stats {
            followers: self.count_connections(number, Direction::Followers),
            following: self.count_connections(number, Direction::Following),
            activities: self.count_logged(number, self.settings.oldest(now)),
            owner: self.entities.chain(number).next().map(|owner| &self.entities[owner].name[..]),
            owned: owned.len() - self.count_forgotten(owned.len(), owned.iter(), is_owned),
            data: entity.data.as_deref(),
        }
    }

    /// `None` unless the one follows the other.
    pub fn affinity(&self, from: &[u8], to: &[u8]) -> Option<f64> {
        let edge =
            self.entities[self.entities.find(from)?].links().following.to(self.entities.find(to)?)?;
        Some(edge.affinity)
    }

    fn count_connections(&self, entity: u32, direction: Direction) -> usize {
        let edges = direction.of(self.entities[entity].links());
        let follows = |from: u32, to: u32| self.entities[from].links().following.to(to).is_some();
        let is_connected = |other| match direction {
            Direction::Following => follows(entity, other),
            Direction::Followers => follows(other, entity),
        };
        edges.len() - self.count_forgotten(edges.len(), edges.iter().map(|edge| edge.entity), is_connected)
    }

    /// Goes through a list, or through the departing entities if that is quicker. Mostly there are none.
    fn count_forgotten(
        &self,
        len: usize,
        members: impl Iterator<Item = u32>,
        is_member: impl Fn(u32) -> bool,
    ) -> usize {
        /// Steps through a list that cost as much as a search.
        const SEARCH: usize = if cfg!(test) { 1 } else { 64 };
        let departing = &self.backlog.departing;
        if SEARCH * departing.len() < len {
            departing.iter().filter(|&&entity| is_member(entity)).count()
        } else {
            members.filter(|&entity| self.entities.forgotten().contains(entity)).count()
        }
    }

    fn count_logged(&self, holder: u32, oldest: i64) -> usize {
        let log = &self.entities[holder].log;
        if self.backlog.hides_something() {
            let window = Window { oldest, after: 0, last_post: self.last_post };
            let mut scan = LogScan::new(self, holder, &window);
            return std::iter::from_fn(|| scan.next(self, &window)).count();
        }
        let order = |entry: Logged| {
            if self.activities[entry.number()].time < oldest { Ordering::Less } else { Ordering::Greater }
        };
        let (Ok(first) | Err(first)) = log.search(order);
        log.len() - log.index_of(first)
    }
}
