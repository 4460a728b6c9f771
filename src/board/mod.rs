//! Leaderboards: several columns, exact integers, first-to-reach ties, a cap, and trending scores.

mod edit;
mod members;
mod ranking;
mod settings;
mod stored;
#[cfg(test)]
mod tests;
mod tree;

pub use ranking::Standings;
pub use settings::{Key, Settings};

use crate::error::{Result, fail};
use ahash::AHashMap;
use smallvec::SmallVec;
use tree::{MOST_MEMBERS, Place, Tree};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mode {
    #[default]
    Set,
    Best,
    Incr,
}

#[derive(Clone)]
pub struct Board {
    settings: Settings,
    tree: Tree,
    /// Counts score changes under `TIES FIRST`. Unlike a clock, it is the same on a replica.
    next_sequence: u64,
}

#[derive(Default)]
pub struct Added {
    /// New members that are still on the board after its cap.
    pub new: usize,
    pub has_changed: bool,
    /// A trending board's changes as a record, since another machine could round them otherwise.
    pub record: Option<Vec<u8>>,
}

impl Board {
    pub fn new(settings: Settings) -> Result<Self> {
        settings.check()?;
        let score_width = settings.score_width();
        let tree =
            Tree::new(score_width + usize::from(settings.first_wins_ties), score_width, settings.descends[0]);
        Ok(Self { settings, tree, next_sequence: 0 })
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn len(&self) -> usize {
        self.tree.total().entries as usize
    }

    pub fn contains(&self, member: &[u8]) -> bool {
        self.tree.find(member).is_some()
    }

    fn score_at(&self, place: Place) -> &[u64] {
        &self.tree.key(place)[..self.settings.score_width()]
    }

    /// Applies the pairs in order, all or none, and then the cap.
    pub fn add(&mut self, mode: Mode, pairs: &[(Key, &[u8])]) -> Result<Added> {
        if mode == Mode::Incr && self.settings.cap.is_some() {
            fail!("INCR cannot be used on a board with CAP, which forgets the totals of those outside it");
        }
        if self.len() + pairs.len() > MOST_MEMBERS {
            fail!("a board holds at most {MOST_MEMBERS} members");
        }
        if mode == Mode::Incr && pairs.len() > 1 {
            self.check_sums(pairs)?;
        }
        let (mut added, mut newcomers) = (Added::default(), SmallVec::<[&[u8]; 4]>::new());
        for (given, member) in pairs {
            let place = self.tree.find_to_move(member);
            let old = place.map(|place| self.score_at(place));
            let mut key = match (mode, old) {
                (Mode::Incr, Some(old)) => self.settings.sum(old, given)?,
                (Mode::Best, Some(old)) if old <= &given[..] => continue,
                _ => Key::from_slice(given),
            };
            if old == Some(&key[..]) {
                continue;
            }
            key.extend(self.settings.first_wins_ties.then_some(self.next_sequence));
            self.put(member, place, &key);
            newcomers.extend(place.is_none().then_some(*member));
            added.has_changed = true;
            if self.settings.half_life_millis.is_some() {
                stored::put_member(added.record.get_or_insert_default(), member, &key);
            }
        }
        if self.apply_cap() {
            newcomers.retain(|member| self.contains(member));
        }
        Ok(Added { new: newcomers.len(), ..added })
    }

    /// Fails if any increment would, before the first is made.
    fn check_sums(&self, pairs: &[(Key, &[u8])]) -> Result<()> {
        let mut totals: AHashMap<&[u8], Key> = AHashMap::new();
        for (given, member) in pairs {
            let old = totals
                .get(member)
                .map(|total| &total[..])
                .or_else(|| Some(self.score_at(self.tree.find(member)?)));
            let total = old.map_or_else(|| Ok(given.clone()), |old| self.settings.sum(old, given))?;
            totals.insert(member, total);
        }
        Ok(())
    }

    fn put(&mut self, member: &[u8], place: Option<Place>, key: &[u64]) {
        if let Some(sequence) = key.get(self.settings.score_width()) {
            self.next_sequence = self.next_sequence.max(sequence.saturating_add(1));
        }
        self.tree.put(member, place, key);
    }

    /// True if it dropped anyone.
    fn apply_cap(&mut self) -> bool {
        let excess = self.settings.cap.map_or(0, |cap| self.len().saturating_sub(cap));
        for _ in 0..excess {
            if let Some(last) = self.tree.at_position(self.len() - 1) {
                self.tree.remove(last);
            }
        }
        excess > 0
    }

    pub fn remove(&mut self, member: &[u8]) -> bool {
        self.tree.find(member).inspect(|&place| self.tree.remove(place)).is_some()
    }
}
