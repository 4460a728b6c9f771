//! Prunes a newsfeed: of the activities that tell of one event, it keeps only the newest.
//!
//! Two likes of one listing by one user are one event. The verb's rule can widen that with `MUTUAL`, or
//! narrow it with `REPEAT`.

use super::collect::Scope;
use crate::feed::removal::{EntityView, Visibility};
use crate::feed::storage::{Activity, Edge, NumberedTriple};

/// What the activities of one event have in common, packed into two words: the subject and the object, and
/// then the verb and, if the verb repeats, the time.
type EventKey = (u64, u64);

/// The events that one newsfeed has told of so far.
pub struct Repeats<'a> {
    scope: Scope<'a>,
    events: hashbrown::HashSet<EventKey, ahash::RandomState>,
    visibility: Visibility<'a>,
}

impl<'a> Repeats<'a> {
    pub fn new(scope: Scope<'a>) -> Self {
        let events = hashbrown::HashSet::with_capacity_and_hasher(100, ahash::RandomState::new());
        Self { scope, events, visibility: Visibility::of(scope.contents) }
    }

    /// Notes the activity's event, and returns true if a newer activity has told of it. The activities of
    /// each verb must be passed newest first.
    #[inline]
    pub fn is_repeat(&mut self, activity: &Activity) -> bool {
        let Activity { subject, object, verb, time, .. } = *activity;
        let rule = &self.scope.contents.config().verbs[verb].rule;
        if rule.repeats && !rule.is_mutual {
            return false;
        }
        let (a, b) = if rule.is_mutual && object < subject { (object, subject) } else { (subject, object) };
        // Ten bits hold any verb's number, and the other 54 any time.
        let when = if rule.repeats { time as u64 } else { 0 };
        let event = (u64::from(a) << 32 | u64::from(b), when << 10 | u64::from(verb));
        if !self.events.insert(event) {
            return true;
        }
        if self.scope.window.after == 0 || rule.repeats {
            return false;
        }
        let reversed = NumberedTriple { subject: object, verb, object: subject };
        self.was_told_before_mark(activity.triple(), time)
            || (rule.is_mutual && self.was_told_before_mark(reversed, time))
    }

    /// True if the viewer is shown an activity of this triple that is newer than `time`, and was posted
    /// before the read's mark. A read with `AFTER` does not collect such an activity, but a backdated post
    /// still repeats it, and so must not count as unread.
    fn was_told_before_mark(&self, triple: NumberedTriple, time: i64) -> bool {
        let Scope { contents, viewer, window, .. } = self.scope;
        let viewers_links = EntityView::of(contents, viewer);
        let edge_to =
            |holder| if holder == viewer { Some(Edge::full(viewer)) } else { viewers_links.edge_to(holder) };
        self.visibility.find_all(triple, time + 1..=i64::MAX).any(|number| {
            let newer = contents.activity(number);
            if newer.sequence > window.after {
                return false;
            }
            let mut edges = self.visibility.holders(number).into_iter().filter_map(edge_to);
            edges.any(|edge| self.scope.passes_through(edge, newer))
        })
    }
}
