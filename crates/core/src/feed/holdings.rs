//! What the logs hold in effect, while the backlog leaves more in memory.

use super::activity::{Activity, Age};
use super::logs::Holders;
use super::network::Network;

/// The newest activities that the trims have taken from one log. All the older ones went with them.
#[derive(Clone, Copy)]
pub struct Cutoff {
    /// Of those whose subject is the log's entity. It is never newer than the other.
    own: Age,
    others: Age,
}

impl Cutoff {
    pub const NONE: Self = Self { own: Age::BEFORE_ALL, others: Age::BEFORE_ALL };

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
    pub(super) fn cutoff(&self, holder: u32) -> Cutoff {
        let mut cutoff = Cutoff::NONE;
        let entity = &self.entities[holder];
        let settled = self.entities.summary(holder).settled;
        for trim in &self.backlog.trims {
            if trim.epoch <= settled || entity.log.len() <= trim.keep {
                continue;
            }
            let before = cutoff;
            let runs = entity.log.runs().iter().rev().inspect(|run| self.activities.prefetch_all(run));
            let logged = runs.flat_map(|run| run.iter().rev()).map(|&number| &self.activities[number]);
            let mut held = logged
                .filter(|activity| before.keeps(holder, activity) && !activity.involves(&trim.forgotten));
            let is_own = |activity: &&Activity| activity.subject == holder;
            let own_kept = held.by_ref().take(trim.keep).filter(is_own).count();
            let mut held = held.peekable();
            let Some(first_beyond) = held.peek() else { continue };
            cutoff.others = cutoff.others.max(first_beyond.age());
            let own_logged = entity.links().own_logged as usize;
            if own_kept >= trim.reserve.min(own_logged) {
                cutoff.own = first_beyond.age();
            } else if own_logged > trim.reserve
                && let Some(first_unreserved) = held.filter(is_own).nth(trim.reserve - own_kept)
            {
                cutoff.own = first_unreserved.age();
            }
        }
        cutoff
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
