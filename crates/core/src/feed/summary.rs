//! Bounds on a log. They are kept beside its entity, so that aggregation can pass over most connections
//! without following a pointer. A removal leaves them as they are.

use super::activity::Activity;
use super::backlog::Epoch;

#[derive(Clone, Copy)]
pub struct Summary {
    /// No activity's time and verb give it a higher priority.
    pub peak: i64,
    /// The head starts of the log's lightest verb and of its heaviest.
    lightest: i64,
    heaviest: i64,
    /// The peak of the activities that are not of the lightest. It tells when those are too old to matter.
    heavier_peak: i64,
    /// No activity was posted later.
    pub last_post: u64,
    pub settled: Epoch,
}

impl Summary {
    /// Of an empty log.
    pub fn settled_at(settled: Epoch) -> Self {
        const NONE: i64 = i64::MIN;
        Self { peak: NONE, lightest: i64::MAX, heaviest: NONE, heavier_peak: NONE, last_post: 0, settled }
    }

    /// Counts in an activity whose verb has this head start.
    #[inline]
    pub fn include(&mut self, activity: &Activity, head_start: i64) {
        let priority = activity.time + head_start;
        if head_start < self.lightest {
            self.lightest = head_start;
            self.heavier_peak = self.peak;
        } else if head_start > self.lightest {
            self.heavier_peak = self.heavier_peak.max(priority);
        }
        self.heaviest = self.heaviest.max(head_start);
        self.peak = self.peak.max(priority);
        self.last_post = self.last_post.max(activity.sequence);
    }

    /// No activity of this time or earlier has a higher priority, and only one of this very time can reach it.
    #[inline]
    pub fn bound_from(&self, time: i64) -> i64 {
        (time + self.heaviest).min((time + self.lightest).max(self.heavier_peak + 1))
    }
}
