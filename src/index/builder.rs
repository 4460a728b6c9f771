//! Builds a table from batches of parsed rows.
//!
//! Workers fill batches side by side while they only read the dictionary. The few ids that it
//! lacked are then added in file order, so the same file always gives the same table.

use super::names::{Names, short_word};
use super::row::{Row, RowWriter};
use super::table::Table;
use crate::error::{Result, fail};
use hashbrown::HashTable;
use rayon::prelude::*;
use std::ops::Range;

/// The dictionary while it grows: text to number as well.
#[derive(Default)]
pub struct Interner {
    names: Names,
    numbers: HashTable<u32>,
    hasher: ahash::RandomState,
}

#[inline]
fn hash_id(hasher: &ahash::RandomState, id: &[u8]) -> u64 {
    short_word(id).map_or_else(|| hasher.hash_one(id), |word| hasher.hash_one(word))
}

impl Interner {
    #[inline]
    pub fn find(&self, id: &[u8]) -> Option<u32> {
        match short_word(id) {
            Some(word) => {
                self.numbers.find(self.hasher.hash_one(word), |&n| self.names.word(n as usize) == word)
            }
            None => self.numbers.find(self.hasher.hash_one(id), |&n| self.names.get(n as usize) == id),
        }
        .copied()
    }

    fn intern(&mut self, id: &[u8]) -> Result<u32> {
        if let Some(number) = self.find(id) {
            return Ok(number);
        }
        let Ok(number) = u32::try_from(self.names.len()) else {
            fail!("the file has more than {} distinct ids", u32::MAX);
        };
        self.names.push(id);
        let Self { names, numbers, hasher } = self;
        numbers.insert_unique(hash_id(hasher, id), number, |&n| hash_id(hasher, names.get(n as usize)));
        Ok(number)
    }
}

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
    /// Rows whose key an earlier row had.
    pub duplicates: u64,
    has_empty_rows: bool,
}

impl Builder {
    /// Moves the batches' rows into the table, in order. With `sort`, each row is ordered by score.
    pub fn add(&mut self, batches: &mut [Batch], sort: bool) -> Result<()> {
        for batch in &mut *batches {
            for (at, id) in &batch.unknown {
                batch.ids[*at as usize] =
                    self.interner.intern(&batch.text[id.start as usize..id.end as usize])?;
            }
        }
        batches.par_iter_mut().for_each(|batch| batch.pack(sort));
        for batch in batches {
            for row in Row::read_all(&batch.packed.out) {
                let row = row?;
                self.duplicates += u64::from(self.table.append(&row)?);
                self.has_empty_rows |= row.len == 0;
            }
            batch.clear();
        }
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        self.table.bytes() + self.interner.names.bytes() + self.interner.numbers.allocation_size()
    }

    pub fn finish(self, quotes_all: bool) -> Result<Table> {
        let mut table =
            if self.duplicates > 0 || self.has_empty_rows { self.table.compacted()? } else { self.table };
        table.seal(self.interner.names, quotes_all);
        Ok(table)
    }
}
