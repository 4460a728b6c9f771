//! Bounds on a log. They are kept beside its entity, so that aggregation can pass over most connections
//! without following a pointer. A removal leaves them as they are.

use super::activity::Activity;
use super::backlog::Epoch;
use super::verbs::Verbs;

#[derive(Clone, Copy)]
pub struct Summary {
    /// No activity's time and verb give it a higher priority.
    pub peak: i64,
    /// No activity's verb has a greater head start.
    pub head_start: i64,
    /// No activity was posted later.
    pub last_post: u64,
    pub settled: Epoch,
}

impl Summary {
    /// Of an empty log.
    pub fn settled_at(settled: Epoch) -> Self {
        Self { peak: i64::MIN, head_start: i64::MIN, last_post: 0, settled }
    }

    #[inline]
    pub fn include(&mut self, activity: &Activity, verbs: &Verbs) {
        let head_start = verbs[activity.verb].head_start;
        self.peak = self.peak.max(activity.time + head_start);
        self.head_start = self.head_start.max(head_start);
        self.last_post = self.last_post.max(activity.sequence);
    }
}
