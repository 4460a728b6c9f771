//! Steps 3 to 6: a viewer's newsfeed, best first, made only as far as it is read.
//!
//! Activities are collected by time and verb. One is given out once nothing still to be collected can
//! beat it, even with the greatest boost.

use super::activity::Activity;
use super::collect::{Collected, Collector, Reach};
use super::flags::{ABOUT_OWNED, ABOUT_VIEWER, BY_CONNECTION, BY_VIEWER, Item, PRIVATE, flag_if};
use super::network::Network;
use super::repeats::Repeats;
use super::scoring::Rank;
use super::weights::ROUNDING_MILLIS;
use std::collections::BinaryHeap;

pub struct Aggregation<'a> {
    network: &'a Network,
    viewer: u32,
    collector: Collector<'a>,
    repeats: Repeats<'a>,
    /// `None` if all activities weigh the same.
    greatest_boost: Option<i64>,
    /// Each with its priority.
    scored: BinaryHeap<(Rank, i64, Item)>,
    /// Nothing still to be collected beats an activity whose priority is above this.
    ceiling: i64,
}

impl Network {
    /// Step 3. `through` is an entity whose log holds the activity, and whom the viewer is or follows.
    #[inline]
    pub(super) fn classify(&self, viewer: u32, number: u32, through: u32) -> Item {
        let Activity { subject, object, is_private, .. } = &self.activities[number];
        let links = self.entities[viewer].links();
        let is_owned = !links.owned.is_empty() && self.entities.chain(*object).any(|owner| owner == viewer);
        let is_followed =
            *subject != viewer && (*subject == through || links.following.to(*subject).is_some());
        let flags = flag_if(BY_VIEWER, *subject == viewer)
            | flag_if(ABOUT_VIEWER, *object == viewer)
            | flag_if(ABOUT_OWNED, is_owned)
            | flag_if(BY_CONNECTION, is_followed)
            | flag_if(PRIVATE, *is_private);
        Item { activity: number, flags }
    }
}

impl<'a> Aggregation<'a> {
    pub fn new(reach: Reach<'a>) -> Self {
        let Reach { network, viewer, .. } = reach;
        Self {
            network,
            viewer,
            collector: Collector::new(reach),
            repeats: Repeats::new(reach),
            greatest_boost: network.weights.varies.then(|| network.greatest_boost(viewer)),
            scored: BinaryHeap::new(),
            ceiling: i64::MAX,
        }
    }

    #[inline]
    fn best_is_certain(&self) -> bool {
        self.scored.peek().is_some_and(|&(_, priority, _)| priority > self.ceiling)
    }

    /// The next activity that is no repeat, with its priority before boosts.
    #[inline]
    fn next_collected(&mut self) -> Option<(Item, i64)> {
        loop {
            let Collected { activity, through, priority } = self.collector.next()?;
            if !self.repeats.is_repeat(&self.network.activities[activity]) {
                return Some((self.network.classify(self.viewer, activity, through), priority));
            }
        }
    }
}

/// Steps 4 and 6.
impl Iterator for Aggregation<'_> {
    type Item = Item;

    fn next(&mut self) -> Option<Item> {
        // With equal weights, newer is always higher.
        let Some(greatest_boost) = self.greatest_boost else {
            return self.next_collected().map(|(item, _)| item);
        };
        let network = self.network;
        while !self.best_is_certain() {
            let Some((item, priority)) = self.next_collected() else { break };
            let activity = &network.activities[item.activity];
            let rank = network.rank(network.weight(item), activity.time, activity.sequence);
            self.scored.push((rank, network.priority(activity, item.flags), item));
            self.ceiling = priority + greatest_boost + ROUNDING_MILLIS;
        }
        self.scored.pop().map(|(.., item)| item)
    }
}
