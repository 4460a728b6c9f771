//! Gathers the rows of a file that has one entry on each line, in any order.
//!
//! Each pair goes to the log of its row's few thousand neighbours. A log is small enough to be grouped
//! by row within a core's cache, so the time grows only as the file does.

use super::batch::Batch;
use super::interner::Interner;
use super::pair_log::{Pair, PairLog, ROWS_PER_LOG};
use super::row::RowWriter;
use super::shaping::{Entries, Order, Shaping};
use crate::host::give_way;
use ahash::AHashMap;
use rayon::prelude::*;
use reco_base::error::{Result, fail, quoted};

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
    bytes: usize,
}

impl Logs {
    /// Empties the batches, whose keys are all below `key_count`.
    fn take(&mut self, batches: &mut [Batch], key_count: usize) {
        self.all.resize_with(key_count.div_ceil(ROWS_PER_LOG), PairLog::default);
        for batch in batches {
            for (row, &key) in batch.rows().zip(batch.keys.numbers()) {
                let place = (key as usize % ROWS_PER_LOG) as u16;
                let pair = Pair::new(place, row.ids.first().copied(), row.scores.first().copied());
                self.bytes += self.all[key as usize / ROWS_PER_LOG].push(pair);
            }
            batch.clear();
            give_way();
        }
    }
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

    /// Including what grouping a few logs will take.
    pub fn bytes(&self) -> usize {
        let longest_log = self.logs.all.iter().map(|log| log.len).max().unwrap_or(0);
        let grouping = longest_log.saturating_mul(rayon::current_num_threads()).min(self.lines);
        self.logs.bytes + self.keys.bytes() + grouping * size_of::<Pair>()
    }

    /// Takes batches whose entries have their numbers, and leaves empty ones in their places.
    pub fn add(&mut self, batches: &mut [Batch]) -> Result<()> {
        let Self { keys, logs, unlogged, .. } = self;
        let look_up = |batch: &mut Batch| {
            batch.list_keys();
            batch.keys.look_up(keys);
        };
        rayon::join(
            || logs.take(unlogged, keys.dictionary.len()),
            || batches.par_iter_mut().for_each(look_up),
        );
        for batch in &mut *batches {
            batch.keys.intern(&mut self.keys)?;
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
        mut take: impl FnMut(PackedRows) -> Result<()>,
    ) -> Result<()> {
        self.logs.take(&mut std::mem::take(&mut self.unlogged), self.keys.dictionary.len());
        let mut shaping = *shaping;
        if shaping.order == Order::AsWritten {
            shaping.order = Order::HighestFirst;
        }
        let packer = Packer { keys: &self.keys, lines, shaping, interner };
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
}

impl Packer<'_> {
    fn pack(&self, log_number: usize, log: PairLog) -> Result<PackedRows> {
        let mut writer = RowWriter::default();
        let mut entries = Entries::default();
        let mut duplicates = 0;
        for pairs in grouped_by_row(log).chunk_by(|a, b| a.row == b.row) {
            give_way();
            let row_id = self.keys.dictionary.get(log_number * ROWS_PER_LOG + usize::from(pairs[0].row));
            let replaced = if self.lines == Lines::LastWins { pairs.len() - 1 } else { 0 };
            duplicates += replaced + collect_distinct(&pairs[replaced..], &mut entries);
            self.shaping.apply(row_id, &mut entries, self.interner);
            if entries.ids.len() > MOST_PAIRS_OF_A_ROW {
                fail!(
                    "key {} has more than {MOST_PAIRS_OF_A_ROW} pairs; keep fewer with TOP",
                    quoted(row_id)
                );
            }
            writer.put(row_id, &entries.ids, &entries.scores);
        }
        Ok(PackedRows { bytes: writer.out, duplicates })
    }
}

/// A counting sort, which keeps the order of each row's pairs.
fn grouped_by_row(log: PairLog) -> Vec<Pair> {
    let mut next_places = [0; ROWS_PER_LOG];
    log.for_each(|pair| next_places[usize::from(pair.row)] += 1);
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
