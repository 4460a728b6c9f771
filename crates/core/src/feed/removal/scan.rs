//! Reads the visible activities of one log, newest first.

use super::contents::Contents;
use super::visibility::LogRule;
use crate::feed::storage::{Activity, LogEntry, LogSummary};
use reco_base::prefetch::prefetch;

/// Activities are fetched into the processor's cache this many places ahead of the one that is read.
const AHEAD: usize = 3;

/// The range of times and of posts that one read covers.
#[derive(Clone, Copy)]
pub struct Window {
    /// Activities from before this time, in Unix milliseconds, are left out.
    pub oldest: i64,
    /// Posts up to this sequence number are left out. It is the mark of `AFTER`, or 0.
    pub after: u64,
    /// Posts beyond this sequence number are left out, so that later pages see what the first page saw.
    pub last_post: u64,
}

impl Window {
    /// The window of all the posts so far whose time is `oldest` or later.
    pub fn since(oldest: i64, contents: &Contents) -> Self {
        Self { oldest, after: 0, last_post: contents.last_post() }
    }

    pub fn covers(&self, activity: &Activity) -> bool {
        activity.time >= self.oldest && activity.sequence > self.after && activity.sequence <= self.last_post
    }
}

/// The visible activities of the holder's log that are within the window, newest first, with their numbers.
#[inline]
pub fn read_log(contents: &Contents, holder: u32, window: Window) -> impl Iterator<Item = (u32, &Activity)> {
    let mut scan = LogScan::new(contents, holder, &window);
    std::iter::from_fn(move || scan.next(contents, &window))
}

/// The unread part of one log.
///
/// A newsfeed has dozens of scans open at once, so a scan does not keep the contents and the window, which
/// they all share. Each call must be given the ones that the scan was made with.
pub struct LogScan<'a> {
    holder: u32,
    summary: LogSummary,
    /// The unread entries of the run that is being read, which is read from its end.
    run: &'a [LogEntry],
    earlier_runs: &'a [Vec<LogEntry>],
    /// True if no post after the window's mark was backdated, so that the scan can stop at the first
    /// activity from before the mark.
    ends_at_mark: bool,
    /// Which of the log's activities are visible, or `None` if the backlog hides nothing.
    rule: Option<Box<LogRule>>,
}

impl<'a> LogScan<'a> {
    #[inline]
    pub fn new(contents: &'a Contents, holder: u32, window: &Window) -> Self {
        let (entity, summary) = (&contents.store.entities[holder], contents.store.weighed_summary(holder));
        let mut earlier_runs = entity.log.runs();
        let run = earlier_runs.split_off_last().map_or(&[][..], |run| run);
        let ends_at_mark = entity.last_backdated <= window.after;
        let rule = contents.backlog.hides_something().then(|| Box::new(LogRule::of(contents, holder)));
        Self { holder, summary, run, earlier_runs, ends_at_mark, rule }
    }

    /// The entity whose log this is.
    #[inline]
    pub fn holder(&self) -> u32 {
        self.holder
    }

    /// An upper bound on the priority of every activity in the log.
    #[inline]
    pub fn peak(&self) -> i64 {
        self.summary.peak
    }

    /// An upper bound on the priority of the log's activities whose time is `time` or earlier.
    #[inline]
    pub fn bound_from(&self, time: i64) -> i64 {
        self.summary.bound_from(time)
    }

    /// The few entries that the scan will read next, as far as they lie together in memory. The scan goes backwards,
    /// so the very next one is last.
    #[inline]
    fn coming(&self) -> &[LogEntry] {
        &self.run[self.run.len().saturating_sub(AHEAD)..]
    }

    /// Starts fetching the next few entries of the log into the processor's cache.
    #[inline]
    pub fn prefetch_entries(&self) {
        prefetch(self.coming());
    }

    /// Reads the next few entries of the log, and starts fetching their activities into the processor's
    /// cache.
    #[inline]
    pub fn prefetch_activities(&self, contents: &Contents) {
        contents.store.activities.prefetch_all(self.coming().iter().map(|entry| entry.number()));
    }

    /// The next visible activity within the window, with its number.
    #[inline]
    pub fn next(&mut self, contents: &'a Contents, window: &Window) -> Option<(u32, &'a Activity)> {
        loop {
            if self.run.is_empty() {
                self.run = self.earlier_runs.split_off_last()?;
            }
            let number = self.run.split_off_last()?.number();
            if let Some(&later) = self.coming().first() {
                contents.prefetch_activity(later.number());
            }
            let activity = contents.activity(number);
            let is_before_mark = activity.sequence <= window.after;
            if activity.time < window.oldest || (is_before_mark && self.ends_at_mark) {
                return None;
            }
            if let Some(rule) = &self.rule {
                if rule.hides_all_from(activity) {
                    return None;
                }
                if !rule.shows(contents, activity) {
                    continue;
                }
            }
            if !is_before_mark && activity.sequence <= window.last_post {
                return Some((number, activity));
            }
        }
    }
}
