//! The notes of removals that have taken effect, and whose memory is still to be freed.
//!
//! This file only keeps the notes. `visibility` applies them, and `reclaim` works through them.

use crate::collections::NumberSet;
use crate::feed::storage::{Epoch, LogEntry};
use std::collections::BTreeMap;

/// Each lowering and expiry in the backlog makes reads slower, so there are never more than this many. Only
/// settings that go up and down can pile them up.
pub const MOST_NOTES: usize = 64;

/// The entries that settling has cut from one log, in runs, of which none is empty.
pub type CutEntries = Vec<Vec<LogEntry>>;

/// A note that `KEEP` or `RESERVE` was lowered. It applies to the logs that have not been settled since.
#[derive(Clone)]
pub struct Lowering {
    pub epoch: Epoch,
    pub keep: usize,
    pub reserve: usize,
    /// The entities that had already been forgotten, and are still in memory. Their activities were gone by
    /// then, so they do not count towards `keep` or `reserve`.
    pub forgotten: NumberSet,
}

/// A note that the activities from before `time` were removed. It covers only the posts up to `last_post`,
/// since a later post may be backdated to before `time`, for example after `MAXAGE` was raised.
#[derive(Clone, Copy)]
pub struct Expiry {
    pub time: i64,
    pub last_post: u64,
    /// False while the expired activities are simply the oldest of the network, and are freed oldest first.
    /// True once a later post may lie among them, so that the sweep has to pick them out of each log.
    needs_sweep: bool,
}

/// All that a network has put off: the removals that are still to be freed, and the sweep, which is a pass
/// that settles every log.
#[derive(Clone, Default)]
pub struct Backlog {
    /// The present epoch. It goes up with each start of a sweep, and with each `FORGET`.
    epoch: Epoch,
    /// The epoch at which the last sweep started.
    sweep_epoch: Epoch,
    /// The epoch of the last `FORGET`, or 0 if no forgotten entity is in memory.
    forget_epoch: Epoch,
    /// The lowerings that the sweep has yet to apply to every log, oldest first.
    lowerings: Vec<Lowering>,
    expiries: Vec<Expiry>,
    /// The number of the entity whose log the sweep settles next, or `None` if no sweep is under way.
    next_to_sweep: Option<u32>,
    /// The entities that have been forgotten, and are still in memory.
    forgotten: NumberSet,
    /// The same entities, with the one that was forgotten last at the end.
    forgotten_in_order: Vec<u32>,
    /// What settling has cut from each entity's log. Those activities still name the entity as a holder.
    /// An entry can be stale: its activity may have been freed since, and its number given to another.
    cut_entries: BTreeMap<u32, CutEntries>,
}

impl Backlog {
    /// False if everything in memory is visible, which is the usual case and lets reads skip all checks.
    #[inline]
    pub fn hides_something(&self) -> bool {
        self.note_count() + self.forgotten_in_order.len() + self.cut_entries.len() > 0
    }

    /// True if an activity that one log lists may be hidden there, and yet be visible in another.
    pub fn may_hide_from_one_log(&self) -> bool {
        !self.lowerings.is_empty() || !self.cut_entries.is_empty()
    }

    /// The number of lowerings and expiries.
    #[inline]
    pub fn note_count(&self) -> usize {
        self.lowerings.len() + self.expiries.len()
    }

    pub fn epoch(&self) -> Epoch {
        self.epoch
    }

    /// True if a sweep has been started since a log was settled at this epoch.
    #[inline]
    pub fn has_started_sweep_since(&self, settled_at: Epoch) -> bool {
        settled_at < self.sweep_epoch
    }

    /// True if a log that was settled at this epoch may list activities of forgotten entities.
    #[inline]
    pub fn has_forgotten_since(&self, settled_at: Epoch) -> bool {
        settled_at < self.forget_epoch
    }

    // The sweep.

    pub fn is_sweeping(&self) -> bool {
        self.next_to_sweep.is_some()
    }

    /// Starts a sweep from the first log, even if one is under way.
    pub fn start_sweep(&mut self) {
        self.epoch += 1;
        self.sweep_epoch = self.epoch;
        self.next_to_sweep = Some(0);
    }

    /// Moves the sweep on by one number, and returns the number that it was at. `None` without a sweep.
    pub fn advance_sweep(&mut self) -> Option<u32> {
        let entity = self.next_to_sweep?;
        self.next_to_sweep = Some(entity + 1);
        Some(entity)
    }

    /// Ends the sweep once it has settled every log, and drops the notes that no log needs any longer.
    pub fn end_sweep(&mut self) {
        self.next_to_sweep = None;
        self.lowerings = Vec::new();
        self.expiries.retain(|expiry| !expiry.needs_sweep);
    }

    // Lowerings of `KEEP` and `RESERVE`.

    /// The lowerings that some log may not have been settled for, oldest first.
    #[inline]
    pub fn lowerings(&self) -> &[Lowering] {
        &self.lowerings
    }

    /// Notes that every log is cut down to these values of `KEEP` and `RESERVE`, and starts a sweep.
    pub fn add_lowering(&mut self, keep: usize, reserve: usize) {
        self.start_sweep();
        // The lowering before this one is needless if it was no harsher, and no `FORGET` came in between.
        let forget_epoch = self.forget_epoch;
        self.lowerings
            .pop_if(|last| last.keep >= keep && last.reserve >= reserve && last.epoch > forget_epoch);
        let forgotten = if self.has_forgotten() { self.forgotten.clone() } else { NumberSet::default() };
        self.lowerings.push(Lowering { epoch: self.epoch, keep, reserve, forgotten });
    }

    // Expiries.

    #[inline]
    pub fn expiries(&self) -> &[Expiry] {
        &self.expiries
    }

    /// Notes that the posts up to `last_post` are removed if they are from before `time`. This replaces the
    /// earlier expiries that it covers.
    pub fn add_expiry(&mut self, time: i64, last_post: u64) {
        self.expiries.retain(|earlier| earlier.time > time);
        self.expiries.push(Expiry { time, last_post, needs_sweep: false });
    }

    /// Notes the time of a new post. If the post is dated among expired activities, those can no longer be
    /// freed just by taking the oldest, so a sweep is started for them.
    pub fn note_post(&mut self, time: i64) {
        if self.expiries.iter().any(|expiry| time < expiry.time && !expiry.needs_sweep) {
            for expiry in &mut self.expiries {
                expiry.needs_sweep = true;
            }
            self.start_sweep();
        }
    }

    /// True if expired activities may lie among visible ones, so that settling has to pick them out.
    pub fn has_expiry_to_sweep(&self) -> bool {
        self.expiries.iter().any(|expiry| expiry.needs_sweep)
    }

    /// Drops the expiries, once all their activities have been freed.
    pub fn clear_expiries(&mut self) {
        self.expiries.clear();
    }

    // Forgotten entities.

    /// True if any forgotten entity is still in memory.
    #[inline]
    pub fn has_forgotten(&self) -> bool {
        !self.forgotten_in_order.is_empty()
    }

    /// The forgotten entities that are still in memory, as a set.
    #[inline]
    pub fn forgotten(&self) -> &NumberSet {
        &self.forgotten
    }

    /// The forgotten entities that are still in memory, with the one that was forgotten last at the end.
    pub fn forgotten_in_order(&self) -> &[u32] {
        &self.forgotten_in_order
    }

    /// Notes that these entities are forgotten.
    pub fn add_forgotten(&mut self, entities: Vec<u32>) {
        for &entity in &entities {
            self.forgotten.insert(entity);
        }
        self.epoch += 1;
        self.forget_epoch = self.epoch;
        if self.forgotten_in_order.is_empty() {
            self.forgotten_in_order = entities;
        } else {
            self.forgotten_in_order.extend(entities);
        }
    }

    /// Drops every note of the entity that was forgotten last, so that a new entity can have its number.
    /// Nothing in memory may refer to it any longer.
    pub fn pop_forgotten(&mut self) {
        let Some(entity) = self.forgotten_in_order.pop() else { return };
        self.forgotten.remove(entity);
        for lowering in &mut self.lowerings {
            lowering.forgotten.remove(entity);
        }
        if self.forgotten_in_order.is_empty() {
            self.forgotten_in_order = Vec::new();
            self.forget_epoch = 0;
        }
    }

    // Cut entries.

    /// True if entries that were cut from the holder's log are still to be freed.
    #[inline]
    pub fn has_cut_entries(&self, holder: u32) -> bool {
        self.cut_entries.contains_key(&holder)
    }

    /// The runs of entries that were cut from the holder's log, and are still to be freed.
    #[inline]
    pub fn cut_entries(&self, holder: u32) -> &[Vec<LogEntry>] {
        self.cut_entries.get(&holder).map_or(&[], Vec::as_slice)
    }

    /// Any one entity that has cut entries.
    pub fn holder_with_cut_entries(&self) -> Option<u32> {
        self.cut_entries.keys().next().copied()
    }

    pub fn add_cut_entries(&mut self, holder: u32, runs: CutEntries) {
        if !runs.is_empty() {
            self.cut_entries.entry(holder).or_default().extend(runs);
        }
    }

    /// Takes one of the holder's cut entries. Returns its activity's number, and whether it was the last.
    pub fn pop_cut_entry(&mut self, holder: u32) -> Option<(u32, bool)> {
        let runs = self.cut_entries.get_mut(&holder)?;
        let entry = runs.last_mut().and_then(Vec::pop).expect("no run of cut entries is empty");
        runs.pop_if(|run| run.is_empty());
        let was_last = runs.is_empty();
        if was_last {
            self.cut_entries.remove(&holder);
        }
        Some((entry.number(), was_last))
    }
}
