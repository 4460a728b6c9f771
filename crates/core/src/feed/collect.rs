//! Steps 1 and 2: choose connections, and collect their logs into one stream, newest first.
//!
//! Most connections have nothing new enough for a page, so a log is opened only when the merge
//! reaches the time of its newest activity.

use super::activity::Activity;
use super::edges::Edge;
use super::network::Network;
use reco_base::prefetch::{prefetch, prefetch_one};
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Logs are opened this many at a time, so that their cache misses overlap.
const BATCH: usize = 16;

/// Step 1: whether a connection counts for a period. Every server and every release draws alike.
fn is_chosen(from: &[u8], to: &[u8], period: i64, affinity: f64) -> bool {
    let draw = xxh3_64_with_seed(to, xxh3_64_with_seed(from, period as u64));
    ((draw >> 11) as f64) < affinity * (1_u64 << 53) as f64
}

/// The unread part of a log.
struct OpenLog<'a> {
    edge: Edge,
    run: &'a [u32],
    earlier_runs: &'a [Vec<u32>],
}

impl OpenLog<'_> {
    #[inline]
    fn next(&mut self) -> Option<u32> {
        if self.run.is_empty() {
            self.run = self.earlier_runs.split_off_last()?;
        }
        self.run.split_off_last().copied()
    }
}

/// The newest unread activity of a log.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Head {
    time: i64,
    sequence: u64,
    activity: u32,
    /// Its log's place among the open ones.
    log: u32,
}

pub struct Collected {
    pub activity: u32,
    /// The entity whose log it was first met in.
    pub through: u32,
}

/// Which activities reach the viewer.
#[derive(Clone, Copy)]
struct Reach<'a> {
    network: &'a Network,
    viewer: u32,
    last_post: u64,
    oldest: i64,
}

impl Reach<'_> {
    /// Moves on to the log's next activity that reaches the viewer. `place` is that of the log.
    #[inline]
    fn next_head(&self, log: &mut OpenLog, place: u32) -> Option<Head> {
        let Network { entities, activities, settings, .. } = self.network;
        let Edge { entity: holder, affinity } = log.edge;
        loop {
            let number = log.next()?;
            if let Some(&next) = log.run.last() {
                activities.prefetch(next);
            }
            let Activity { time, sequence, is_private, .. } = activities[number];
            if time < self.oldest {
                return None;
            }
            if sequence > self.last_post || (is_private && holder != self.viewer) {
                continue;
            }
            let is_chosen = || {
                let period = time / settings.period_millis;
                is_chosen(&entities[self.viewer].name, &entities[holder].name, period, affinity)
            };
            if affinity == 1.0 || is_chosen() {
                return Some(Head { time, sequence, activity: number, log: place });
            }
        }
    }
}

pub struct Collector<'a> {
    reach: Reach<'a>,
    edges: Vec<Edge>,
    /// The newest time of each log not yet opened, and its place in `edges`.
    unopened: BinaryHeap<(i64, u32)>,
    open_logs: Vec<OpenLog<'a>>,
    heads: BinaryHeap<Head>,
    previous: Option<u32>,
}

impl<'a> Collector<'a> {
    /// Leaves out what was posted after `last_post`, and what happened before `oldest`.
    pub fn new(network: &'a Network, viewer: u32, last_post: u64, oldest: i64) -> Self {
        let entities = &network.entities;
        let following = &entities[viewer].links().following;
        let mut edges = Vec::with_capacity(following.len() + 1);
        edges.push(Edge { entity: viewer, affinity: 1.0 });
        // `for_each` walks each run in a loop of its own, where `extend` would step from edge to edge.
        following.iter().filter(|edge| edge.affinity > 0.0).for_each(|edge| edges.push(edge));
        Self {
            reach: Reach { network, viewer, last_post, oldest },
            unopened: edges.iter().zip(0..).map(|(edge, at)| (entities.newest(edge.entity), at)).collect(),
            edges,
            open_logs: Vec::with_capacity(4 * BATCH),
            heads: BinaryHeap::with_capacity(4 * BATCH),
            previous: None,
        }
    }

    /// True if an unopened log may hold the next activity.
    #[inline]
    fn needs_more_logs(&self) -> bool {
        let reached = self.heads.peek().map_or(self.reach.oldest, |head| head.time);
        self.unopened.peek().is_some_and(|&(newest, _)| newest >= reached)
    }

    /// Each loop follows one more pointer, which the loop before has started to fetch.
    fn open_batch(&mut self) {
        let Network { entities, activities, .. } = self.reach.network;
        let first = self.open_logs.len();
        for _ in 0..BATCH {
            let Some((_, at)) = self.unopened.pop() else { break };
            let edge = self.edges[at as usize];
            prefetch_one(&entities[edge.entity].log);
            self.open_logs.push(OpenLog { edge, run: &[], earlier_runs: &[] });
        }
        let batch = &mut self.open_logs[first..];
        for log in &mut *batch {
            log.earlier_runs = entities[log.edge.entity].log.runs();
            log.run = log.earlier_runs.split_off_last().map_or(&[], |run| run);
            prefetch(&log.run[log.run.len().saturating_sub(1)..]);
        }
        for log in &*batch {
            if let Some(&newest) = log.run.last() {
                activities.prefetch(newest);
            }
        }
        for (log, place) in batch.iter_mut().zip(first as u32..) {
            if let Some(head) = self.reach.next_head(log, place) {
                self.heads.push(head);
            }
        }
    }
}

/// Step 2. An activity that is in several chosen logs comes once.
impl Iterator for Collector<'_> {
    type Item = Collected;

    #[inline]
    fn next(&mut self) -> Option<Collected> {
        loop {
            while self.needs_more_logs() {
                self.open_batch();
            }
            let mut head = self.heads.peek_mut()?;
            let log = &mut self.open_logs[head.log as usize];
            let collected = Collected { activity: head.activity, through: log.edge.entity };
            match self.reach.next_head(log, head.log) {
                Some(next) => *head = next,
                None => _ = PeekMut::pop(head),
            }
            if self.previous != Some(collected.activity) {
                self.previous = Some(collected.activity);
                return Some(collected);
            }
        }
    }
}
