//! Forgetting an entity. It is only marked here, and `reclaim` takes it apart.

use super::entity::Logged;
use super::holdings::Holdings;
use super::network::Network;

/// Beyond this many entries in their lists, the entities' activities are not gone through for a count.
const MOST_COUNTED: usize = 100_000;
/// Beyond this many of their own, those on one another are not looked for either.
const MOST_COMPARED: usize = 300_000;
/// Beyond this many followers, all stored newsfeeds are dropped in place of theirs.
const MOST_DISCARDED: usize = 1000;

/// The entities that one `FORGET` removes, with the sizes of their lists.
#[derive(Default)]
struct Leavers {
    entities: Vec<u32>,
    /// Those of them that are the subject of anything.
    authors: Vec<u32>,
    authored: usize,
    acted_on: usize,
    logged: usize,
    followers: usize,
}

impl Network {
    /// Removes every trace of an entity, and `with_owned` of all that it owns. Gives how many activities
    /// went, if there was such an entity.
    pub fn forget(&mut self, id: &[u8], with_owned: bool, now: i64) -> Option<usize> {
        let root = self.entities.find(id)?;
        let leavers = self.leavers(root, with_owned);
        let is_few = leavers.authored + leavers.acted_on + leavers.logged <= MOST_COUNTED;
        let counted = is_few.then(|| self.count_lost(&leavers.entities, self.settings.oldest(now)));
        self.discard_newsfeeds(root, &leavers);
        for &entity in &leavers.entities {
            self.entities.mark_forgotten(entity);
        }
        let removed = counted.unwrap_or_else(|| self.estimate_lost(&leavers));
        let backlog = &mut self.backlog;
        backlog.epoch += 1;
        backlog.forgotten_at = backlog.epoch;
        if backlog.departing.is_empty() {
            backlog.departing = leavers.entities;
        } else {
            backlog.departing.extend(leavers.entities);
        }
        Some(removed)
    }

    fn leavers(&self, root: u32, with_owned: bool) -> Leavers {
        let mut leavers = Leavers { entities: vec![root], ..Leavers::default() };
        let mut visited = 0;
        while let Some(&number) = leavers.entities.get(visited) {
            visited += 1;
            self.entities.prefetch_ahead(&leavers.entities[visited..]);
            let entity = &self.entities[number];
            let links = entity.links();
            if !links.authored.is_empty() {
                leavers.authors.push(number);
                leavers.authored += links.authored.len();
            }
            leavers.acted_on += entity.acted_on as usize;
            leavers.logged +=
                entity.log.len() + self.backlog.offcuts_of(number).iter().map(Vec::len).sum::<usize>();
            leavers.followers += links.followers.len();
            if with_owned && !links.owned.is_empty() {
                // Only damaged data can lead back to the root.
                let is_new = |&owned: &u32| owned != root && !self.entities.forgotten().contains(owned);
                leavers.entities.reserve(links.owned.len());
                leavers.entities.extend(links.owned.iter().filter(is_new));
            }
        }
        leavers
    }

    /// The activities from `oldest` on that are by or on these entities, or that only their logs hold.
    fn count_lost(&self, leavers: &[u32], oldest: i64) -> usize {
        let mut numbers = Vec::new();
        for &leaver in leavers {
            let entity = &self.entities[leaver];
            let links = entity.links();
            let offcuts = self.backlog.offcuts_of(leaver).iter().flatten().copied();
            numbers.extend(links.authored.iter().chain(links.outlived.iter()));
            numbers.extend(entity.log.iter().chain(offcuts).map(Logged::number));
        }
        numbers.sort_unstable();
        numbers.dedup();

        let mut holdings = Holdings::of(self);
        let mut leavers = leavers.to_vec();
        leavers.sort_unstable();
        let is_leaving = |entity: &u32| leavers.binary_search(entity).is_ok();
        let is_lost = |&number: &u32| {
            let Some(activity) = self.activities.get(number) else { return false };
            if activity.time < oldest || !holdings.exists(number) {
                return false;
            }
            is_leaving(&activity.subject)
                || is_leaving(&activity.object)
                || holdings.holders(number).iter().all(is_leaving)
        };
        numbers.into_iter().filter(is_lost).count()
    }

    /// The activities in memory that are by or on the leavers, once those are marked.
    fn estimate_lost(&self, leavers: &Leavers) -> usize {
        let mut lost = leavers.authored + leavers.acted_on;
        if leavers.entities.len() > 1 && leavers.authored <= MOST_COMPARED {
            for &author in &leavers.authors {
                for number in self.entities[author].links().authored.iter() {
                    let object = self.activities[number].object;
                    lost -= usize::from(object != author && self.entities.forgotten().contains(object));
                }
            }
        }
        lost
    }

    /// Those that drew on the leavers' logs, and those whose flags say that the viewer owns one.
    fn discard_newsfeeds(&mut self, root: u32, leavers: &Leavers) {
        if leavers.followers > MOST_DISCARDED {
            return self.cache.clear();
        }
        if leavers.followers > 0 {
            for &leaver in &leavers.entities {
                for edge in self.entities[leaver].links().followers.iter() {
                    self.cache.discard(edge.entity);
                }
            }
        }
        for owner in self.entities.chain(root) {
            self.cache.discard(owner);
        }
    }
}
