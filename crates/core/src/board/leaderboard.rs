//! The board itself, and the rules by which members are added, given new scores and removed.

use super::order::SortedMembers;
use super::settings::{Settings, SortKey};
use super::shape::Shape;
use super::tree::{MOST_MEMBERS, Place};
use ahash::AHashMap;
use reco_base::error::{Result, error, fail};
use reco_base::record::Put;
use smallvec::SmallVec;
use std::ops::Range;

/// The way in which a given score changes the score that a member already has.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mode {
    /// The given score replaces the old one.
    #[default]
    Set,
    /// The better of the two scores is kept.
    Best,
    /// The given score is added to the old one.
    Incr,
}

/// A restriction on which members an addition may touch.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Only {
    #[default]
    Any,
    /// Only members that are not on the board yet, as with `NX`.
    New,
    /// Only members that are already on the board, as with `XX`.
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

/// A leaderboard: a set of named members, kept in the order of their scores.
#[derive(Clone)]
pub struct Board {
    pub(super) settings: Settings,
    pub(super) order: SortedMembers,
    /// The sequence number for the next change of a score, under `TIES FIRST`. Of two tied members, the one with the
    /// lower number ranks ahead. A counter is used because, unlike a clock, it is the same on a replica.
    pub(super) next_sequence: u64,
}

/// An account of what one call of [`Board::add`] changed.
#[derive(Default)]
pub struct Added {
    /// How many members were added, and are still on the board after its cap was applied.
    pub new: usize,
    /// How many of the given pairs changed the score of an existing member that is still on the board.
    pub moved: usize,
    /// Whether any score was written, even one whose member the cap then dropped.
    pub has_changed: bool,
    /// On a trending or a periodic board, the changed members with their new sort keys, as a stored record. Replicas
    /// are sent this in place of the command, because another machine could round differently, or be in another period.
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

    /// Returns the score of the entry at `place`, as its sort key without any sequence number.
    fn score_at(&self, place: Place) -> &[u64] {
        &self.order.key(place)[..self.settings.score_width()]
    }

    /// Adds members or changes their scores, and then drops the members beyond the cap. Each pair is a score from
    /// [`Settings::parse`] and a member's name. The pairs are applied in order, and an error leaves the board
    /// unchanged.
    pub fn add(&mut self, mode: Mode, only: Only, pairs: &[(SortKey, &[u8])]) -> Result<Added> {
        self.require_mode(mode)?;
        let record = self.settings.half_life_millis.map(|_| Vec::new());
        self.add_checked((mode, only), pairs, record, |_, _| Ok(()))
    }

    /// Fails if the board's settings forbid this way of changing scores.
    pub(super) fn require_mode(&self, mode: Mode) -> Result<()> {
        if mode == Mode::Incr && self.settings.cap.is_some() {
            fail!("INCR cannot be used on a board with CAP, which forgets the totals of those outside it");
        }
        Ok(())
    }

    /// Does the work of [`Self::add`], and appends what it changes to `record`, if there is one. `check_sum` may refuse
    /// the result of an increment.
    #[inline]
    pub(super) fn add_checked(
        &mut self,
        (mode, only): (Mode, Only),
        pairs: &[(SortKey, &[u8])],
        mut record: Option<Vec<u8>>,
        check_sum: impl Fn(&Settings, &[u64]) -> Result<()>,
    ) -> Result<Added> {
        let incremented = |settings: &Settings, old: &[u64], given: &[u64]| {
            let sum = settings.sum(old, given, || Err(error!("INCR would make a score NaN")))?;
            check_sum(settings, &sum).map(|()| sum)
        };
        if self.len() + pairs.len() > MOST_MEMBERS {
            fail!("a board holds at most {MOST_MEMBERS} members");
        }
        if mode == Mode::Incr && pairs.len() > 1 {
            self.check_sums(only, pairs, incremented)?;
        }
        // The members whose scores have been written, each with whether it was new to the board.
        let mut changed = SmallVec::<[(&[u8], bool); 4]>::new();
        for (given, member) in pairs {
            let likely_key = if mode == Mode::Incr { None } else { Some(&given[..]) };
            let place = self.order.find_to_move(member, likely_key);
            if !only.allows(place.is_some()) {
                continue;
            }
            let old = place.map(|place| self.score_at(place));
            let mut key = match (mode, old) {
                (Mode::Incr, Some(old)) => incremented(&self.settings, old, given)?,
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
            if let Some(record) = &mut record {
                put_member(record, member, &key);
            }
        }
        let has_changed = !changed.is_empty();
        if self.apply_cap() {
            changed.retain(|(member, _)| self.contains(member));
        }
        let new = changed.iter().filter(|(_, is_new)| *is_new).count();
        Ok(Added { new, moved: changed.len() - new, has_changed, record: record.filter(|_| has_changed) })
    }

    /// Tries out all the increments without changing the board, and fails if one would overflow or give NaN. This keeps
    /// [`Self::add`] from failing after it has applied some of its pairs.
    fn check_sums(
        &self,
        only: Only,
        pairs: &[(SortKey, &[u8])],
        incremented: impl Fn(&Settings, &[u64], &[u64]) -> Result<SortKey>,
    ) -> Result<()> {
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
                Some(old) => incremented(&self.settings, old, given)?,
                None => given.clone(),
            };
            totals.insert(member, total);
        }
        Ok(())
    }

    /// Stores a member with this whole sort key, and keeps `next_sequence` above any sequence number in the key.
    /// `place` is the member's present place, or `None` if the member is new.
    pub(super) fn put(&mut self, member: &[u8], place: Option<Place>, key: &[u64]) {
        if let Some(sequence) = key.get(self.settings.score_width()) {
            self.next_sequence = self.next_sequence.max(sequence.saturating_add(1));
        }
        self.order.put(member, place, key);
    }

    /// Removes the worst members until the board is within its cap. Returns true if it removed any.
    pub(super) fn apply_cap(&mut self) -> bool {
        let Some(cap) = self.settings.cap.filter(|&cap| cap < self.len()) else { return false };
        self.remove_positions(cap..self.len());
        true
    }

    /// Removes the members at these positions, which count from 0 at the best member. The range must lie within the
    /// board.
    pub fn remove_positions(&mut self, positions: Range<usize>) {
        self.order.remove_positions(positions);
    }

    /// Removes all members. A large board's memory is freed on another thread.
    pub(super) fn clear(&mut self) {
        self.remove_positions(0..self.len());
    }

    /// Removes a member, and returns whether it was on the board.
    pub fn remove(&mut self, member: &[u8]) -> bool {
        let Some(place) = self.order.find(member) else { return false };
        self.order.remove(place);
        true
    }
}

/// Appends a member's name and sort key to a stored record of a board.
pub(super) fn put_member(record: &mut Vec<u8>, member: &[u8], key: &[u64]) {
    record.put_bytes(member);
    for word in key {
        record.extend(word.to_le_bytes());
    }
}
