//! Decides whether an activity in memory still counts. No other file applies the backlog's notes to one.
//!
//! An activity is visible in a log unless one of these is true:
//!
//! - It is *removed everywhere*: it has expired, or its subject or its object has been forgotten.
//! - A lowering of `KEEP` or `RESERVE` has put it beyond the *depth* that the log keeps. Depths count from
//!   the log's newest entry, which is at depth 0.
//! - The log has already been settled without it, or belongs to a forgotten entity.
//!
//! An activity that is visible in no log does not exist. `LogRule` applies the first two conditions to one
//! activity, and `split_log` to a whole log. `Visibility` adds the third, for an activity that was not
//! reached by reading the log.

use super::backlog::{CutEntries, Lowering};
use super::contents::Contents;
use crate::collections::{NumberSet, Sorted};
use crate::feed::storage::{Activity, Holders, LogEntry, NumberedTriple, Recency};
use ahash::AHashMap;
use std::cell::RefCell;
use std::ops::RangeInclusive;

/// True if the activity's subject or object is among these entities.
#[inline]
fn involves(activity: &Activity, entities: &NumberSet) -> bool {
    entities.contains(activity.subject) || entities.contains(activity.object)
}

/// True if the activity has expired, or if its subject or its object has been forgotten.
#[inline]
fn is_removed_everywhere(contents: &Contents, activity: &Activity) -> bool {
    let backlog = &contents.backlog;
    let mut expiries = backlog.expiries().iter();
    involves(activity, backlog.forgotten())
        || expiries.any(|expiry| activity.time < expiry.time && activity.sequence <= expiry.last_post)
}

/// How many of a log's newest entries are within the lowerings that the log has not been settled for.
#[derive(Clone, Copy)]
struct KeptDepths {
    /// The entity's own activities are kept at every depth below this. It is never less than `others`, since
    /// `RESERVE` only keeps more.
    own: usize,
    /// The activities of other subjects are kept at every depth below this.
    others: usize,
}

impl KeptDepths {
    /// Applies to the holder's log, in their order, the lowerings that came after it was last settled.
    fn of(contents: &Contents, holder: u32, log: &Sorted<LogEntry>) -> Self {
        let settled_at = contents.store.entities.summary(holder).settled_at;
        let mut depths = Self { own: log.len(), others: log.len() };
        for lowering in contents.backlog.lowerings() {
            if lowering.epoch > settled_at && log.len() > lowering.keep {
                depths = depths.after(lowering, contents, log);
            }
        }
        depths
    }

    /// The depths that are left when one more lowering is applied to the entries that `self` keeps.
    fn after(self, lowering: &Lowering, contents: &Contents, log: &Sorted<LogEntry>) -> Self {
        let mut after = self;
        let (mut newer, mut newer_own) = (0, 0);
        for (depth, entry) in log.iter().rev().take(self.own).enumerate() {
            let was_forgotten = !lowering.forgotten.is_unused()
                && involves(contents.activity(entry.number()), &lowering.forgotten);
            if was_forgotten || !self.keeps(depth, entry) {
                continue;
            }
            if newer >= lowering.keep {
                after.others = after.others.min(depth);
                if newer_own >= lowering.reserve {
                    after.own = depth;
                    break;
                }
            }
            newer += 1;
            newer_own += usize::from(entry.is_own());
        }
        after
    }

    #[inline]
    fn keeps(self, depth: usize, entry: LogEntry) -> bool {
        depth < if entry.is_own() { self.own } else { self.others }
    }
}

/// The test of whether an activity that one log lists is still visible there. It has the log's `KeptDepths`
/// as recencies, so that it can judge an activity without finding its place.
#[derive(Clone, Copy)]
pub(super) struct LogRule {
    holder: u32,
    /// The holder's own activities are kept if they are newer than this.
    own_cutoff: Recency,
    /// The activities of other subjects are kept if they are newer than this.
    others_cutoff: Recency,
}

impl LogRule {
    /// The rule of the holder's log. If lowerings apply to the log, this walks the entries that they keep.
    pub(super) fn of(contents: &Contents, holder: u32) -> Self {
        let log = &contents.store.entities[holder].log;
        let recency_at = |depth: usize| match contents.store.place_at_depth(holder, depth) {
            Some(place) => contents.activity(log.get(place).number()).recency(),
            None => Recency::BEFORE_ALL,
        };
        let KeptDepths { own, others } = KeptDepths::of(contents, holder, log);
        Self { holder, own_cutoff: recency_at(own), others_cutoff: recency_at(others) }
    }

    /// The rule of a log that is too short for any lowering to cut.
    fn of_short_log(holder: u32) -> Self {
        Self { holder, own_cutoff: Recency::BEFORE_ALL, others_cutoff: Recency::BEFORE_ALL }
    }

    /// True if the activity, which the log lists, is visible in it.
    #[inline]
    pub(super) fn shows(&self, contents: &Contents, activity: &Activity) -> bool {
        let cutoff = if activity.subject == self.holder { self.own_cutoff } else { self.others_cutoff };
        activity.recency() > cutoff && !is_removed_everywhere(contents, activity)
    }

    /// True if the lowerings have cut this activity and every older one from the log.
    #[inline]
    pub(super) fn hides_all_from(&self, activity: &Activity) -> bool {
        activity.recency() <= self.own_cutoff
    }
}

/// Splits the holder's log, for settling, into the entries that stay and those that are cut.
///
/// It cuts what `LogRule` hides, but goes by depth, so that a lowering needs no read of any activity. Expired
/// activities may stay if they are simply the oldest, since `reclaim` finds those without the log.
pub(super) fn split_log(
    contents: &Contents,
    holder: u32,
    log: Sorted<LogEntry>,
) -> (Sorted<LogEntry>, CutEntries) {
    let depths = KeptDepths::of(contents, holder, &log);
    // The number of entries that are still to be judged. The next is the oldest, at one less than this depth.
    let mut remaining = log.len();
    let (mut runs, mut cut) = (log.into_runs(), CutEntries::new());
    for run in &mut runs {
        if remaining <= depths.others {
            break;
        }
        if remaining - run.len() >= depths.own {
            remaining -= run.len();
            cut.push(std::mem::take(run));
            continue;
        }
        cut_from_run(run, &mut cut, |entry| {
            remaining -= 1;
            depths.keeps(remaining, entry)
        });
    }
    if contents.backlog.has_forgotten() || contents.backlog.has_expiry_to_sweep() {
        for run in &mut runs {
            contents.store.activities.prefetch_all(run.iter().map(|entry| entry.number()));
            cut_from_run(run, &mut cut, |entry| {
                !is_removed_everywhere(contents, contents.activity(entry.number()))
            });
        }
    }
    (Sorted::from_runs(runs), cut)
}

/// Moves the entries that `is_kept` refuses from the run to `cut`. It asks about each entry in order.
fn cut_from_run(run: &mut Vec<LogEntry>, cut: &mut CutEntries, mut is_kept: impl FnMut(LogEntry) -> bool) {
    let refused: Vec<_> = run.extract_if(.., |&mut entry| !is_kept(entry)).collect();
    if !refused.is_empty() {
        run.shrink_to_fit();
        cut.push(refused);
    }
}

/// Finds visible activities other than by reading a log, and tells which logs still hold them. It remembers
/// the rule of each long log that it meets, so one `Visibility` should serve many questions.
pub struct Visibility<'a> {
    contents: &'a Contents,
    /// True if the backlog hides nothing, so that everything in memory is visible.
    is_all_visible: bool,
    /// The rule of each long log that has been met, by its holder. The map is made when it is first needed.
    rules: RefCell<Option<AHashMap<u32, LogRule>>>,
}

impl<'a> Visibility<'a> {
    #[inline]
    pub fn of(contents: &'a Contents) -> Self {
        Self { contents, is_all_visible: !contents.backlog.hides_something(), rules: RefCell::new(None) }
    }

    /// The activity that has this number, if there is one and it is visible. Any number is allowed.
    #[inline]
    pub fn activity(&self, number: u32) -> Option<&'a Activity> {
        let activity = self.contents.store.activities.get(number)?;
        if self.exists(number) { Some(activity) } else { None }
    }

    /// The number of the visible activity that has this triple and this time.
    pub fn find(&self, triple: NumberedTriple, time: i64) -> Option<u32> {
        self.contents.store.find_activity(triple, time).filter(|&number| self.exists(number))
    }

    /// The numbers of the triple's visible activities within these times, oldest first.
    pub fn find_all(&self, triple: NumberedTriple, times: RangeInclusive<i64>) -> impl Iterator<Item = u32> {
        let (from, to) = times.into_inner();
        let in_memory = self.contents.store.activities_from(triple, from);
        let within_times = in_memory.take_while(move |&number| self.contents.activity(number).time <= to);
        within_times.filter(|&number| self.exists(number))
    }

    /// The visible activities whose subject is this entity, oldest first, each with its present holders.
    pub fn authored_by(&self, subject: u32) -> impl Iterator<Item = (&'a Activity, Holders)> {
        let store = &self.contents.store;
        let mut numbers: Vec<_> = store.authored_by(subject).collect();
        store.activities.prefetch_all(numbers.iter().copied().take(256));
        numbers.sort_unstable_by_key(|&number| store.activities[number].recency());
        let with_holders =
            numbers.into_iter().map(|number| (&store.activities[number], self.holders(number)));
        with_holders.filter(|(_, holders)| !holders.is_empty())
    }

    /// The entities in whose logs the activity is visible. There are none if it has been removed.
    pub fn holders(&self, number: u32) -> Holders {
        let named = self.contents.activity(number).holders();
        named.filter(|&holder| self.is_all_visible || self.still_holds(holder, number)).collect()
    }

    /// True if the activity is visible in this entity's log.
    pub fn is_in_log(&self, entity: u32, number: u32) -> bool {
        let is_named = self.contents.activity(number).holders().any(|holder| holder == entity);
        is_named && self.shows_listed(entity, number)
    }

    /// Does what `is_in_log` does for an activity that the holder's log lists, and usually without reading it.
    #[inline]
    pub(super) fn shows_listed(&self, holder: u32, number: u32) -> bool {
        self.is_all_visible || self.still_holds(holder, number)
    }

    /// True if the activity in memory under this number is visible in some log.
    #[inline]
    pub(super) fn exists(&self, number: u32) -> bool {
        self.is_all_visible || self.has_a_holder(number)
    }

    fn has_a_holder(&self, number: u32) -> bool {
        self.contents.activity(number).holders().any(|holder| self.still_holds(holder, number))
    }

    /// True if the activity is visible in the log of `holder`, which the activity names as a holder.
    fn still_holds(&self, holder: u32, number: u32) -> bool {
        let Contents { store, backlog } = self.contents;
        if self.contents.is_forgotten(holder)
            || !self.rule_of(holder).shows(self.contents, &store.activities[number])
        {
            return false;
        }
        let was_cut = backlog.has_cut_entries(holder) && store.place_in_log(holder, number).is_err();
        !was_cut
    }

    fn rule_of(&self, holder: u32) -> LogRule {
        let Contents { store, backlog } = self.contents;
        if backlog.lowerings().iter().all(|lowering| store.entities[holder].log.len() <= lowering.keep) {
            return LogRule::of_short_log(holder);
        }
        let mut rules = self.rules.borrow_mut();
        *rules.get_or_insert_default().entry(holder).or_insert_with(|| LogRule::of(self.contents, holder))
    }
}
