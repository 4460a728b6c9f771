//! What a profile page says of an entity.

use super::connections::Direction;
use super::entity::Logged;
use super::network::Network;
use super::privacy::Visitor;
use super::scan::{LogScan, Window};
use std::cmp::Ordering;

#[derive(Default)]
pub struct Stats<'a> {
    pub followers: usize,
    pub following: usize,
    /// Those in its log that the visitor may see.
    pub activities: usize,
    pub owner: Option<&'a [u8]>,
    pub owned: usize,
    pub data: Option<&'a [u8]>,
}

impl Network {
    /// `visitor` names whoever looks at the profile. `None` is the public.
    pub fn stats(&self, id: &[u8], visitor: Option<&[u8]>, now: i64) -> Stats<'_> {
        let Some(number) = self.entities.find(id) else { return Stats::default() };
        let entity = &self.entities[number];
        let owned = &entity.links().owned;
        let is_owned = |other: u32| self.entities[other].owner == Some(number);
        Stats {
            followers: self.count_connections(number, Direction::Followers),
            following: self.count_connections(number, Direction::Following),
            activities: self.count_visible(number, Visitor::new(self, visitor), self.settings.oldest(now)),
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

    /// The activities in the holder's log, from the time `oldest` on, that the visitor may see.
    fn count_visible(&self, holder: u32, mut visitor: Visitor, oldest: i64) -> usize {
        let entity = &self.entities[holder];
        let sees_all = entity.private_held == 0 || visitor.is(holder);
        if !self.backlog.hides_something() {
            let aged = self.count_older(holder, oldest);
            if sees_all {
                return entity.log.len() - aged;
            }
            // Aged activities are removed within about a second, so there are few to go through.
            if visitor.is_public() {
                let is_private = |entry: &Logged| self.activities[entry.number()].is_private;
                let aged_private = entity.log.iter().take(aged).filter(is_private).count();
                return entity.log.len() - aged - (entity.private_held as usize - aged_private);
            }
        }
        let window = Window { oldest, after: 0, last_post: self.last_post };
        let mut scan = LogScan::new(self, holder, &window);
        std::iter::from_fn(|| scan.next(self, &window)).filter(|&(number, _)| visitor.may_see(number)).count()
    }

    fn count_older(&self, holder: u32, time: i64) -> usize {
        let log = &self.entities[holder].log;
        let order = |entry: Logged| {
            if self.activities[entry.number()].time < time { Ordering::Less } else { Ordering::Greater }
        };
        let (Ok(first) | Err(first)) = log.search(order);
        log.index_of(first)
    }
}
