//! Removals that have taken effect, and whose memory is still to be freed.
//!
//! Each server works through its backlog at its own pace. So nothing that is read, saved or decided by a
//! write may depend on how far it has got: `holdings` says what a log holds in effect.

use super::activity::Activity;
use super::entity::Logged;
use crate::collections::NumberSet;
use std::collections::BTreeMap;

/// Counts the changes that each log has to catch up with. A log that has done so is *settled*.
pub type Epoch = u64;

/// A lowering of `KEEP` or `RESERVE`.
#[derive(Clone)]
pub struct Trim {
    pub epoch: Epoch,
    pub keep: usize,
    pub reserve: usize,
    /// The entities that were forgotten before it, whose activities took up no place.
    pub forgotten: NumberSet,
}

/// An expiry. It ends the activities that had been posted by then, and are from before this time.
#[derive(Clone, Copy)]
pub struct Floor {
    pub time: i64,
    pub last_post: u64,
    /// Whether the sweep finds those activities. Otherwise they are the oldest of all.
    pub is_swept: bool,
}

/// A pass over all the logs, which settles each.
#[derive(Clone, Copy)]
pub struct Sweep {
    pub next_entity: u32,
    /// How far changes of weight may have raised a head start above what its log's bounds say.
    pub slack: i64,
}

#[derive(Clone, Default)]
pub struct Backlog {
    pub epoch: Epoch,
    /// The last change that needed a sweep.
    pub swept_for: Epoch,
    /// The last `FORGET`, while any entity is departing.
    pub forgotten_at: Epoch,
    /// Oldest first.
    pub trims: Vec<Trim>,
    pub floors: Vec<Floor>,
    pub sweep: Option<Sweep>,
    /// The forgotten entities that are still in memory.
    pub departing: Vec<u32>,
    /// What settling cut from each log, in runs. Those activities still name it as a holder. One may have gone
    /// since, and its number may mean another.
    pub offcuts: BTreeMap<u32, Vec<Vec<Logged>>>,
}

impl Backlog {
    /// False if all that is in memory counts.
    #[inline]
    pub fn hides_something(&self) -> bool {
        self.trims.len() + self.floors.len() + self.departing.len() + self.offcuts.len() > 0
    }

    #[inline]
    pub fn has_expired(&self, activity: &Activity) -> bool {
        self.floors.iter().any(|floor| activity.time < floor.time && activity.sequence <= floor.last_post)
    }

    #[inline]
    pub fn offcuts_of(&self, holder: u32) -> &[Vec<Logged>] {
        self.offcuts.get(&holder).map_or(&[], Vec::as_slice)
    }

    /// False if the activities that have ended, if any, are the oldest of their logs.
    pub fn has_ended_some_anywhere(&self) -> bool {
        !self.departing.is_empty() || self.floors.iter().any(|floor| floor.is_swept)
    }

    pub fn slack(&self) -> i64 {
        self.sweep.map_or(0, |sweep| sweep.slack)
    }

    /// Starts again if one is under way.
    pub fn start_sweep(&mut self, more_slack: i64) {
        self.epoch += 1;
        self.swept_for = self.epoch;
        // No priority is anywhere near this.
        let slack = (self.slack() + more_slack).min(1 << 60);
        self.sweep = Some(Sweep { next_entity: 0, slack });
    }

    pub fn end_sweep(&mut self) {
        self.sweep = None;
        self.trims = Vec::new();
        self.floors.retain(|floor| !floor.is_swept);
    }

    pub fn add_trim(&mut self, keep: usize, reserve: usize, forgotten: NumberSet) {
        self.start_sweep(0);
        // A trim adds nothing to a harsher one that comes straight after it.
        let forgotten_at = self.forgotten_at;
        self.trims.pop_if(|last| last.keep >= keep && last.reserve >= reserve && last.epoch > forgotten_at);
        self.trims.push(Trim { epoch: self.epoch, keep, reserve, forgotten });
    }

    pub fn add_floor(&mut self, time: i64, last_post: u64) {
        self.floors.retain(|floor| floor.time > time);
        self.floors.push(Floor { time, last_post, is_swept: false });
    }

    /// A post from before a floor lies among expired activities, which are then no longer the oldest.
    pub fn note_post(&mut self, time: i64) {
        if self.floors.iter().any(|floor| time < floor.time && !floor.is_swept) {
            for floor in &mut self.floors {
                floor.is_swept = true;
            }
            self.start_sweep(0);
        }
    }
}
