//! Accumulates each member's score while boards are combined, and sorts the members at the end.

use super::members::Members;
use super::order::Listed;
use super::settings::SortKey;
use super::shape::Shape;
use super::tree::MOST_MEMBERS;
use reco_base::error::{Result, fail};
use reco_base::prefetch::prefetch;
use smallvec::SmallVec;
use std::borrow::Cow;

/// How many members are looked up together, so that their waits for memory overlap.
pub const BATCH: usize = 32;

/// The members that a combination has met so far, each with its running score. A member's *arrival number* says how
/// many members were met before it.
pub struct Totals {
    shape: Shape,
    /// The members' names. There is no tree yet, so the field for a member's leaf holds its arrival number.
    members: Members,
    /// One record for each member, in the order of arrival. Its words are the member's number in `members`, the number
    /// of sources that have had the member, and then the member's sort key.
    records: Vec<u64>,
}

// The offsets of a record's three parts, in words.
const MEMBER_AT: usize = 0;
const SOURCES_AT: usize = 1;
const KEY_AT: usize = 2;

impl Totals {
    /// Makes empty totals with room for `likely` members. They grow if more arrive.
    pub fn new(shape: Shape, likely: usize) -> Self {
        Self { shape, members: Members::with_room_for(likely), records: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    fn record_len(&self) -> usize {
        KEY_AT + self.shape.width()
    }

    /// Adds a batch of members and their scores from one source. No name may repeat within the batch.
    ///
    /// For a member that has been met before, `merge` is called to change its running score by the new score. Any other
    /// member is added if `may_add` is true, and is otherwise left out.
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

    /// Adds a member that has not been met before. Under `TIES FIRST`, its arrival number becomes its sequence number.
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

    /// Returns at most `most` members with their sort keys, best first. Only members that were in at least `sources` of
    /// the sources are considered.
    pub fn best(&self, most: usize, sources: usize) -> Vec<Listed<'_>> {
        let name = |record: &[u64]| self.members.name(record[MEMBER_AT] as u32);
        let records = self
            .records
            .chunks_exact(self.record_len())
            .filter(|record| record[SOURCES_AT] >= sources as u64);
        // Each key's first word is copied beside the reference to its record. That word decides most comparisons, which
        // then need not fetch the record.
        let mut sorted: Vec<_> = records.map(|record| (record[KEY_AT], record)).collect();
        sorted.sort_unstable_by(|&(one_word, one), &(other_word, other)| {
            let by_key = || one[KEY_AT..].cmp(&other[KEY_AT..]);
            let by_name = || self.shape.order_of_names(name(one), name(other));
            one_word.cmp(&other_word).then_with(by_key).then_with(by_name)
        });
        sorted.into_iter().take(most).map(|(_, record)| (name(record), &record[KEY_AT..])).collect()
    }
}
