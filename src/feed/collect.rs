//! Steps 1 and 2: choose connections, and collect their logs into one stream, newest first.
//!
//! Most connections have nothing new enough for a page, so a log is opened only when the merge
//! reaches the time of its newest activity.

use super::Network;
use super::graph::Edge;
use crate::{prefetch, prefetch_one};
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
struct Reader<'a> {
    edge: Edge,
    run: &'a [u32],
    earlier_runs: &'a [Vec<u32>],
}

impl Reader<'_> {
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
    reader: u32,
}

pub struct Collected {
    pub activity: u32,
    /// The entity whose log it was first met in.
    pub through: u32,
}

pub struct Collector<'a> {
    network: &'a Network,
    viewer: u32,
    last_post: u64,
    oldest: i64,
    edges: Vec<Edge>,
    /// The newest time of each log not yet opened, and its place in `edges`.
    unopened: BinaryHeap<(i64, u32)>,
    readers: Vec<Reader<'a>>,
    heads: BinaryHeap<Head>,
    previous: Option<u32>,
}

impl<'a> Collector<'a> {
    /// Leaves out what was posted after `last_post`, and what happened before `oldest`.
    pub fn new(network: &'a Network, viewer: u32, last_post: u64, oldest: i64) -> Self {
        let (entities, following) = (&network.entities, &network.entities[viewer].links().following);
        let mut edges = Vec::with_capacity(following.len() + 1);
        edges.push(Edge { entity: viewer, affinity: 1.0 });
        following.iter().filter(|edge| edge.affinity > 0.0).for_each(|edge| edges.push(edge));
        let unopened = edges.iter().zip(0..).map(|(edge, at)| (entities.newest(edge.entity), at)).collect();
        let (readers, heads) = (Vec::with_capacity(4 * BATCH), BinaryHeap::with_capacity(4 * BATCH));
        Self { network, viewer, last_post, oldest, edges, unopened, readers, heads, previous: None }
    }

    fn open_batch(&mut self) {
        let Network { entities, activities, .. } = self.network;
        let first = self.readers.len();
        for (_, at) in std::iter::from_fn(|| self.unopened.pop()).take(BATCH) {
            let edge = self.edges[at as usize];
            prefetch_one(&entities[edge.entity].log);
            self.readers.push(Reader { edge, run: &[], earlier_runs: &[] });
        }
        for reader in &mut self.readers[first..] {
            reader.earlier_runs = entities[reader.edge.entity].log.runs();
            reader.run = reader.earlier_runs.split_off_last().map_or(&[], |run| run);
            prefetch(&reader.run[reader.run.len().saturating_sub(1)..]);
        }
        for reader in &self.readers[first..] {
            reader.run.last().inspect(|&&newest| activities.prefetch(newest));
        }
        for (reader, at) in self.readers[first..].iter_mut().zip(first as u32..) {
            self.heads.extend(next_head(self.network, self.viewer, self.last_post, self.oldest, reader, at));
        }
    }
}

/// Moves on to the next activity of a log that reaches the viewer.
#[inline]
fn next_head(
    network: &Network,
    viewer: u32,
    last_post: u64,
    oldest: i64,
    reader: &mut Reader,
    at: u32,
) -> Option<Head> {
    let Edge { entity: holder, affinity } = reader.edge;
    let name = |entity: u32| &network.entities[entity].name;
    loop {
        let number = reader.next()?;
        reader.run.last().inspect(|&&next| network.activities.prefetch(next));
        let activity = Some(&network.activities[number]).filter(|activity| activity.time >= oldest)?;
        let period = || activity.time / network.settings.period_millis;
        if activity.sequence <= last_post
            && (!activity.is_private || holder == viewer)
            && (affinity == 1.0 || is_chosen(name(viewer), name(holder), period(), affinity))
        {
            return Some(Head {
                time: activity.time,
                sequence: activity.sequence,
                activity: number,
                reader: at,
            });
        }
    }
}

/// Step 2. An activity that is in several chosen logs comes once.
impl Iterator for Collector<'_> {
    type Item = Collected;

    #[inline]
    fn next(&mut self) -> Option<Collected> {
        loop {
            let reached = |heads: &BinaryHeap<Head>, oldest| heads.peek().map_or(oldest, |head| head.time);
            while self.unopened.peek().is_some_and(|&(newest, _)| newest >= reached(&self.heads, self.oldest))
            {
                self.open_batch();
            }
            let mut head = self.heads.peek_mut()?;
            let reader = &mut self.readers[head.reader as usize];
            let collected = Collected { activity: head.activity, through: reader.edge.entity };
            match next_head(self.network, self.viewer, self.last_post, self.oldest, reader, head.reader) {
                Some(next) => *head = next,
                None => _ = PeekMut::pop(head),
            }
            if self.previous.replace(collected.activity) != Some(collected.activity) {
                return Some(collected);
            }
        }
    }
}
