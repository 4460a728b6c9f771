//! Reads one log, newest first, as far as it can hold anything within a window.

use super::activity::Activity;
use super::entity::Logged;
use super::holdings::Cutoff;
use super::network::Network;

/// Activities are fetched this far ahead of the one that is read.
const AHEAD: usize = 3;

/// The activities that a read can see at all.
#[derive(Clone, Copy)]
pub struct Window {
    /// The earliest time.
    pub oldest: i64,
    /// They were posted after the one post, and no later than the other.
    pub after: u64,
    pub last_post: u64,
}

/// The unread part of a log.
pub struct LogScan<'a> {
    pub holder: u32,
    run: &'a [Logged],
    earlier_runs: &'a [Vec<Logged>],
    /// True if all that was posted after the mark is newer than all that was posted before.
    ends_at_mark: bool,
    /// `None` unless the backlog hides something.
    cutoff: Option<Box<Cutoff>>,
}

impl<'a> LogScan<'a> {
    #[inline]
    pub fn new(network: &'a Network, holder: u32, window: &Window) -> Self {
        let entity = &network.entities[holder];
        let mut earlier_runs = entity.log.runs();
        let run = earlier_runs.split_off_last().map_or(&[][..], |run| run);
        let cutoff = network.backlog.hides_something().then(|| Box::new(network.cutoff(holder)));
        Self { holder, run, earlier_runs, ends_at_mark: entity.last_backdated <= window.after, cutoff }
    }

    /// The next few activities, which are worth fetching.
    #[inline]
    pub fn coming(&self) -> &[Logged] {
        &self.run[self.run.len().saturating_sub(AHEAD)..]
    }

    #[inline]
    pub fn next(&mut self, network: &'a Network, window: &Window) -> Option<(u32, &'a Activity)> {
        loop {
            if self.run.is_empty() {
                self.run = self.earlier_runs.split_off_last()?;
            }
            let number = self.run.split_off_last()?.number();
            if let Some(&later) = self.coming().first() {
                network.activities.prefetch(later.number());
            }
            let activity = &network.activities[number];
            let is_before_mark = activity.sequence <= window.after;
            if activity.time < window.oldest || (is_before_mark && self.ends_at_mark) {
                return None;
            }
            if let Some(cutoff) = &self.cutoff {
                if cutoff.keeps_none_from(activity) {
                    return None;
                }
                if !cutoff.keeps(self.holder, activity) || network.has_ended(activity) {
                    continue;
                }
            }
            if !is_before_mark && activity.sequence <= window.last_post {
                return Some((number, activity));
            }
        }
    }
}
