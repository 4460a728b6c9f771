//! Steps 3 to 6: a viewer's newsfeed, best first, made only as far as it is read.
//!
//! Activities are collected newest first. One is given out once nothing still to be collected can
//! beat it, even with the largest possible weight.

use super::activity::Activity;
use super::collect::{Collected, Collector};
use super::flags::{ABOUT_OWNED, ABOUT_VIEWER, BY_CONNECTION, BY_VIEWER, Item, PRIVATE, flag_if};
use super::network::Network;
use super::scoring::Rank;
use std::collections::BinaryHeap;

/// What makes activities the same event: subject and object, verb, and the time if the verb repeats.
type EventKey = (u64, u64);

struct Aggregation<'a> {
    network: &'a Network,
    viewer: u32,
    collector: Collector<'a>,
    events: hashbrown::HashSet<EventKey, ahash::RandomState>,
    greatest_weight: Option<f64>,
    scored: BinaryHeap<(Rank, Item)>,
    /// Nothing still to be collected ranks above this.
    ceiling: Option<Rank>,
}

impl Network {
    /// The newsfeed as it was after `last_post`, trimmed to `LENGTH`.
    pub(super) fn aggregate(&self, viewer: u32, last_post: u64, now: i64) -> impl Iterator<Item = Item> {
        let aggregation = Aggregation {
            network: self,
            viewer,
            collector: Collector::new(self, viewer, last_post, self.settings.oldest(now)),
            events: hashbrown::HashSet::with_capacity_and_hasher(100, ahash::RandomState::new()),
            greatest_weight: self.greatest_weight(viewer),
            scored: BinaryHeap::new(),
            ceiling: None,
        };
        aggregation.take(self.settings.length)
    }

    /// Step 3.
    #[inline]
    pub(super) fn classify(&self, viewer: u32, Collected { activity: number, through }: Collected) -> Item {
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

impl Aggregation<'_> {
    /// Step 4: the activity's rank, and the best that an older one could have.
    fn score(&self, item: Item, greatest_weight: f64) -> (Rank, Rank) {
        let network = self.network;
        let Activity { time, sequence, .. } = &network.activities[item.activity];
        let [own, best] = network.ranks([network.weight(item), greatest_weight], *time, *sequence);
        (own, best)
    }

    /// Step 5, pruning: true if a newer activity has told of the same event.
    #[inline]
    fn is_repeat(&mut self, number: u32) -> bool {
        let Activity { subject, object, verb, time, .. } = self.network.activities[number];
        let rule = &self.network.verbs[verb].rule;
        if rule.repeats && !rule.is_mutual {
            return false;
        }
        let (a, b) = if rule.is_mutual && object < subject { (object, subject) } else { (subject, object) };
        // Ten bits hold a verb, and 54 a time.
        let when = if rule.repeats { time as u64 } else { 0 };
        let event = (u64::from(a) << 32 | u64::from(b), when << 10 | u64::from(verb));
        !self.events.insert(event)
    }

    /// True if nothing still to be collected can beat the best that has been scored.
    #[inline]
    fn best_is_certain(&self) -> bool {
        self.scored.peek().is_some_and(|&(best, _)| Some(best) >= self.ceiling)
    }

    #[inline]
    fn next_by_time(&mut self) -> Option<Item> {
        loop {
            let collected = self.collector.next()?;
            if !self.is_repeat(collected.activity) {
                return Some(self.network.classify(self.viewer, collected));
            }
        }
    }
}

/// Step 6.
impl Iterator for Aggregation<'_> {
    type Item = Item;

    fn next(&mut self) -> Option<Item> {
        // With equal weights, newer is always higher.
        let Some(greatest_weight) = self.greatest_weight else { return self.next_by_time() };
        while !self.best_is_certain() {
            let Some(item) = self.next_by_time() else { break };
            let (rank, ceiling) = self.score(item, greatest_weight);
            self.scored.push((rank, item));
            self.ceiling = Some(ceiling);
        }
        self.scored.pop().map(|(_, item)| item)
    }
}
