//! Builds a table from batches of parsed rows.
//!
//! Workers fill batches side by side while they only read the dictionary. The few ids that it
//! lacked are then added in file order, so the same file always gives the same table.

use super::interner::Interner;
use super::row::{Row, RowWriter};
use super::table::Table;
use crate::error::Result;
use crate::pacing::give_way;
use rayon::prelude::*;
use std::ops::Range;

/// The rows of one block of a file. Entries are added to an open row, which is then ended or dropped.
#[derive(Default)]
pub struct Batch {
    /// Keys, and ids that the dictionary lacked.
    text: Vec<u8>,
    ids: Vec<u32>,
    scores: Vec<f64>,
    /// Places in `ids` that await a number, each with its text.
    unknown: Vec<(u32, Range<u32>)>,
    rows: Vec<RowEnd>,
    packed: RowWriter,
}

#[derive(Clone, Default)]
struct RowEnd {
    key: Range<usize>,
    ids: usize,
    scores: usize,
    unknown: usize,
}

impl Batch {
    #[inline]
    pub fn push_known(&mut self, number: u32) {
        self.ids.push(number);
    }

    /// Takes UTF-8 of 1 to `LONGEST_ID` bytes.
    pub fn push_unknown(&mut self, id: &[u8]) {
        let start = self.text.len() as u32;
        self.text.extend_from_slice(id);
        self.unknown.push((self.ids.len() as u32, start..self.text.len() as u32));
        self.ids.push(0);
    }

    #[inline]
    pub fn push_score(&mut self, score: f64) {
        self.scores.push(score);
    }

    fn closed(&self) -> RowEnd {
        self.rows.last().cloned().unwrap_or_default()
    }

    /// The open row's number of ids, and its scores.
    pub fn open_row(&self) -> (usize, &[f64]) {
        let closed = self.closed();
        (self.ids.len() - closed.ids, &self.scores[closed.scores..])
    }

    /// A row with no entries cancels an earlier row with its key.
    pub fn end_row(&mut self, key: &[u8]) {
        self.text.extend_from_slice(key);
        let key = self.text.len() - key.len()..self.text.len();
        self.rows.push(RowEnd {
            key,
            ids: self.ids.len(),
            scores: self.scores.len(),
            unknown: self.unknown.len(),
        });
    }

    pub fn drop_row(&mut self) {
        let closed = self.closed();
        self.text.truncate(closed.key.end);
        self.ids.truncate(closed.ids);
        self.scores.truncate(closed.scores);
        self.unknown.truncate(closed.unknown);
    }

    fn pack(&mut self, sort: bool) {
        let mut start = &RowEnd::default();
        for end in &self.rows {
            give_way();
            let (ids, scores) =
                (&mut self.ids[start.ids..end.ids], &mut self.scores[start.scores..end.scores]);
            if sort && !scores.is_sorted_by(|a, b| a >= b) {
                let mut entries: Vec<_> = scores.iter().copied().zip(ids.iter().copied()).collect();
                // Adding 0 makes -0 and 0 one score.
                entries.sort_by(|a, b| (b.0 + 0.0).total_cmp(&(a.0 + 0.0)));
                for (at, entry) in entries.into_iter().enumerate() {
                    (scores[at], ids[at]) = entry;
                }
            }
            self.packed.put(&self.text[end.key.clone()], ids, scores);
            start = end;
        }
    }

    /// Empties the batch and keeps its memory.
    fn clear(&mut self) {
        self.rows.clear();
        self.drop_row();
        self.packed.out.clear();
    }
}

#[derive(Default)]
pub struct Builder {
    pub interner: Interner,
    table: Table,
    rows: usize,
    has_empty_rows: bool,
}

impl Builder {
    /// Moves the batches' rows into the table, in order. With `sort`, each row is ordered by score.
    pub fn add(&mut self, batches: &mut [Batch], sort: bool) -> Result<()> {
        for batch in &mut *batches {
            let text = |id: &Range<u32>| &batch.text[id.start as usize..id.end as usize];
            for unknown in batch.unknown.chunks(32) {
                give_way();
                unknown.iter().for_each(|(_, id)| self.interner.warm(self.interner.tag(text(id))));
                for (at, id) in unknown {
                    batch.ids[*at as usize] = self.interner.intern(text(id))?;
                }
            }
        }
        batches.par_iter_mut().for_each(|batch| batch.pack(sort));
        for batch in batches {
            give_way();
            for row in Row::read_all(&batch.packed.out) {
                let row = row?;
                self.table.append(&row)?;
                self.rows += 1;
                self.has_empty_rows |= row.len == 0;
            }
            batch.clear();
        }
        Ok(())
    }

    /// Including the hash table that `finish` will add.
    pub fn bytes(&self) -> usize {
        self.table.bytes() + self.interner.bytes() + 12 * self.rows
    }

    /// The table, and how many rows had the key of an earlier one.
    pub fn finish(self, quotes_all: bool) -> Result<(Table, usize)> {
        let mut table = self.table;
        let duplicates = self.rows - table.hash_rows(self.rows);
        if duplicates > 0 || self.has_empty_rows {
            table = table.compacted()?;
        }
        table.seal(self.interner.names, quotes_all);
        Ok((table, duplicates))
    }
}
