//! A board, and the rules by which its members get their scores.

use super::settings::{Settings, SortKey};
use super::tree::{MOST_MEMBERS, Place, Tree};
use ahash::AHashMap;
use reco_base::error::{Result, fail};
use reco_base::record::Put;
use smallvec::SmallVec;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mode {
    #[default]
    Set,
    Best,
    Incr,
}

#[derive(Clone)]
pub struct Board {
    pub(super) settings: Settings,
    pub(super) tree: Tree,
    /// Counts score changes under `TIES FIRST`. Unlike a clock, it is the same on a replica.
    pub(super) next_sequence: u64,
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
        let key_width = score_width + usize::from(settings.first_wins_ties);
        let tree = Tree::new(key_width, score_width, settings.descends[0]);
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
    pub fn add(&mut self, mode: Mode, pairs: &[(SortKey, &[u8])]) -> Result<Added> {
        if mode == Mode::Incr && self.settings.cap.is_some() {
            fail!("INCR cannot be used on a board with CAP, which forgets the totals of those outside it");
        }
        if self.len() + pairs.len() > MOST_MEMBERS {
            fail!("a board holds at most {MOST_MEMBERS} members");
        }
        if mode == Mode::Incr && pairs.len() > 1 {
            self.check_sums(pairs)?;
        }
        let mut added = Added::default();
        let mut newcomers = SmallVec::<[&[u8]; 4]>::new();
        for (given, member) in pairs {
            let place = self.tree.find_to_move(member);
            let old = place.map(|place| self.score_at(place));
            let mut key = match (mode, old) {
                (Mode::Incr, Some(old)) => self.settings.sum(old, given)?,
                (Mode::Best, Some(old)) if old <= &given[..] => continue,
                _ => SortKey::from_slice(given),
            };
            if old == Some(&key[..]) {
                continue;
            }
            if self.settings.first_wins_ties {
                key.push(self.next_sequence);
            }
            self.put(member, place, &key);
            if place.is_none() {
                newcomers.push(member);
            }
            added.has_changed = true;
            if self.settings.half_life_millis.is_some() {
                put_member(added.record.get_or_insert_default(), member, &key);
            }
        }
        if self.apply_cap() {
            newcomers.retain(|member| self.contains(member));
        }
        Ok(Added { new: newcomers.len(), ..added })
    }

    /// Fails if any increment would, before the first is made.
    fn check_sums(&self, pairs: &[(SortKey, &[u8])]) -> Result<()> {
        let mut totals: AHashMap<&[u8], SortKey> = AHashMap::new();
        for (given, member) in pairs {
            let old = match totals.get(member) {
                Some(total) => Some(&total[..]),
                None => self.tree.find(member).map(|place| self.score_at(place)),
            };
            let total = match old {
                Some(old) => self.settings.sum(old, given)?,
                None => given.clone(),
            };
            totals.insert(member, total);
        }
        Ok(())
    }

    pub(super) fn put(&mut self, member: &[u8], place: Option<Place>, key: &[u64]) {
        if let Some(sequence) = key.get(self.settings.score_width()) {
            self.next_sequence = self.next_sequence.max(sequence.saturating_add(1));
        }
        self.tree.put(member, place, key);
    }

    /// True if it dropped anyone.
    pub(super) fn apply_cap(&mut self) -> bool {
        let excess = self.settings.cap.map_or(0, |cap| self.len().saturating_sub(cap));
        for _ in 0..excess {
            if let Some(last) = self.tree.at_position(self.len() - 1) {
                self.tree.remove(last);
            }
        }
        excess > 0
    }

    pub fn remove(&mut self, member: &[u8]) -> bool {
        let Some(place) = self.tree.find(member) else { return false };
        self.tree.remove(place);
        true
    }
}

/// Appends a member with its key, as a board's records hold them.
pub(super) fn put_member(record: &mut Vec<u8>, member: &[u8], key: &[u64]) {
    record.put_bytes(member);
    for word in key {
        record.extend(word.to_le_bytes());
    }
}
