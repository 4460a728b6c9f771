//! Builds a table from batches of parsed rows.
//!
//! Workers fill batches side by side while they only read the dictionary. The few ids that it
//! lacked are then added in file order, so the same file always gives the same table.

use super::batch::Batch;
use super::interner::Interner;
use super::table::Table;
use crate::host::give_way;
use rayon::prelude::*;
use reco_base::error::Result;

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
            batch.intern_unknown(&mut self.interner)?;
        }
        batches.par_iter_mut().for_each(|batch| batch.pack(sort));
        for batch in batches {
            give_way();
            for row in batch.packed_rows() {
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

    /// The table, and how many rows had the id of an earlier one.
    pub fn finish(self, quotes_all: bool) -> Result<(Table, usize)> {
        let mut table = self.table;
        let duplicates = self.rows - table.hash_rows(self.rows);
        if duplicates > 0 || self.has_empty_rows {
            table = table.compacted()?;
        }
        table.seal(self.interner.dictionary, quotes_all);
        Ok((table, duplicates))
    }
}
