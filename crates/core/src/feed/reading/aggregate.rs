//! Makes a viewer's newsfeed, best first, and only as far as it is read.
//!
//! Activities are collected in the order that their times and verbs give. The boosts of their flags can
//! change that order, so each is held back until nothing that is still to be collected could beat it.

use super::collect::{Collected, Collector, Scope};
use super::repeats::Repeats;
use super::scoring::{Rank, classify, greatest_boost};
use crate::feed::removal::{Contents, find_strays};
use crate::feed::storage::{Flags, Item, ROUNDING_MILLIS};
use std::collections::BinaryHeap;

/// An iterator over a viewer's newsfeed, best first. It has no repeats, and is not yet filtered or cut to
/// `LENGTH`.
pub struct Aggregation<'a> {
    contents: &'a Contents,
    viewer: u32,
    collector: Collector<'a>,
    repeats: Repeats<'a>,
    /// The most that flags can add to a priority for this viewer, or `None` if all activities weigh the same.
    greatest_boost: Option<i64>,
    /// The activities that have been collected and are held back, each with its rank and its priority.
    scored: BinaryHeap<(Rank, i64, Item)>,
    /// An activity whose priority is above this beats every activity that is still to be collected.
    ceiling: i64,
}

impl<'a> Aggregation<'a> {
    /// Starts a newsfeed. If the caller wants only activities that have one of the `needed_flags`, others may be left
    /// out.
    pub fn new(scope: Scope<'a>, needed_flags: Option<Flags>) -> Self {
        let Scope { contents, viewer, work, .. } = scope;
        let strays = needed_flags.and_then(|flags| find_strays(contents, viewer, flags, work));
        Self {
            contents,
            viewer,
            collector: match &strays {
                Some(strays) => Collector::of_own_log_and(scope, strays),
                None => Collector::new(scope),
            },
            repeats: Repeats::new(scope, strays.is_some()),
            greatest_boost: contents.config().weights.varies.then(|| greatest_boost(contents, viewer)),
            scored: BinaryHeap::new(),
            ceiling: i64::MAX,
        }
    }

    /// True if the best of the activities that are held back is sure to be the newsfeed's next.
    #[inline]
    fn best_is_certain(&self) -> bool {
        self.scored.peek().is_some_and(|&(_, priority, _)| priority > self.ceiling)
    }

    /// The next collected activity that is not a repeat, with its priority before the boosts of its flags.
    #[inline]
    fn next_collected(&mut self) -> Option<(Item, i64)> {
        loop {
            let Collected { activity, through, priority } = self.collector.next()?;
            if !self.repeats.is_repeat(self.contents.activity(activity)) {
                return Some((classify(self.contents, self.viewer, activity, through), priority));
            }
        }
    }
}

impl Iterator for Aggregation<'_> {
    type Item = Item;

    fn next(&mut self) -> Option<Item> {
        // With equal weights the newer activity is always the better, so they are collected in the right
        // order.
        let Some(greatest_boost) = self.greatest_boost else {
            return self.next_collected().map(|(item, _)| item);
        };
        let config = self.contents.config();
        while !self.best_is_certain() {
            let Some((item, priority)) = self.next_collected() else { break };
            let activity = self.contents.activity(item.activity);
            let rank =
                config.rank(config.weight(activity.verb, item.flags), activity.time, activity.sequence);
            self.scored.push((rank, config.priority(activity, item.flags), item));
            self.ceiling = priority + greatest_boost + ROUNDING_MILLIS;
        }
        self.scored.pop().map(|(.., item)| item)
    }
}
