//! Gathers the rows of a file of *pairs*, which has one entry on each line, with the lines in any order.
//!
//! Each key gets a number when it first appears, and each run of 2,048 keys shares a log, to which their pairs are
//! appended. When the file has ended, the logs are sorted into rows one by one. A log is small enough to be sorted
//! within the cache of one processor core, so the time grows only in proportion to the file.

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

/// The most entries that a row may get from pairs, because a row is written to its row key in one step. In a file of
/// lists, the limit on the length of a line keeps rows about as short.
const MOST_PAIRS_OF_A_ROW: usize = 1_000_000;

/// The lines that have been read so far from a file of pairs.
#[derive(Default)]
pub(super) struct Pairs {
    /// The keys, which are the rows' own ids, numbered in the order in which they first appear.
    keys: Interner,
    logs: Logs,
    /// The batches of the last call of `add`, whose pairs are not in the logs yet. During the next call, one thread
    /// logs them while the others look up the keys of the new batches.
    unlogged: Vec<Batch>,
    /// The number of lines taken so far.
    lines: usize,
}

/// All the logs of a file. The pairs of key number `k` are in log number `k / ROWS_PER_LOG`.
#[derive(Default)]
struct Logs {
    all: Vec<PairLog>,
    /// For each log that is long enough to hold an overlong row, by its number: how many pairs it had when its rows
    /// were last counted.
    measured_at: AHashMap<usize, usize>,
}

impl Logs {
    /// Moves the pairs of the batches into the logs, and leaves the batches empty. `key_count` is the number of
    /// distinct keys so far.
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

    /// Gives the number of a key whose row already has too many distinct ids, if one is found. `id_count` is the number
    /// of ids in the dictionary. A log is searched again only when it has grown by a quarter, so all the searches
    /// together take time in proportion to the file.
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

/// What to do with several lines that have the same key.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lines {
    /// Each line adds its entry to the key's row, as in a file of pairs.
    AllCount,
    /// Only the key's last line counts, because the file has turned out to hold lists.
    LastWins,
}

/// The rows of one log, packed for a table.
pub(super) struct PackedRows {
    pub bytes: Vec<u8>,
    /// The number of the log's lines that a later line has replaced.
    pub duplicates: usize,
}

impl Pairs {
    pub fn has_repeated_keys(&self) -> bool {
        self.lines > self.keys.dictionary.len()
    }

    /// Fails if a row is already sure to be too long, so that such a file is refused before it has all been read.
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

    /// Takes the lines of the batches, and leaves empty batches in their places. The id of each entry must
    /// already have been given its number in the dictionary.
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

    /// Packs all the rows, and hands them to `take` a log at a time, in the order in which their keys first appeared.
    /// Entries are sorted by falling score unless `shaping` asks otherwise. Each log is freed once it is packed.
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

/// What the threads that turn logs into packed rows share.
struct Packer<'a> {
    keys: &'a Interner,
    lines: Lines,
    shaping: Shaping,
    interner: &'a Interner,
    budget: &'a Budget,
}

impl Packer<'_> {
    /// An upper bound on the bytes that are allocated to pack one log. `row_lengths` counts the pairs of each of its
    /// rows.
    fn most_bytes(&self, log_number: usize, row_lengths: &[usize]) -> usize {
        /// The bytes for one packed entry, or for one row's header, in a buffer that doubles as it grows.
        const PACKED: usize = 2 * 16;
        /// The bytes of scratch space, for each pair of a row, to find the row's repeated ids, sort it and scale it.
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

/// Gives a log's pairs sorted by row. It is a counting sort, so the pairs of each row keep the order of the file.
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

/// Fills `entries` from the pairs of one row, and gives the number of pairs that repeated an id. A repeated id keeps
/// its first position and takes its last score. If any pair lacks a score, the row gets no scores at all.
fn collect_distinct(pairs: &[Pair], entries: &mut Entries) -> usize {
    /// The most pairs for which searching the row for a repeated id is quicker than hashing.
    const SHORT_ROW: usize = 256;
    entries.clear();
    let mut places = AHashMap::new();
    // A flag is set once any id with its remainder has been seen. Most ids find theirs unset, and need no search.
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
