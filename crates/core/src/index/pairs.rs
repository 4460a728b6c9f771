//! Gathers the rows of a file that has one entry on each line, in any order.
//!
//! Each pair goes to the log of its row's few thousand neighbours. A log is small enough to be grouped
//! by row within a core's cache, so the time grows only as the file does.

use super::batch::Batch;
use super::interner::Interner;
use super::pair_log::{Pair, PairLog, ROWS_PER_LOG};
use super::row::RowWriter;
use super::shaping::{Entries, EntryOrder, Shaping};
use crate::budget::{Budget, rounded_up};
use crate::host::give_way;
use ahash::AHashMap;
use rayon::prelude::*;
use reco_base::error::{Error, Result, error, quoted};

/// A row is written to its row key in one step. The limit on a line keeps lists about as short.
const MOST_PAIRS_OF_A_ROW: usize = 1_000_000;

#[derive(Default)]
pub(super) struct Pairs {
    /// The rows' own ids, numbered in the order in which they first appear.
    keys: Interner,
    logs: Logs,
    /// The last batches. One thread logs them while the others look up the keys of the next.
    unlogged: Vec<Batch>,
    lines: usize,
}

#[derive(Default)]
struct Logs {
    all: Vec<PairLog>,
    /// By the number of each log that could hold too long a row: its length when its rows were last measured.
    measured_at: AHashMap<usize, usize>,
}

impl Logs {
    /// Empties the batches, whose keys are all below `key_count`.
    fn take(&mut self, batches: &mut [Batch], key_count: usize, budget: &Budget) -> Result<()> {
        self.all.resize_with(key_count.div_ceil(ROWS_PER_LOG), PairLog::default);
        for batch in batches {
            for (row, &key) in batch.rows().zip(batch.keys.numbers()) {
                let place = (key as usize % ROWS_PER_LOG) as u16;
                let pair = Pair::new(place, row.ids.first().copied(), row.scores.first().copied());
                self.all[key as usize / ROWS_PER_LOG].push(pair, budget)?;
            }
            batch.clear();
            give_way();
        }
        Ok(())
    }

    /// The number of a key that already has too many distinct ids, all of which are below `id_count`. A log is
    /// gone through again only when it has grown by a quarter, so the time follows the file.
    fn overlong_row(&mut self, id_count: usize, budget: &Budget) -> Result<Option<usize>> {
        // One of the ids may be the row's own, which `NOSELF` leaves out.
        const MOST_IDS: usize = MOST_PAIRS_OF_A_ROW + 1;
        if id_count <= MOST_IDS {
            return Ok(None);
        }
        for (number, log) in self.all.iter().enumerate().filter(|(_, log)| log.len > MOST_IDS) {
            let measured_at = self.measured_at.entry(number).or_default();
            if log.len < *measured_at + *measured_at / 4 {
                continue;
            }
            *measured_at = log.len;
            for (row, _) in log.row_lengths().into_iter().enumerate().filter(|&(_, len)| len > MOST_IDS) {
                let _claim = budget.claim(rounded_up(id_count))?;
                if count_distinct_ids(log, row, id_count) > MOST_IDS {
                    return Ok(Some(number * ROWS_PER_LOG + row));
                }
            }
        }
        Ok(None)
    }
}

fn count_distinct_ids(log: &PairLog, row: usize, id_count: usize) -> usize {
    let mut is_in_row = vec![false; id_count];
    log.for_each(|pair| {
        if let Some(id) = pair.id().filter(|_| usize::from(pair.row) == row) {
            is_in_row[id as usize] = true;
        }
    });
    is_in_row.into_iter().filter(|&is_in_row| is_in_row).count()
}

fn too_many_pairs(row_id: &[u8]) -> Error {
    error!("key {} has more than {MOST_PAIRS_OF_A_ROW} pairs; keep fewer with TOP", quoted(row_id))
}

/// What becomes of a row's lines.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lines {
    AllCount,
    /// The file has turned out to hold lists.
    LastWins,
}

/// The rows of one log.
pub(super) struct PackedRows {
    pub bytes: Vec<u8>,
    /// The lines that another line has replaced.
    pub duplicates: usize,
}

impl Pairs {
    pub fn has_repeated_keys(&self) -> bool {
        self.lines > self.keys.dictionary.len()
    }

    /// Fails as soon as a row is sure to be too long, and not only at the end of the file.
    pub fn require_short_rows(
        &mut self,
        shaping: &Shaping,
        interner: &Interner,
        budget: &Budget,
    ) -> Result<()> {
        if shaping.top.is_some_and(|top| top <= MOST_PAIRS_OF_A_ROW) {
            return Ok(());
        }
        match self.logs.overlong_row(interner.dictionary.len(), budget)? {
            Some(key) => Err(too_many_pairs(self.keys.dictionary.get(key))),
            None => Ok(()),
        }
    }

    /// Takes batches whose entries have their numbers, and leaves empty ones in their places.
    pub fn add(&mut self, batches: &mut [Batch], budget: &Budget) -> Result<()> {
        let Self { keys, logs, unlogged, .. } = self;
        let look_up = |batch: &mut Batch| {
            batch.list_keys();
            batch.keys.look_up(keys);
        };
        let (logged, ()) = rayon::join(
            || logs.take(unlogged, keys.dictionary.len(), budget),
            || batches.par_iter_mut().for_each(look_up),
        );
        logged?;
        for batch in &mut *batches {
            batch.keys.intern(&mut self.keys, budget)?;
            self.lines += batch.keys.len();
        }
        self.unlogged.resize_with(batches.len(), Batch::default);
        self.unlogged.swap_with_slice(batches);
        Ok(())
    }

    /// Hands over the rows in the order of their first lines, freeing each log as it goes.
    pub fn pack(
        mut self,
        lines: Lines,
        shaping: &Shaping,
        interner: &Interner,
        budget: &Budget,
        mut take: impl FnMut(PackedRows) -> Result<()>,
    ) -> Result<()> {
        self.logs.take(&mut std::mem::take(&mut self.unlogged), self.keys.dictionary.len(), budget)?;
        let mut shaping = *shaping;
        if shaping.order == EntryOrder::AsWritten {
            shaping.order = EntryOrder::HighestFirst;
        }
        let packer = Packer { keys: &self.keys, lines, shaping, interner, budget };
        let mut logs = self.logs.all.into_iter().enumerate();
        while logs.len() > 0 {
            let some: Vec<_> = logs.by_ref().take(4 * rayon::current_num_threads()).collect();
            let packed: Vec<_> = some.into_par_iter().map(|(number, log)| packer.pack(number, log)).collect();
            for rows in packed {
                take(rows?)?;
            }
        }
        Ok(())
    }
}

struct Packer<'a> {
    keys: &'a Interner,
    lines: Lines,
    shaping: Shaping,
    interner: &'a Interner,
    budget: &'a Budget,
}

impl Packer<'_> {
    /// The most bytes that packing a log allocates, whose rows have these lengths.
    fn most_bytes(&self, log_number: usize, row_lengths: &[usize]) -> usize {
        /// An entry's id and score, or a row's header, in a buffer that doubles.
        const PACKED: usize = 2 * 16;
        /// What finding the repeats of a row, and sorting and scaling it, take for each of its pairs.
        const SCRATCH: usize = 128;
        let dictionary = &self.keys.dictionary;
        let keys = (log_number * ROWS_PER_LOG..dictionary.len()).take(ROWS_PER_LOG);
        let for_rows: usize = keys.map(|key| 2 * dictionary.get(key).len() + PACKED).sum();
        let for_pairs = row_lengths.iter().sum::<usize>() * (size_of::<Pair>() + PACKED);
        rounded_up(for_rows + for_pairs + row_lengths.iter().max().unwrap_or(&0) * SCRATCH)
    }

    fn pack(&self, log_number: usize, log: PairLog) -> Result<PackedRows> {
        let row_lengths = log.row_lengths();
        let _claim = self.budget.claim(self.most_bytes(log_number, &row_lengths))?;
        let mut writer = RowWriter::default();
        let mut entries = Entries::default();
        let mut duplicates = 0;
        for pairs in grouped_by_row(log, row_lengths).chunk_by(|a, b| a.row == b.row) {
            give_way();
            let row_id = self.keys.dictionary.get(log_number * ROWS_PER_LOG + usize::from(pairs[0].row));
            let replaced = if self.lines == Lines::LastWins { pairs.len() - 1 } else { 0 };
            duplicates += replaced + collect_distinct(&pairs[replaced..], &mut entries);
            self.shaping.apply(row_id, &mut entries, self.interner);
            if entries.ids.len() > MOST_PAIRS_OF_A_ROW {
                return Err(too_many_pairs(row_id));
            }
            writer.put(row_id, &entries.ids, &entries.scores);
        }
        Ok(PackedRows { bytes: writer.out, duplicates })
    }
}

/// A counting sort, which keeps the order of each row's pairs.
fn grouped_by_row(log: PairLog, row_lengths: [usize; ROWS_PER_LOG]) -> Vec<Pair> {
    let mut next_places = row_lengths;
    let mut start = 0;
    for place in &mut next_places {
        start += std::mem::replace(place, start);
    }
    let mut grouped = vec![Pair::default(); log.len];
    log.for_each(|pair| {
        let place = &mut next_places[usize::from(pair.row)];
        grouped[*place] = pair;
        *place += 1;
    });
    grouped
}

/// Fills `entries`, and gives how many pairs repeated an id. Such an id keeps its first place and takes
/// its last score. If any entry lacks a score, none has one.
fn collect_distinct(pairs: &[Pair], entries: &mut Entries) -> usize {
    /// Up to this length, searching the row is quicker than hashing.
    const SHORT_ROW: usize = 256;
    entries.clear();
    let mut places = AHashMap::new();
    // Spares most ids the search.
    let mut may_have = [false; 4 * SHORT_ROW];
    let mut repeats = 0;
    let mut is_scored = true;
    for pair in pairs {
        let Some(id) = pair.id() else { continue };
        let len = entries.ids.len();
        let place = if pairs.len() > SHORT_ROW {
            *places.entry(id).or_insert(len)
        } else if std::mem::replace(&mut may_have[id as usize % (4 * SHORT_ROW)], true) {
            entries.ids.iter().take_while(|&&earlier| earlier != id).count()
        } else {
            len
        };
        is_scored &= pair.score().is_some();
        let score = pair.score().unwrap_or_default();
        if place == len {
            entries.ids.push(id);
            entries.scores.push(score);
        } else {
            entries.scores[place] = score;
            repeats += 1;
        }
    }
    if !is_scored {
        entries.scores.clear();
    }
    repeats
}
