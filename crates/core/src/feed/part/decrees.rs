//! The recent decrees that a part has applied.
//!
//! A part keeps them for two reasons. A letter that was written before a `FORGET` can arrive after it, and must then
//! not bring the entity back. And a part that has lost decrees in a failover gets them again from any other.

use crate::feed::steps::{Decree, Issued};
use std::collections::VecDeque;

/// How long a decree is kept at least, in milliseconds. It is far longer than a failover takes.
const KEPT_MILLIS: i64 = 600_000;

/// A part's generation, and the decrees that led up to it.
#[derive(Clone, Default)]
pub struct Decrees {
    generation: u64,
    /// The last decrees, oldest first. Their generations are consecutive.
    kept: VecDeque<Issued>,
    bytes: usize,
}

impl Decrees {
    pub fn at(generation: u64) -> Self {
        Self { generation, ..Self::default() }
    }

    pub fn generation(&self) -> u64 {
        self.generation
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The kept decrees that came after this generation, oldest first.
    pub fn after(&self, generation: u64) -> impl DoubleEndedIterator<Item = &Issued> {
        self.kept.range(self.kept.partition_point(|issued| issued.generation <= generation)..)
    }

    /// True if a kept decree after this generation has forgotten the entity.
    pub fn has_forgotten_since(&self, generation: u64, name: &[u8]) -> bool {
        generation < self.generation
            && self.after(generation).any(|issued| match &issued.decree {
                Decree::Forget(names) => names.binary_search_by(|other| other[..].cmp(name)).is_ok(),
                _ => false,
            })
    }

    /// Notes a decree that has been applied.
    pub fn push(&mut self, issued: Issued) {
        self.generation = issued.generation;
        self.keep(issued);
    }

    /// Keeps a decree, without a change of generation.
    pub fn keep(&mut self, issued: Issued) {
        if self.kept.back().is_some_and(|last| last.generation + 1 != issued.generation) {
            self.drop_up_to(u64::MAX);
        }
        self.bytes += issued.decree.bytes();
        self.kept.push_back(issued);
    }

    /// The last generation up to which the kept decrees are old enough to be dropped, if any is.
    pub fn old_until(&self, now: i64) -> Option<u64> {
        let old = self.kept.iter().take_while(|issued| issued.time + KEPT_MILLIS < now);
        old.last().map(|issued| issued.generation)
    }

    pub fn drop_up_to(&mut self, generation: u64) {
        while self.kept.front().is_some_and(|first| first.generation <= generation)
            && let Some(first) = self.kept.pop_front()
        {
            self.bytes -= first.decree.bytes();
        }
        if self.kept.is_empty() {
            self.kept = VecDeque::new();
        }
    }
}
