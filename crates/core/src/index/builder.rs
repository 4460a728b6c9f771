//! Builds a table from batches of parsed rows.
//!
//! Workers fill batches side by side, and meanwhile only read the dictionary. The few ids that the dictionary lacked
//! are then added on one thread, in the order of the file. So the same file always gives the same table.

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

/// A table under construction. It takes a file's batches in order, and then gives the finished table.
pub struct Builder {
    /// The dictionary so far, in which workers may look ids up between two calls of [`Self::add`].
    pub interner: Interner,
    shaping: Shaping,
    budget: &'static Budget,
    /// All the lines so far, while the file may still be one of pairs. It is `None` if the file is known to hold lists,
    /// for example because a line has had more than one entry.
    pairs: Option<Pairs>,
    rows: Appended,
    /// True if a row without entries is to become a removal, and is not to be left out.
    is_patch: bool,
}

/// The rows that have been packed into the table so far.
#[derive(Default)]
struct Appended {
    table: Table,
    /// The number of rows, including any that a later row with the same id will hide.
    count: usize,
    has_empty_rows: bool,
    /// The number of lines that a later line replaced while they were held as pairs, so that they never reached the
    /// table.
    duplicates: usize,
}

impl Appended {
    fn append(&mut self, packed_rows: &[u8], budget: &Budget) -> Result<()> {
        give_way();
        let _claim = budget.claim(rounded_up(packed_rows.len() + SEGMENT_BYTES))?;
        for row in Row::read_all(packed_rows) {
            let (_, row) = row?;
            self.table.append(&row)?;
            self.count += 1;
            self.has_empty_rows |= row.len == 0;
        }
        Ok(())
    }
}

/// A finished table, with the facts about its file that are known only once all of it has been read.
pub struct Built {
    pub table: Table,
    pub ids: IdCounts,
    /// True if the file was read as pairs: no line had more than one entry, and the lines of each key made one row.
    pub is_pairs: bool,
    /// True if any key, which is a row's id, was on more than one line.
    pub has_repeated_keys: bool,
    /// The number of lines that a later line replaced. In a file of lists the later line has the same key, and in a
    /// file of pairs it has the same key and the same id.
    pub duplicates: usize,
}

impl Builder {
    /// Starts a table for a file that has a whole row on each line. If a key repeats, its last line wins.
    pub fn of_lists(shaping: Shaping) -> Self {
        Self {
            interner: Interner::default(),
            shaping,
            budget: &UNLIMITED,
            pairs: None,
            rows: Appended::default(),
            is_patch: false,
        }
    }

    /// Starts a table for a file that may hold pairs, so that all the lines of a key make one row. If any line turns
    /// out to have more than one entry, the whole file is built as by [`Self::of_lists`].
    pub fn of_pairs_or_lists(shaping: Shaping) -> Self {
        Self { pairs: Some(Pairs::default()), ..Self::of_lists(shaping) }
    }

    /// Makes the builder claim from this budget all the memory of the table, and of the work on it.
    pub fn within(self, budget: &'static Budget) -> Self {
        Self { budget, ..self }
    }

    /// Says whether the table is a patch, in which a row without entries removes the row of its id.
    pub fn patching(self, is_patch: bool) -> Self {
        Self { is_patch, ..self }
    }

    /// Adds the rows of the batches, in order, and leaves the batches empty. The builder claims its own memory, but the
    /// caller must claim whatever the batches themselves grow by during this call.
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

    /// Packs the lines that are held as pairs, if there are any, and appends their rows. Later lines count as lists.
    fn append_pairs(&mut self, lines: Lines) -> Result<()> {
        let Some(pairs) = self.pairs.take() else { return Ok(()) };
        pairs.pack(lines, &self.shaping, &self.interner, self.budget, |packed| {
            self.rows.duplicates += packed.duplicates;
            self.rows.append(&packed.bytes, self.budget)
        })
    }

    /// Completes the table. If `quotes_all` is true, even its integer ids are written as JSON strings.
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
            table = table.compacted(self.is_patch)?;
        }
        table.seal(self.interner.dictionary, quotes_all);

        let duplicates = duplicates + hidden;
        let may_have_unused_ids = duplicates > 0 || self.shaping.may_drop_entries();
        let ids = if may_have_unused_ids { table.count_ids() } else { table.count_ids_where(|_| true) };
        Ok(Built { table, ids, is_pairs, has_repeated_keys: pairs_repeat_keys || duplicates > 0, duplicates })
    }
}
