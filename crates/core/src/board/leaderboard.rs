//! A board, and the rules by which its members get their scores.

use super::order::SortedMembers;
use super::settings::{Settings, SortKey};
use super::shape::Shape;
use super::tree::{MOST_MEMBERS, Place};
use ahash::AHashMap;
use reco_base::error::{Result, error, fail};
use reco_base::record::Put;
use smallvec::SmallVec;
use std::ops::Range;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mode {
    #[default]
    Set,
    Best,
    Incr,
}

/// Which members an addition may touch.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Only {
    #[default]
    Any,
    New,
    Known,
}

impl Only {
    fn allows(self, is_known: bool) -> bool {
        match self {
            Self::Any => true,
            Self::New => !is_known,
            Self::Known => is_known,
        }
    }
}

#[derive(Clone)]
pub struct Board {
    pub(super) settings: Settings,
    pub(super) order: SortedMembers,
    /// Counts score changes under `TIES FIRST`. Unlike a clock, it is the same on a replica.
    pub(super) next_sequence: u64,
}

#[derive(Default)]
pub struct Added {
    /// New members that are still on the board after its cap.
    pub new: usize,
    /// The pairs that gave another score to a member that had one, and is still on the board.
    pub moved: usize,
    pub has_changed: bool,
    /// A trending board's changes as a record, since another machine could round them otherwise.
    pub record: Option<Vec<u8>>,
}

impl Board {
    pub fn new(settings: Settings) -> Result<Self> {
        settings.check()?;
        let shape = Shape::new(settings.score_width(), settings.first_wins_ties, settings.descends[0]);
        Ok(Self { settings, order: SortedMembers::new(shape), next_sequence: 0 })
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn len(&self) -> usize {
        self.order.len()
    }

    pub fn contains(&self, member: &[u8]) -> bool {
        self.order.contains(member)
    }

    fn score_at(&self, place: Place) -> &[u64] {
        &self.order.key(place)[..self.settings.score_width()]
    }

    /// Applies the pairs in order, all or none, and then the cap.
    pub fn add(&mut self, mode: Mode, only: Only, pairs: &[(SortKey, &[u8])]) -> Result<Added> {
        if mode == Mode::Incr && self.settings.cap.is_some() {
            fail!("INCR cannot be used on a board with CAP, which forgets the totals of those outside it");
        }
        if self.len() + pairs.len() > MOST_MEMBERS {
            fail!("a board holds at most {MOST_MEMBERS} members");
        }
        if mode == Mode::Incr && pairs.len() > 1 {
            self.check_sums(only, pairs)?;
        }
        let mut added = Added::default();
        // Each with whether it was new.
        let mut changed = SmallVec::<[(&[u8], bool); 4]>::new();
        for (given, member) in pairs {
            let likely_key = if mode == Mode::Incr { None } else { Some(&given[..]) };
            let place = self.order.find_to_move(member, likely_key);
            if !only.allows(place.is_some()) {
                continue;
            }
            let old = place.map(|place| self.score_at(place));
            let mut key = match (mode, old) {
                (Mode::Incr, Some(old)) => self.incremented(old, given)?,
                (Mode::Best, Some(old)) if old <= &given[..] => continue,
                _ => SortKey::from_slice(given),
            };
            if old == Some(&key[..]) {
                continue;
            }
            if mode == Mode::Incr {
                self.order.prefetch_place_for(&key);
            }
            if self.settings.first_wins_ties {
                key.push(self.next_sequence);
            }
            self.put(member, place, &key);
            changed.push((member, place.is_none()));
            added.has_changed = true;
            if self.settings.half_life_millis.is_some() {
                put_member(added.record.get_or_insert_default(), member, &key);
            }
        }
        if self.apply_cap() {
            changed.retain(|(member, _)| self.contains(member));
        }
        let new = changed.iter().filter(|(_, is_new)| *is_new).count();
        Ok(Added { new, moved: changed.len() - new, ..added })
    }

    #[inline]
    fn incremented(&self, old: &[u64], given: &[u64]) -> Result<SortKey> {
        self.settings.sum(old, given, || Err(error!("INCR would make a score NaN")))
    }

    /// Fails if any increment would, before the first is made.
    fn check_sums(&self, only: Only, pairs: &[(SortKey, &[u8])]) -> Result<()> {
        let mut totals: AHashMap<&[u8], SortKey> = AHashMap::new();
        for (given, member) in pairs {
            let old = match totals.get(member) {
                Some(total) => Some(&total[..]),
                None => self.order.find(member).map(|place| self.score_at(place)),
            };
            if !only.allows(old.is_some()) {
                continue;
            }
            let total = match old {
                Some(old) => self.incremented(old, given)?,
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
        self.order.put(member, place, key);
    }

    /// True if it dropped anyone.
    pub(super) fn apply_cap(&mut self) -> bool {
        let Some(cap) = self.settings.cap.filter(|&cap| cap < self.len()) else { return false };
        self.remove_positions(cap..self.len());
        true
    }

    /// From the top, and within the board.
    pub fn remove_positions(&mut self, positions: Range<usize>) {
        self.order.remove_positions(positions);
    }

    pub fn remove(&mut self, member: &[u8]) -> bool {
        let Some(place) = self.order.find(member) else { return false };
        self.order.remove(place);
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
