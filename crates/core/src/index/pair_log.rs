//! Holds the lines of a file of pairs until the file ends, in less memory than their text took.
//!
//! One *log* holds the pairs of 2,048 rows, in the order of the file. Each pair is a record of 2 to 14 bytes, whose
//! *form* says which of the optional parts follow:
//!
//! ```text
//! form and row (2 bytes), [entry's id (4)], [score in millionths (4) or as a double (8)]
//! ```

use crate::budget::Budget;
use crate::host::give_way;
use reco_base::error::Result;

/// The number of low bits, in a record's first two bytes, that say which of the log's rows the pair belongs to. The
/// bits above them are the record's form.
const ROW_BITS: u32 = 11;
pub(super) const ROWS_PER_LOG: usize = 1 << ROW_BITS;

// The forms of a record: without an id, with an id alone, and with an id and either kind of score.
const NO_ENTRY: u16 = 0;
const UNSCORED: u16 = 1;
const MILLIONTHS: u16 = 2;
const DOUBLE: u16 = 3;

const LONGEST_RECORD: usize = 14;
/// The size of a log's first chunk. Each further chunk is twice as large, up to `LARGEST_CHUNK_BYTES`. Chunks leave
/// less memory idle than one growing buffer would.
const FIRST_CHUNK_BYTES: usize = 1 << 10;
const LARGEST_CHUNK_BYTES: usize = 32 << 10;

/// One line of a file of pairs: the row that it belongs to, and its entry if it has one.
///
/// `form` says whether `id` and `score` are present. With two `Option`s a pair would be twice as large, and the pairs
/// of one log would not fit in the processor's cache.
#[derive(Clone, Copy, Default)]
pub(super) struct Pair {
    /// Which of its log's rows the pair belongs to, from 0.
    pub row: u16,
    form: u16,
    id: u32,
    score: f64,
}

impl Pair {
    #[inline]
    pub fn new(row: u16, id: Option<u32>, score: Option<f64>) -> Self {
        let form = match (id, score) {
            (None, _) => NO_ENTRY,
            (_, None) => UNSCORED,
            _ => DOUBLE,
        };
        Self { row, form, id: id.unwrap_or_default(), score: score.unwrap_or_default() }
    }

    /// The dictionary number of the entry's id. `None` if the line had a key and no entry.
    #[inline]
    pub fn id(&self) -> Option<u32> {
        (self.form != NO_ENTRY).then_some(self.id)
    }

    #[inline]
    pub fn score(&self) -> Option<f64> {
        (self.form > UNSCORED).then_some(self.score)
    }
}

/// The pairs of [`ROWS_PER_LOG`] rows, as compact records in the order of the file.
#[derive(Default)]
pub(super) struct PairLog {
    /// The chunks that have no room for another record.
    full: Vec<Vec<u8>>,
    /// The chunk to which records are being added.
    open: Vec<u8>,
    /// The number of pairs.
    pub len: usize,
}

impl PairLog {
    #[inline]
    pub fn push(&mut self, Pair { row, form, id, score }: Pair, budget: &Budget) -> Result<()> {
        let mut record = [0; LONGEST_RECORD];
        record[2..6].copy_from_slice(&id.to_le_bytes());
        let (form, len) = match form {
            NO_ENTRY => (NO_ENTRY, 2),
            UNSCORED => (UNSCORED, 6),
            _ => match in_millionths(score) {
                Some(millionths) => {
                    record[6..10].copy_from_slice(&millionths.to_le_bytes());
                    (MILLIONTHS, 10)
                }
                None => {
                    record[6..].copy_from_slice(&score.to_le_bytes());
                    (DOUBLE, 14)
                }
            },
        };
        record[..2].copy_from_slice(&(form << ROW_BITS | row).to_le_bytes());

        if self.open.capacity() - self.open.len() < LONGEST_RECORD {
            self.grow(budget)?;
        }
        // Copying a fixed length needs no call of `memcpy`, so the longest record is copied and then cut.
        let end = self.open.len() + len;
        self.open.extend_from_slice(&record);
        self.open.truncate(end);
        self.len += 1;
        Ok(())
    }

    /// Starts a new chunk.
    fn grow(&mut self, budget: &Budget) -> Result<()> {
        let bytes = (2 * self.open.capacity()).clamp(FIRST_CHUNK_BYTES, LARGEST_CHUNK_BYTES);
        let _claim = budget.claim(bytes)?;
        self.full.push(std::mem::replace(&mut self.open, Vec::with_capacity(bytes)));
        Ok(())
    }

    /// Counts the pairs of each of the log's rows.
    pub fn row_lengths(&self) -> [usize; ROWS_PER_LOG] {
        let mut lengths = [0; ROWS_PER_LOG];
        self.for_each(|pair| lengths[usize::from(pair.row)] += 1);
        lengths
    }

    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(Pair)) {
        for chunk in self.full.iter().chain([&self.open]) {
            give_way();
            let mut rest = &chunk[..];
            while let Some(pair) = take_pair(&mut rest) {
                visit(pair);
            }
        }
    }
}

/// Gives a score as a whole number of millionths, if that number converts back to the very same double.
#[inline]
fn in_millionths(score: f64) -> Option<i32> {
    let millionths = (score * 1e6 + 0.5_f64.copysign(score)) as i32;
    let is_exact = (f64::from(millionths) / 1e6).to_bits() == score.to_bits();
    if is_exact { Some(millionths) } else { None }
}

#[inline]
fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    let (bytes, later) = rest.split_first_chunk()?;
    *rest = later;
    Some(*bytes)
}

#[inline]
fn take_pair(rest: &mut &[u8]) -> Option<Pair> {
    let head = u16::from_le_bytes(take(rest)?);
    let form = head >> ROW_BITS;
    let id = if form == NO_ENTRY { 0 } else { u32::from_le_bytes(take(rest)?) };
    let score = match form {
        MILLIONTHS => f64::from(i32::from_le_bytes(take(rest)?)) / 1e6,
        DOUBLE => f64::from_le_bytes(take(rest)?),
        _ => 0.0,
    };
    Some(Pair { row: head % ROWS_PER_LOG as u16, form, id, score })
}
