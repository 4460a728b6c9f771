//! Upper bounds on the priorities in one log, by which a read passes over most logs without opening them.
//!
//! `reading/mod.rs` explains priority, and has a worked example of these bounds.

use super::activity::Activity;

/// A reading of the counter that goes up with each change that logs have to catch up with, such as a lower
/// `KEEP`. Comparing two epochs tells which of two things happened first.
pub type Epoch = u64;

/// Upper bounds on what one log holds. Priorities and head starts are in milliseconds, and count the verb's
/// weight but not the boosts of built-in flags.
///
/// Taking an activity out of the log leaves the bounds as they are, so they may be higher than they need be.
///
/// The fields are packed, so that an entity's whole slot takes 64 bytes.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub struct LogSummary {
    /// No activity in the log has a higher priority.
    pub peak: i64,
    /// The least head start of any verb in the log.
    lightest: i64,
    /// The greatest head start of any verb in the log.
    heaviest: i64,
    /// The peak of only the activities whose head start is above `lightest`. Most of a log usually has one
    /// light verb, and this tells when the few heavier activities are too old to matter.
    heavier_peak: i64,
    /// No activity in the log has a higher sequence number.
    pub last_post: u64,
    /// The epoch at which the log was last brought up to date with the backlog, or 0 if it never was.
    pub settled_at: Epoch,
    /// The `Config::weights_version` under which the bounds hold.
    pub weights_version: u32,
}

impl LogSummary {
    pub fn of_empty_log(settled_at: Epoch, weights_version: u32) -> Self {
        const NONE: i64 = i64::MIN;
        Self {
            peak: NONE,
            lightest: i64::MAX,
            heaviest: NONE,
            heavier_peak: NONE,
            last_post: 0,
            settled_at,
            weights_version,
        }
    }

    /// Widens the bounds to cover an activity whose verb has this head start.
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

    /// An upper bound on the priority of the log's activities whose time is `time` or earlier.
    ///
    /// Only an activity of exactly that time can reach the bound. An older one is always below it, and so
    /// cannot win a tie by having been posted later.
    #[inline]
    pub fn bound_from(&self, time: i64) -> i64 {
        (time + self.heaviest).min((time + self.lightest).max(self.heavier_peak + 1))
    }
}
