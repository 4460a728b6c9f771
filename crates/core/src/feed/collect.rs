//! Steps 1 and 2: choose connections, and collect their logs into one stream, by the priority that time and
//! verb give. Each verb's activities therefore come newest first.
//!
//! Most connections have nothing good enough for a page. So a log is opened only when the merge comes down
//! to its peak, and read only while its bounds say that it could still hold the next activity.

use super::activity::Activity;
use super::edges::Edge;
use super::network::Network;
use super::scan::{LogScan, Window};
use super::summary::Summary;
use super::verbs::VerbSet;
use reco_base::prefetch::prefetch;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Logs are opened this many at a time, so that their cache misses overlap.
const BATCH: usize = 16;

impl Network {
    /// Step 1: whether the viewer sees this activity of the connection's log. Every server and every
    /// release draws alike.
    #[inline]
    pub(super) fn shows(&self, viewer: u32, Edge { entity, affinity }: Edge, activity: &Activity) -> bool {
        if activity.is_private && entity != viewer {
            return false;
        }
        if affinity == 1.0 {
            return true;
        }
        let period = activity.time / self.settings.period_millis;
        let seed = xxh3_64_with_seed(&self.entities[viewer].name, period as u64);
        let draw = xxh3_64_with_seed(&self.entities[entity].name, seed);
        ((draw >> 11) as f64) < affinity * (1_u64 << 53) as f64
    }
}

struct OpenLog<'a> {
    scan: LogScan<'a>,
    affinity: f64,
    summary: &'a Summary,
}

/// An activity that has been read from a log.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    priority: i64,
    sequence: u64,
    activity: u32,
    /// Its log's place among the open ones.
    log: u32,
}

pub struct Collected {
    pub activity: u32,
    /// The entity whose log it was first met in.
    pub through: u32,
    /// Nothing later in the stream has a higher one.
    pub priority: i64,
}

/// Which activities reach the viewer.
#[derive(Clone, Copy)]
pub struct Reach<'a> {
    pub network: &'a Network,
    pub viewer: u32,
    pub window: Window,
    pub verbs: &'a VerbSet,
}

impl<'a> Reach<'a> {
    /// Moves on to the log's next activity that reaches the viewer, and gives it the highest priority
    /// that the rest of the log can have. `place` is that of the log.
    #[inline]
    fn next_head(&self, log: &mut OpenLog<'a>, place: u32, waiting: &mut BinaryHeap<Entry>) -> Option<Entry> {
        let edge = Edge { entity: log.scan.holder, affinity: log.affinity };
        loop {
            let (number, activity) = log.scan.next(self.network, &self.window)?;
            if !self.verbs.contains(activity.verb) || !self.network.shows(self.viewer, edge, activity) {
                continue;
            }
            let bound = log.summary.bound_from(activity.time);
            let priority = bound + self.network.backlog.slack();
            let head = Entry { priority, sequence: activity.sequence, activity: number, log: place };
            if bound <= log.summary.peak {
                return Some(head);
            }
            // The activity that makes the peak is further on, so this head would come up at once.
            waiting.push(Entry { priority: self.network.unboosted_priority(activity), ..head });
        }
    }
}

pub struct Collector<'a> {
    reach: Reach<'a>,
    edges: Vec<Edge>,
    /// The peak of each log not yet opened, and its place in `edges`.
    unopened: BinaryHeap<(i64, u32)>,
    open_logs: Vec<OpenLog<'a>>,
    /// The next of each open log. Nothing further on in that log can come before it.
    heads: BinaryHeap<Entry>,
    /// Those that have been read, and whose priority is below their log's bound.
    waiting: BinaryHeap<Entry>,
    previous: Option<u32>,
}

impl<'a> Collector<'a> {
    pub fn new(reach: Reach<'a>) -> Self {
        let Network { entities, weights, backlog, .. } = reach.network;
        let following = &entities[reach.viewer].links().following;
        let mut edges = Vec::with_capacity(following.len() + 1);
        edges.push(Edge { entity: reach.viewer, affinity: 1.0 });
        // `for_each` walks each run in a loop of its own, where `extend` would step from edge to edge.
        following.iter().filter(|edge| edge.affinity > 0.0).for_each(|edge| edges.push(edge));
        if !backlog.departing.is_empty() {
            edges.retain(|edge| !entities.forgotten().contains(edge.entity));
        }

        let slack = backlog.slack();
        let lowest = reach.window.oldest + weights.least_of_verbs;
        let mut unopened = Vec::with_capacity(edges.len());
        for (edge, at) in edges.iter().zip(0..) {
            let summary = entities.summary(edge.entity);
            let peak = summary.peak + slack;
            if peak >= lowest && summary.last_post > reach.window.after {
                unopened.push((peak, at));
            }
        }
        Self {
            reach,
            edges,
            unopened: unopened.into(),
            open_logs: Vec::with_capacity(4 * BATCH),
            heads: BinaryHeap::with_capacity(4 * BATCH),
            waiting: BinaryHeap::new(),
            previous: None,
        }
    }

    /// True if an unopened log may hold the next activity.
    #[inline]
    fn needs_more_logs(&self) -> bool {
        let priority_of = |heap: &BinaryHeap<Entry>| heap.peek().map_or(i64::MIN, |entry| entry.priority);
        let reached = priority_of(&self.heads).max(priority_of(&self.waiting));
        self.unopened.peek().is_some_and(|&(peak, _)| peak >= reached)
    }

    /// Each loop follows one more pointer, which the loop before has started to fetch.
    fn open_batch(&mut self) {
        let network = self.reach.network;
        let mut edges = smallvec::SmallVec::<[Edge; BATCH]>::new();
        while edges.len() < BATCH
            && let Some((_, at)) = self.unopened.pop()
        {
            let edge = self.edges[at as usize];
            prefetch(std::slice::from_ref(&network.entities[edge.entity]));
            edges.push(edge);
        }
        let first = self.open_logs.len();
        for Edge { entity, affinity } in edges {
            let scan = LogScan::new(network, entity, &self.reach.window);
            prefetch(scan.coming());
            self.open_logs.push(OpenLog { scan, affinity, summary: network.entities.summary(entity) });
        }
        let batch = &mut self.open_logs[first..];
        for log in &*batch {
            network.activities.prefetch_all(log.scan.coming().iter().map(|entry| entry.number()));
        }
        for (log, place) in batch.iter_mut().zip(first as u32..) {
            if let Some(head) = self.reach.next_head(log, place, &mut self.waiting) {
                self.heads.push(head);
            }
        }
    }

    /// The entry of the highest priority. One that is in several chosen logs comes from each in turn.
    #[inline]
    fn next_entry(&mut self) -> Option<Entry> {
        let network = self.reach.network;
        loop {
            while self.needs_more_logs() {
                self.open_batch();
            }
            if self.waiting.peek() >= self.heads.peek() {
                return self.waiting.pop();
            }
            let mut head = self.heads.peek_mut()?;
            let mut entry = *head;
            match self.reach.next_head(&mut self.open_logs[entry.log as usize], entry.log, &mut self.waiting)
            {
                Some(next) => *head = next,
                None => _ = PeekMut::pop(head),
            }
            let priority = network.unboosted_priority(&network.activities[entry.activity]);
            if priority == entry.priority {
                return Some(entry);
            }
            entry.priority = priority;
            self.waiting.push(entry);
        }
    }
}

/// Step 2. An activity that is in several chosen logs comes once.
impl Iterator for Collector<'_> {
    type Item = Collected;

    #[inline]
    fn next(&mut self) -> Option<Collected> {
        loop {
            let Entry { priority, activity, log, .. } = self.next_entry()?;
            if self.previous != Some(activity) {
                self.previous = Some(activity);
                return Some(Collected {
                    activity,
                    through: self.open_logs[log as usize].scan.holder,
                    priority,
                });
            }
        }
    }
}
