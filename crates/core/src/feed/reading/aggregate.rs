//! Makes a viewer's newsfeed, best first, and only as far as it is read.
//!
//! Activities are collected in the order that their times and verbs give. The boosts of their flags can
//! change that order, so each is held back until nothing that is still to be collected could beat it.

use super::collect::{Collected, Collector, Scope};
use super::repeats::Repeats;
use super::scoring::{Rank, classify, possible_flags};
use super::source::Source;
use crate::feed::removal::find_strays;
use crate::feed::storage::{Flags, Item, ROUNDING_MILLIS};
use std::collections::BinaryHeap;

/// A viewer's newsfeed, best first. It has no repeats, and is not yet filtered or cut to `LENGTH`. If the caller wants
/// only activities that have one of the `needed_flags`, others may be left out.
pub fn newsfeed(scope: Scope<'_>, needed_flags: Option<Flags>) -> impl Iterator<Item = Item> {
    let Scope { contents, viewer, work, .. } = scope;
    let strays = needed_flags.and_then(|flags| find_strays(contents, viewer, flags, work));
    let mut collector = match &strays {
        Some(strays) => Collector::of_own_log_and(scope, strays),
        None => Collector::new(scope),
    };
    let mut repeats = Repeats::new(scope, strays.is_some());
    let pruned = std::iter::from_fn(move || {
        loop {
            let Collected { activity, through, priority } = collector.next()?;
            if !repeats.is_repeat(contents.activity(activity)) {
                return Some((classify(contents, viewer, activity, through), priority));
            }
        }
    });
    BestFirst::new(contents, pruned, || possible_flags(contents, viewer))
}

/// An iterator that puts collected activities in the order of their scores.
pub struct BestFirst<'a, S, I> {
    source: &'a S,
    /// The activities with their flags, each with its priority before the boosts of those. The priorities never rise.
    collected: I,
    /// The most that flags can add to a priority for this viewer, or `None` if all activities weigh the same.
    greatest_boost: Option<i64>,
    /// The activities that have been collected and are held back, each with its rank and its priority.
    scored: BinaryHeap<(Rank, i64, Item)>,
    /// An activity whose priority is above this beats every activity that is still to be collected.
    ceiling: i64,
}

impl<'a, S: Source, I> BestFirst<'a, S, I> {
    /// `possible_flags` gives all the built-in flags that any of the activities may have.
    pub fn new(source: &'a S, collected: I, possible_flags: impl FnOnce() -> Flags) -> Self {
        let config = source.config();
        let greatest_boost = config.weights.varies.then(|| config.greatest_boost(possible_flags()));
        Self { source, collected, greatest_boost, scored: BinaryHeap::new(), ceiling: i64::MAX }
    }

    /// True if the best of the activities that are held back is sure to be the newsfeed's next.
    #[inline]
    fn best_is_certain(&self) -> bool {
        self.scored.peek().is_some_and(|&(_, priority, _)| priority > self.ceiling)
    }
}

impl<S: Source, I: Iterator<Item = (Item, i64)>> Iterator for BestFirst<'_, S, I> {
    type Item = Item;

    fn next(&mut self) -> Option<Item> {
        // With equal weights the newer activity is always the better, so they are collected in the right
        // order.
        let Some(greatest_boost) = self.greatest_boost else {
            return self.collected.next().map(|(item, _)| item);
        };
        let config = self.source.config();
        while !self.best_is_certain() {
            let Some((item, priority)) = self.collected.next() else { break };
            let activity = self.source.activity(item.activity);
            let rank =
                config.rank(config.weight(activity.verb, item.flags), activity.time, activity.sequence);
            self.scored.push((rank, config.priority(activity, item.flags), item));
            self.ceiling = priority + greatest_boost + ROUNDING_MILLIS;
        }
        self.scored.pop().map(|(.., item)| item)
    }
}
