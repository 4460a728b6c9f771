//! What the logs hold in effect, while the backlog leaves more in memory.

use super::activity::{Activity, Age};
use super::backlog::Trim;
use super::entity::Logged;
use super::logs::Holders;
use super::network::Network;
use crate::collections::Sorted;

/// How many of a log's newest places the trims leave to its entity's own activities, and to the others.
#[derive(Clone, Copy)]
pub struct Depths {
    /// Never less than the other.
    pub own: usize,
    pub others: usize,
}

impl Depths {
    /// `depth` counts from the newest.
    #[inline]
    pub fn keep(self, depth: usize, entry: Logged) -> bool {
        depth < if entry.is_own() { self.own } else { self.others }
    }
}

/// The same as the ages of the newest activities that are cut off.
#[derive(Clone, Copy)]
pub struct Cutoff {
    own: Age,
    others: Age,
}

impl Cutoff {
    #[inline]
    pub fn keeps(&self, holder: u32, activity: &Activity) -> bool {
        activity.age() > if activity.subject == holder { self.own } else { self.others }
    }

    pub fn keeps_none_from(&self, activity: &Activity) -> bool {
        activity.age() <= self.own
    }
}

impl Network {
    /// True if it has expired, or if its subject or object has been forgotten.
    #[inline]
    pub(super) fn has_ended(&self, activity: &Activity) -> bool {
        activity.involves(self.entities.forgotten()) || self.backlog.has_expired(activity)
    }

    /// Applies, in their order, the trims that the log has not caught up with.
    pub(super) fn depths(&self, holder: u32) -> Depths {
        let log = &self.entities[holder].log;
        let settled = self.entities.summary(holder).settled;
        let mut depths = Depths { own: log.len(), others: log.len() };
        for trim in &self.backlog.trims {
            if trim.epoch > settled && log.len() > trim.keep {
                depths = self.depths_after(trim, log, depths);
            }
        }
        depths
    }

    fn depths_after(&self, trim: &Trim, log: &Sorted<Logged>, before: Depths) -> Depths {
        let mut after = before;
        let (mut held, mut own_held) = (0, 0);
        for (depth, entry) in log.iter().rev().take(before.own).enumerate() {
            let was_forgotten =
                !trim.forgotten.is_unused() && self.activities[entry.number()].involves(&trim.forgotten);
            if was_forgotten || !before.keep(depth, entry) {
                continue;
            }
            if held >= trim.keep {
                after.others = after.others.min(depth);
                if own_held >= trim.reserve {
                    after.own = depth;
                    break;
                }
            }
            held += 1;
            own_held += usize::from(entry.is_own());
        }
        after
    }

    pub(super) fn cutoff(&self, holder: u32) -> Cutoff {
        let log = &self.entities[holder].log;
        let age_at = |depth: usize| match self.place_beyond(holder, depth) {
            Some(place) => self.activities[log.get(place).number()].age(),
            None => Age::BEFORE_ALL,
        };
        let Depths { own, others } = self.depths(holder);
        Cutoff { own: age_at(own), others: age_at(others) }
    }
}

/// Answers for single activities, and works out each log's cutoff once.
pub struct Holdings<'a> {
    network: &'a Network,
    cutoffs: ahash::AHashMap<u32, Cutoff>,
}

impl<'a> Holdings<'a> {
    pub fn of(network: &'a Network) -> Self {
        Self { network, cutoffs: ahash::AHashMap::new() }
    }

    /// Empty for an activity that no longer exists.
    pub fn holders(&mut self, number: u32) -> Holders {
        self.each_holder(number).collect()
    }

    pub fn exists(&mut self, number: u32) -> bool {
        self.each_holder(number).next().is_some()
    }

    pub fn is_in_log(&mut self, holder: u32, number: u32) -> bool {
        self.each_holder(number).any(|other| other == holder)
    }

    fn each_holder(&mut self, number: u32) -> impl Iterator<Item = u32> {
        let network = self.network;
        let activity = &network.activities[number];
        let is_all_in_effect = !network.backlog.hides_something();
        let has_ended = network.has_ended(activity);
        activity
            .holders()
            .filter(move |&holder| is_all_in_effect || (!has_ended && self.holds(holder, number)))
    }

    fn holds(&mut self, holder: u32, number: u32) -> bool {
        let network = self.network;
        let Network { entities, activities, backlog, .. } = network;
        let is_cut_off =
            backlog.offcuts.contains_key(&holder) && network.place_in_log(holder, number).is_err();
        if is_cut_off || entities.forgotten().contains(holder) {
            return false;
        }
        if backlog.trims.iter().all(|trim| entities[holder].log.len() <= trim.keep) {
            return true;
        }
        let cutoff = self.cutoffs.entry(holder).or_insert_with(|| network.cutoff(holder));
        cutoff.keeps(holder, &activities[number])
    }
}
