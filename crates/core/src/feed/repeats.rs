//! Step 5, pruning: of the activities that tell of one event, a newsfeed keeps the newest.

use super::activity::Activity;
use super::collect::Reach;
use super::edges::Edge;
use super::holdings::Holdings;

/// What makes activities the same event: subject and object, verb, and the time if the verb repeats.
type EventKey = (u64, u64);

pub struct Repeats<'a> {
    reach: Reach<'a>,
    events: hashbrown::HashSet<EventKey, ahash::RandomState>,
    holdings: Holdings<'a>,
}

impl<'a> Repeats<'a> {
    pub fn new(reach: Reach<'a>) -> Self {
        let events = hashbrown::HashSet::with_capacity_and_hasher(100, ahash::RandomState::new());
        Self { reach, events, holdings: Holdings::of(reach.network) }
    }

    /// True if a newer activity tells of the same event. Each verb's activities must come newest first.
    #[inline]
    pub fn is_repeat(&mut self, activity: &Activity) -> bool {
        let Activity { subject, object, verb, time, .. } = *activity;
        let rule = &self.reach.network.verbs[verb].rule;
        if rule.repeats && !rule.is_mutual {
            return false;
        }
        let (a, b) = if rule.is_mutual && object < subject { (object, subject) } else { (subject, object) };
        // Ten bits hold a verb, and 54 a time.
        let when = if rule.repeats { time as u64 } else { 0 };
        let event = (u64::from(a) << 32 | u64::from(b), when << 10 | u64::from(verb));
        if !self.events.insert(event) {
            return true;
        }
        if self.reach.window.after == 0 || rule.repeats {
            return false;
        }
        self.was_told_before_mark(subject, (object, verb, time + 1))
            || (rule.is_mutual && self.was_told_before_mark(object, (subject, verb, time + 1)))
    }

    /// What was posted before the mark is not collected, and may still be newer than a backdated post.
    fn was_told_before_mark(&mut self, subject: u32, from: (u32, u16, i64)) -> bool {
        let Reach { network, viewer, window, .. } = self.reach;
        let following = &network.entities[viewer].links().following;
        let edge_to = |holder| if holder == viewer { Some(Edge::full(viewer)) } else { following.to(holder) };
        network.of_triple(subject, from).any(|number| {
            let newer = &network.activities[number];
            if newer.sequence > window.after {
                return false;
            }
            let mut edges = self.holdings.holders(number).into_iter().filter_map(edge_to);
            edges.any(|edge| network.shows(viewer, edge, newer))
        })
    }
}
