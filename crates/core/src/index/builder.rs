//! Builds a table from batches of parsed rows.
//!
//! Workers fill batches side by side while they only read the dictionary. The few ids that it
//! lacked are then added in file order, so the same file always gives the same table.

use super::batch::Batch;
use super::census::IdCounts;
use super::interner::Interner;
use super::pairs::{Lines, Pairs};
use super::row::Row;
use super::shaping::Shaping;
use super::table::{SEGMENT_BYTES, Table};
use crate::budget::{Budget, UNLIMITED, rounded_up};
use crate::host::give_way;
use rayon::prelude::*;
use reco_base::error::Result;

pub struct Builder {
    pub interner: Interner,
    shaping: Shaping,
    budget: &'static Budget,
    /// All lines so far, as long as none has had more than one entry.
    pairs: Option<Pairs>,
    rows: Appended,
}

#[derive(Default)]
struct Appended {
    table: Table,
    count: usize,
    has_empty_rows: bool,
    /// Lines that were replaced before they became rows.
    duplicates: usize,
}

impl Appended {
    fn append(&mut self, packed_rows: &[u8], budget: &Budget) -> Result<()> {
        give_way();
        let _claim = budget.claim(rounded_up(packed_rows.len() + SEGMENT_BYTES))?;
        for row in Row::read_all(packed_rows) {
            let row = row?;
            self.table.append(&row)?;
            self.count += 1;
            self.has_empty_rows |= row.len == 0;
        }
        Ok(())
    }
}

/// A table, and what only its whole file could tell.
pub struct Built {
    pub table: Table,
    pub ids: IdCounts,
    /// No line had more than one entry, and the lines of each key were gathered.
    pub is_pairs: bool,
    pub has_repeated_keys: bool,
    /// Lines that a later one replaced: with the same key, or among pairs with the same key and id.
    pub duplicates: usize,
}

impl Builder {
    /// The last line of a key decides its row.
    pub fn of_lists(shaping: Shaping) -> Self {
        Self {
            interner: Interner::default(),
            shaping,
            budget: &UNLIMITED,
            pairs: None,
            rows: Appended::default(),
        }
    }

    /// Gathers the lines of each key, unless any line of the file has more than one entry.
    pub fn of_pairs_or_lists(shaping: Shaping) -> Self {
        Self { pairs: Some(Pairs::default()), ..Self::of_lists(shaping) }
    }

    /// Has it claim all the memory of the table, and of the work on it.
    pub fn within(self, budget: &'static Budget) -> Self {
        Self { budget, ..self }
    }

    /// Takes the batches' rows, in order, and empties the batches. What the batches themselves grow by meanwhile
    /// is the caller's to claim.
    pub fn add(&mut self, batches: &mut [Batch]) -> Result<()> {
        for batch in &mut *batches {
            batch.ids.intern(&mut self.interner, self.budget)?;
        }
        if !batches.iter().all(Batch::may_be_pairs) {
            self.append_pairs(Lines::LastWins)?;
        }
        if let Some(pairs) = &mut self.pairs {
            pairs.add(batches, self.budget)?;
            pairs.require_short_rows(&self.shaping, &self.interner, self.budget)?;
        } else {
            batches.par_iter_mut().for_each(|batch| batch.pack(&self.shaping, &self.interner));
            for batch in &*batches {
                self.rows.append(batch.packed_rows(), self.budget)?;
            }
        }
        batches.iter_mut().for_each(Batch::clear);
        Ok(())
    }

    fn append_pairs(&mut self, lines: Lines) -> Result<()> {
        let Some(pairs) = self.pairs.take() else { return Ok(()) };
        pairs.pack(lines, &self.shaping, &self.interner, self.budget, |packed| {
            self.rows.duplicates += packed.duplicates;
            self.rows.append(&packed.bytes, self.budget)
        })
    }

    pub fn finish(mut self, quotes_all: bool) -> Result<Built> {
        let is_pairs = self.pairs.is_some();
        let pairs_repeat_keys = self.pairs.as_ref().is_some_and(Pairs::has_repeated_keys);
        self.append_pairs(Lines::AllCount)?;

        let Appended { mut table, count, has_empty_rows, duplicates } = self.rows;
        let _claim = self
            .budget
            .claim(table.most_bytes_of_a_copy(count) + rounded_up(self.interner.dictionary.len()))?;
        let hidden = count - table.hash_rows(count);
        if hidden > 0 || has_empty_rows {
            table = table.compacted()?;
        }
        table.seal(self.interner.dictionary, quotes_all);

        let duplicates = duplicates + hidden;
        let may_have_unused_ids = duplicates > 0 || self.shaping.may_drop_entries();
        let ids = if may_have_unused_ids { table.count_ids() } else { table.count_ids_where(|_| true) };
        Ok(Built { table, ids, is_pairs, has_repeated_keys: pairs_repeat_keys || duplicates > 0, duplicates })
    }
}
