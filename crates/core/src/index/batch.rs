//! The rows of one block of a file, as a worker parses them.

use super::interner::Interner;
use super::numbering::Numbering;
use super::row::RowWriter;
use super::shaping::{Entries, Shaping};
use crate::host::give_way;

/// The rows of one block of a file. Entries are added to an open row, which is then ended or dropped.
#[derive(Default)]
pub struct Batch {
    /// The entries' ids, one row after another.
    pub(super) ids: Numbering,
    scores: Vec<f64>,
    /// The rows' own ids, one after another.
    row_ids: Vec<u8>,
    /// Where each row ends, which is where the next one starts.
    ends: Vec<RowEnd>,
    /// The end of the last row.
    closed: RowEnd,
    longest_row: u32,
    /// The rows' own ids again, while the rows are taken for pairs.
    pub(super) keys: Numbering,
    packed: RowWriter,
}

/// A block is far smaller than 4 GiB.
#[derive(Clone, Copy, Default)]
struct RowEnd {
    id: u32,
    ids: u32,
    scores: u32,
}

pub(super) struct ParsedRow<'a> {
    pub id: &'a [u8],
    pub ids: &'a [u32],
    pub scores: &'a [f64],
}

impl Batch {
    #[inline]
    pub fn push_known(&mut self, numbers: &[u32]) {
        self.ids.push_numbers(numbers);
    }

    /// Takes UTF-8 of 1 to `LONGEST_ID` bytes, to be looked up later.
    #[inline]
    pub fn push_id(&mut self, id: &[u8]) {
        self.ids.push_text(id);
    }

    #[inline]
    pub fn push_score(&mut self, score: f64) {
        self.scores.push(score);
    }

    #[inline]
    pub fn push_scores(&mut self, scores: &[f64]) {
        self.scores.extend_from_slice(scores);
    }

    /// The open row's number of ids, and its scores.
    #[inline]
    pub fn open_row(&self) -> (usize, &[f64]) {
        (self.ids.len() - self.closed.ids as usize, &self.scores[self.closed.scores as usize..])
    }

    /// Among lists, a row with no entries cancels an earlier row with its id.
    #[inline]
    pub fn end_row(&mut self, id: &[u8]) {
        self.row_ids.extend_from_slice(id);
        let end = RowEnd {
            id: self.row_ids.len() as u32,
            ids: self.ids.len() as u32,
            scores: self.scores.len() as u32,
        };
        self.longest_row = self.longest_row.max(end.ids - self.closed.ids);
        self.ends.push(end);
        self.closed = end;
    }

    pub fn drop_row(&mut self) {
        self.ids.truncate(self.closed.ids as usize);
        self.scores.truncate(self.closed.scores as usize);
    }

    /// Numbers the ids that the dictionary has, which leaves less for the builder's one thread.
    pub fn look_up(&mut self, interner: &Interner) {
        self.ids.look_up(interner);
    }

    /// True if no row has more than one entry.
    pub(super) fn may_be_pairs(&self) -> bool {
        self.longest_row <= 1
    }

    /// The entries' numbers are right once `ids` has them all.
    #[inline]
    pub(super) fn rows(&self) -> impl Iterator<Item = ParsedRow<'_>> {
        let mut start = RowEnd::default();
        self.ends.iter().map(move |&end| {
            let row = ParsedRow {
                id: &self.row_ids[start.id as usize..end.id as usize],
                ids: &self.ids.numbers()[start.ids as usize..end.ids as usize],
                scores: &self.scores[start.scores as usize..end.scores as usize],
            };
            start = end;
            row
        })
    }

    /// Fills `keys` with the rows' own ids.
    pub(super) fn list_keys(&mut self) {
        let mut start = 0;
        for end in &self.ends {
            self.keys.push_text(&self.row_ids[start..end.id as usize]);
            start = end.id as usize;
        }
    }

    pub(super) fn pack(&mut self, shaping: &Shaping, interner: &Interner) {
        let mut packed = std::mem::take(&mut self.packed);
        let mut entries = Entries::default();
        for row in self.rows() {
            give_way();
            if shaping.changes_nothing() {
                packed.put(row.id, row.ids, row.scores);
                continue;
            }
            entries.clear();
            entries.ids.extend_from_slice(row.ids);
            entries.scores.extend_from_slice(row.scores);
            shaping.apply(row.id, &mut entries, interner);
            packed.put(row.id, &entries.ids, &entries.scores);
        }
        self.packed = packed;
    }

    /// What `pack` has made.
    pub(super) fn packed_rows(&self) -> &[u8] {
        &self.packed.out
    }

    /// Empties the batch and keeps its memory.
    pub(super) fn clear(&mut self) {
        self.closed = RowEnd::default();
        self.longest_row = 0;
        self.drop_row();
        self.ends.clear();
        self.row_ids.clear();
        self.keys.truncate(0);
        self.packed.out.clear();
    }
}
