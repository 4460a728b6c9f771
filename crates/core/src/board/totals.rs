//! Each member's score so far, while boards are combined.

use super::members::Members;
use super::order::Listed;
use super::settings::SortKey;
use super::shape::Shape;
use super::tree::MOST_MEMBERS;
use reco_base::error::{Result, fail};
use reco_base::prefetch::prefetch;
use smallvec::SmallVec;
use std::borrow::Cow;

/// So many members are looked up together, and their cache misses overlap.
pub const BATCH: usize = 32;

/// Members are counted in the order in which they first come.
pub struct Totals {
    shape: Shape,
    /// In place of a leaf, each has its count.
    members: Members,
    /// For each, its number among the members, how many sources have had it, and its key.
    records: Vec<u64>,
}

const MEMBER_AT: usize = 0;
const SOURCES_AT: usize = 1;
const KEY_AT: usize = 2;

impl Totals {
    /// `likely` members will come. More may.
    pub fn new(shape: Shape, likely: usize) -> Self {
        Self { shape, members: Members::with_room_for(likely), records: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    fn record_len(&self) -> usize {
        KEY_AT + self.shape.width()
    }

    /// The batch's names are distinct. `merge` changes a known member's score, and a new one is left out unless
    /// `may_add`. Under `TIES FIRST`, its count is its sequence.
    pub fn add(
        &mut self,
        batch: &[(Cow<[u8]>, SortKey)],
        may_add: bool,
        merge: impl Fn(&mut [u64], &[u64]) -> Result<()>,
    ) -> Result<()> {
        let record_len = self.record_len();
        for (name, _) in batch {
            self.members.prefetch_search(name);
        }
        for (name, _) in batch {
            self.members.prefetch_likely(name);
        }
        let start_of = |name: &[u8]| Some(self.members.leaf(self.members.find(name)?) as usize * record_len);
        let starts: SmallVec<[_; BATCH]> = batch.iter().map(|(name, _)| start_of(name)).collect();
        for &start in starts.iter().flatten() {
            prefetch(&self.records[start..][..record_len]);
        }
        for ((name, score), start) in batch.iter().zip(starts) {
            if let Some(start) = start {
                self.records[start + SOURCES_AT] += 1;
                merge(&mut self.records[start + KEY_AT..][..score.len()], score)?;
            } else if may_add {
                self.add_new(name, score)?;
            }
        }
        Ok(())
    }

    fn add_new(&mut self, name: &[u8], score: &[u64]) -> Result<()> {
        let arrival = self.len();
        if arrival == MOST_MEMBERS {
            fail!("a board holds at most {MOST_MEMBERS} members");
        }
        self.records.extend([self.members.add(name, arrival as u32).into(), 1]);
        self.records.extend_from_slice(score);
        if score.len() < self.shape.width() {
            self.records.push(arrival as u64);
        }
        Ok(())
    }

    /// The best `most` of those that this many sources have had, in order.
    pub fn best(&self, most: usize, sources: usize) -> Vec<Listed<'_>> {
        let name = |record: &[u64]| self.members.name(record[MEMBER_AT] as u32);
        let records = self
            .records
            .chunks_exact(self.record_len())
            .filter(|record| record[SOURCES_AT] >= sources as u64);
        // Most comparisons end at the first word, which is at hand.
        let mut sorted: Vec<_> = records.map(|record| (record[KEY_AT], record)).collect();
        sorted.sort_unstable_by(|&(one_word, one), &(other_word, other)| {
            let by_key = || one[KEY_AT..].cmp(&other[KEY_AT..]);
            let by_name = || self.shape.order_of_names(name(one), name(other));
            one_word.cmp(&other_word).then_with(by_key).then_with(by_name)
        });
        sorted.into_iter().take(most).map(|(_, record)| (name(record), &record[KEY_AT..])).collect()
    }
}
