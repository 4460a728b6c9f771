//! Chooses the logs of a viewer's newsfeed, and merges them into one stream in falling order of priority.
//!
//! Priorities in this file come from time and verb alone, without the boosts of built-in flags. The
//! activities of any one verb therefore come newest first.
//!
//! Most connections have nothing good enough for a page. So a log is opened only when the merge comes down to
//! its peak, and is read on only while its bounds say that it could hold the stream's next activity. `mod.rs`
//! has an example.

use crate::feed::removal::{Contents, EntityView, LogScan, Visibility, Window};
use crate::feed::storage::{Activity, Direction, Edge, VerbSet};
use crate::work::Work;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Logs are opened this many at a time, so that their cache misses overlap.
const BATCH: usize = 16;
/// What it costs to merge and score one activity.
pub const PRICE_OF_MERGING: usize = 250;
/// What it costs to pass over an activity whose verb is not wanted, or that does not reach the viewer.
const PRICE_OF_SKIPPING: usize = 20;
/// The index of the log of an activity that was not found by reading a log.
const NO_LOG: u32 = u32::MAX;

/// A log that the merge has started to read, with the viewer's affinity to its entity.
struct OpenLog<'a> {
    scan: LogScan<'a>,
    affinity: f64,
}

/// An activity that has been read from a log, and has yet to be given out. The greatest is given out first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    /// Among the collector's `heads`, an upper bound on this activity and the rest of its log. Among the
    /// `waiting`, the activity's own priority.
    priority: i64,
    sequence: u64,
    activity: u32,
    /// The index of the activity's log in the collector's `open_logs`, or `NO_LOG`.
    log: u32,
}

/// An activity that may go into a newsfeed. Such activities are found by merging the logs of the entities that the
/// viewer follows into one stream, in order of priority.
pub struct Collected {
    pub activity: u32,
    /// The entity in whose log the merge first met the activity, or else the viewer.
    pub through: u32,
    /// The activity's priority. No later activity of the stream has a higher one.
    pub priority: i64,
}

/// What one newsfeed is made from: whose it is, and which times, posts and verbs it covers.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub contents: &'a Contents,
    pub viewer: u32,
    pub window: Window,
    pub verbs: &'a VerbSet,
    /// The account that pays for each activity that is read from a log. If it runs out, the stream is incomplete.
    pub work: &'a Work,
}

impl<'a> Scope<'a> {
    /// True if an activity in the log at the other end of this connection reaches the viewer.
    ///
    /// A private activity reaches the viewer only through the viewer's own log. An affinity below 1 is the
    /// chance that a whole period of the log is shown. The draw is a hash of the two names and the period,
    /// which must be the same on every server and in every release.
    #[inline]
    pub fn passes_through(&self, Edge { entity, affinity }: Edge, activity: &Activity) -> bool {
        if activity.is_private && entity != self.viewer {
            return false;
        }
        if affinity == 1.0 {
            return true;
        }
        let period = activity.time / self.contents.config().settings.period_millis;
        let seed = xxh3_64_with_seed(self.contents.name(self.viewer), period as u64);
        let draw = xxh3_64_with_seed(self.contents.name(entity), seed);
        ((draw >> 11) as f64) < affinity * (1_u64 << 53) as f64
    }

    /// True if the activity is visible in a log through which it reaches the viewer.
    pub fn is_reached_by(&self, number: u32, visibility: &Visibility) -> bool {
        let viewers_links = EntityView::of(self.contents, self.viewer);
        let edge_to = |holder| {
            if holder == self.viewer { Some(Edge::full(holder)) } else { viewers_links.edge_to(holder) }
        };
        let mut edges = visibility.holders(number).into_iter().filter_map(edge_to);
        edges.any(|edge| self.passes_through(edge, self.contents.activity(number)))
    }

    /// Reads the log on to its next activity that reaches the viewer, and returns that as the log's head: an
    /// entry whose priority bounds all the rest of the log. `index` is the log's index among the open logs.
    ///
    /// Activities whose bound is above the log's peak are moved straight to `waiting`.
    #[inline]
    fn next_head(&self, log: &mut OpenLog<'a>, index: u32, waiting: &mut BinaryHeap<Entry>) -> Option<Entry> {
        let contents = self.contents;
        let edge = Edge { entity: log.scan.holder(), affinity: log.affinity };
        loop {
            let (number, activity) = log.scan.next(contents, &self.window)?;
            let is_wanted = self.verbs.contains(activity.verb) && self.passes_through(edge, activity);
            if !self.work.allows(if is_wanted { PRICE_OF_MERGING } else { PRICE_OF_SKIPPING }) {
                return None;
            }
            if !is_wanted {
                continue;
            }
            let bound = log.scan.bound_from(activity.time);
            let head = Entry { priority: bound, sequence: activity.sequence, activity: number, log: index };
            if bound <= log.scan.peak() {
                return Some(head);
            }
            // The activity that makes the peak is still to come. As a head, this one would only rise to the
            // top of the heap at once, and be moved to `waiting` from there.
            waiting.push(Entry { priority: contents.config().unboosted_priority(activity), ..head });
        }
    }
}

/// An iterator over the activities that reach a viewer, in falling order of priority. An activity that is in
/// several of the chosen logs comes only once.
pub struct Collector<'a> {
    scope: Scope<'a>,
    /// The chosen logs, as edges to their entities: the viewer's own, and those of the entities that it
    /// follows.
    edges: Vec<Edge>,
    /// The peak of each log that has not been opened yet, with the log's index in `edges`.
    unopened: BinaryHeap<(i64, u32)>,
    open_logs: Vec<OpenLog<'a>>,
    /// The activity that was read last from each open log, under a bound on it and on the rest of that log.
    heads: BinaryHeap<Entry>,
    /// The activities whose priority turned out to be below their log's bound. Each waits until no log can
    /// hold a better one.
    waiting: BinaryHeap<Entry>,
    /// The activity that was given out last. The copies of an activity from several logs come one after
    /// another.
    previous: Option<u32>,
}

impl<'a> Collector<'a> {
    /// Merges the viewer's own log and the logs of all whom the viewer follows.
    pub fn new(scope: Scope<'a>) -> Self {
        let Scope { contents, viewer, .. } = scope;
        let viewers_links = EntityView::of(contents, viewer);
        let mut edges = Vec::with_capacity(viewers_links.most_connections(Direction::Following) + 1);
        edges.push(Edge::full(viewer));
        viewers_links.for_each_followed(|edge| {
            if edge.affinity > 0.0 {
                edges.push(edge);
            }
        });
        Self::of_logs(scope, edges)
    }

    /// Merges only the viewer's own log, and those of the `strays` that would have come through any other.
    pub fn of_own_log_and(scope: Scope<'a>, strays: &[u32]) -> Self {
        Self::of_logs(scope, vec![Edge::full(scope.viewer)]).with(strays)
    }

    /// Gives only those of these activities that reach the viewer, and reads no log.
    pub fn of_activities(scope: Scope<'a>, numbers: &[u32]) -> Self {
        Self::of_logs(scope, Vec::new()).with(numbers)
    }

    fn with(mut self, strays: &[u32]) -> Self {
        let scope @ Scope { contents, window, verbs, .. } = self.scope;
        let visibility = Visibility::of(contents);
        for &number in strays {
            let activity = contents.activity(number);
            if window.covers(activity)
                && verbs.contains(activity.verb)
                && scope.is_reached_by(number, &visibility)
            {
                let priority = contents.config().unboosted_priority(activity);
                self.waiting.push(Entry {
                    priority,
                    sequence: activity.sequence,
                    activity: number,
                    log: NO_LOG,
                });
            }
        }
        self
    }

    #[inline]
    fn of_logs(scope: Scope<'a>, edges: Vec<Edge>) -> Self {
        let Scope { contents, window, .. } = scope;
        // No activity within the window has a lower priority than this.
        let lowest = window.oldest + contents.config().weights.least_of_verbs;
        let mut unopened = Vec::with_capacity(edges.len());
        for (edge, index) in edges.iter().zip(0..) {
            let bounds = contents.log_bounds(edge.entity);
            if bounds.peak >= lowest && bounds.last_post > window.after {
                unopened.push((bounds.peak, index));
            }
        }
        Self {
            scope,
            edges,
            unopened: unopened.into(),
            open_logs: Vec::with_capacity(4 * BATCH),
            heads: BinaryHeap::with_capacity(4 * BATCH),
            waiting: BinaryHeap::new(),
            previous: None,
        }
    }

    /// True if an unopened log may hold the stream's next activity.
    #[inline]
    fn needs_more_logs(&self) -> bool {
        let priority_of = |heap: &BinaryHeap<Entry>| heap.peek().map_or(i64::MIN, |entry| entry.priority);
        let reached = priority_of(&self.heads).max(priority_of(&self.waiting));
        self.unopened.peek().is_some_and(|&(peak, _)| peak >= reached)
    }

    /// Opens the `BATCH` unopened logs that have the highest peaks, and reads their heads.
    fn open_batch(&mut self) {
        // Each loop follows one more pointer, which the loop before it has started to fetch.
        let contents = self.scope.contents;
        let mut edges = smallvec::SmallVec::<[Edge; BATCH]>::new();
        while edges.len() < BATCH
            && let Some((_, index)) = self.unopened.pop()
        {
            let edge = self.edges[index as usize];
            contents.prefetch_entity(edge.entity);
            edges.push(edge);
        }
        let first = self.open_logs.len();
        for Edge { entity, affinity } in edges {
            let scan = LogScan::new(contents, entity, &self.scope.window);
            scan.prefetch_entries();
            self.open_logs.push(OpenLog { scan, affinity });
        }
        let batch = &mut self.open_logs[first..];
        for log in &*batch {
            log.scan.prefetch_activities(contents);
        }
        for (log, index) in batch.iter_mut().zip(first as u32..) {
            if let Some(head) = self.scope.next_head(log, index, &mut self.waiting) {
                self.heads.push(head);
            }
        }
    }

    /// Takes the entry that has the highest priority in all the chosen logs. An activity that is in several
    /// of them is returned once for each.
    #[inline]
    fn next_entry(&mut self) -> Option<Entry> {
        let contents = self.scope.contents;
        loop {
            while self.needs_more_logs() {
                self.open_batch();
            }
            if self.waiting.peek() >= self.heads.peek() {
                return self.waiting.pop();
            }
            let mut head = self.heads.peek_mut()?;
            let mut entry = *head;
            let log = &mut self.open_logs[entry.log as usize];
            match self.scope.next_head(log, entry.log, &mut self.waiting) {
                Some(next) => *head = next,
                None => _ = PeekMut::pop(head),
            }
            let priority = contents.config().unboosted_priority(contents.activity(entry.activity));
            if priority == entry.priority {
                return Some(entry);
            }
            entry.priority = priority;
            self.waiting.push(entry);
        }
    }
}

impl Iterator for Collector<'_> {
    type Item = Collected;

    #[inline]
    fn next(&mut self) -> Option<Collected> {
        loop {
            let Entry { priority, activity, log, .. } = self.next_entry()?;
            if self.previous != Some(activity) {
                self.previous = Some(activity);
                let log = self.open_logs.get(log as usize);
                let through = log.map_or(self.scope.viewer, |log| log.scan.holder());
                return Some(Collected { activity, through, priority });
            }
        }
    }
}
