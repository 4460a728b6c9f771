//! Prunes a newsfeed: of the activities that tell of one event, it keeps only the newest.
//!
//! Two likes of one listing by one user are one event. The verb's rule can widen that with `MUTUAL`, or
//! narrow it with `REPEAT`.

use super::collect::Scope;
use crate::feed::removal::Visibility;
use crate::feed::storage::{Activity, NumberedTriple, Rule};

/// What the activities of one event have in common, packed into two words: the subject and the object, and
/// then the verb and, if the verb repeats, the time.
type EventKey = (u64, u64);

/// The events that one newsfeed has told of so far.
pub struct Events(hashbrown::HashSet<EventKey, ahash::RandomState>);

impl Default for Events {
    fn default() -> Self {
        Self(hashbrown::HashSet::with_capacity_and_hasher(100, ahash::RandomState::new()))
    }
}

impl Events {
    /// Notes the activity's event, and returns true if an activity that was passed earlier has told of it. `rule` is
    /// that of the activity's verb. The activities of each verb must be passed newest first.
    #[inline]
    pub fn has_told(&mut self, activity: &Activity, rule: &Rule) -> bool {
        let Activity { subject, object, verb, time, .. } = *activity;
        if rule.repeats && !rule.is_mutual {
            return false;
        }
        let (a, b) = if rule.is_mutual && object < subject { (object, subject) } else { (subject, object) };
        // Ten bits hold any verb's number, and the other 54 any time.
        let when = if rule.repeats { time as u64 } else { 0 };
        !self.0.insert((u64::from(a) << 32 | u64::from(b), when << 10 | u64::from(verb)))
    }
}

/// The test of whether an activity from a network's logs is a repeat, also of one that the read does not collect.
pub struct Repeats<'a> {
    scope: Scope<'a>,
    events: Events,
    visibility: Visibility<'a>,
    /// True if only some of the viewer's logs are read, so that a newer activity of an event may never be passed.
    reads_some_logs: bool,
}

impl<'a> Repeats<'a> {
    pub fn new(scope: Scope<'a>, reads_some_logs: bool) -> Self {
        let events = Events::default();
        Self { scope, events, visibility: Visibility::of(scope.contents), reads_some_logs }
    }

    /// Notes the activity's event, and returns true if a newer activity has told of it. The activities of
    /// each verb must be passed newest first.
    #[inline]
    pub fn is_repeat(&mut self, activity: &Activity) -> bool {
        let Activity { subject, object, verb, .. } = *activity;
        let rule = &self.scope.contents.config().verbs[verb].rule;
        if self.events.has_told(activity, rule) {
            return true;
        }
        if rule.repeats && !rule.is_mutual {
            return false;
        }
        if !self.reads_some_logs && (self.scope.window.after == 0 || rule.repeats) {
            return false;
        }
        let reversed = NumberedTriple { subject: object, verb, object: subject };
        self.is_told_elsewhere(activity, activity.triple())
            || (rule.is_mutual && self.is_told_elsewhere(activity, reversed))
    }

    /// True if the viewer is shown an activity of this triple that tells of the same event as `activity` and is newer,
    /// although the read may not collect it.
    ///
    /// It may be in a log that is not read. Or it may have been posted before the read's mark: a backdated post still
    /// repeats it, and so must not count as unread.
    fn is_told_elsewhere(&self, activity: &Activity, triple: NumberedTriple) -> bool {
        let Scope { contents, window, .. } = self.scope;
        let repeats = contents.config().verbs[activity.verb].rule.repeats;
        let times = activity.time..=if repeats { activity.time } else { i64::MAX };
        self.visibility.find_all(triple, times).any(|number| {
            let other = contents.activity(number);
            let counts = if other.sequence <= window.after {
                other.time > activity.time
            } else {
                self.reads_some_logs && window.covers(other) && other.recency() > activity.recency()
            };
            counts && self.scope.is_reached_by(number, &self.visibility)
        })
    }
}
