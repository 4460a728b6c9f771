//! Reads and writes one packed row of a table. A row has the same bytes in memory and on disk:
//!
//! ```text
//! id, count, number width, score form, [score width, lowest score], numbers, scores, padding
//! ```
//!
//! Each entry's id is stored as its number in the table's dictionary. The scores are stored as integers if a power of
//! ten turns them into integers that give back the very same doubles, and otherwise as doubles. So 0.91, 0.9 and 0.87
//! are stored with two decimals and a lowest score of 87, as 4, 3 and 0 in three bits each.
//!
//! A row without entries is either a *removal*, by which a patch hides a row below it, or a shard's note of another
//! node's row. No id is empty, so a zero where a row would start is a *gap*, which a saved table has for an erased row.

use super::bits::{self, Bits};
use reco_base::error::Result;
use reco_base::number::POWERS_OF_TEN;
use reco_base::prefetch::prefetch;
use reco_base::record::{Put, Reader, require};

/// How far ahead of the row that is being read a pass over the rows fetches them into the processor's cache.
const BYTES_FETCHED_AHEAD: usize = 2048;

/// Every row starts at a multiple of this many bytes, so that 32 bits can address 16 GiB of rows.
pub const ALIGNMENT: usize = 4;

/// The score form of a removal. Any form below this one is the number of decimals of scaled scores.
const REMOVAL: u8 = 253;
/// The score form of a row without scores.
const UNSCORED: u8 = 254;
/// The score form of a row whose scores are stored as doubles.
const DOUBLES: u8 = 255;

/// Scaled scores must be below this. They then have at most 15 digits, so their decimal text is also the shortest text
/// of their double.
const SCALED_LIMIT: f64 = 1e15;

/// The scores of a row, in the form in which they are packed.
#[derive(Clone, Copy)]
pub enum Scores<'a> {
    None,
    /// Each score is (`lowest` + its value in `above`) / 10^`decimals`.
    Scaled {
        decimals: u8,
        lowest: i64,
        above: Bits<'a>,
    },
    /// Each score is the 64 bits of a double.
    Doubles(Bits<'a>),
}

/// One packed row, with its header parsed. Its entries are unpacked only when they are asked for.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    /// The id that picks the row, as in `OF id`. It comes from the key column of the file.
    pub id: &'a [u8],
    /// The number of entries.
    pub len: usize,
    /// The dictionary number of each entry's id.
    numbers: Bits<'a>,
    pub scores: Scores<'a>,
    /// The bytes of the whole row, padding included.
    pub bytes: &'a [u8],
}

/// Gives the id of the packed row at the start of `bytes`, without parsing the rest of its header.
#[inline]
pub fn id_of(bytes: &[u8]) -> &[u8] {
    Reader::new(bytes).bytes().unwrap_or_default()
}

impl<'a> Row<'a> {
    /// Parses the packed row at the start of `bytes`. It fails if the row is damaged or cut short, so reading any of
    /// the `len` entries afterwards cannot panic.
    #[inline]
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes);
        let id = reader.bytes()?;
        let len = reader.uint()?;
        let number_width = reader.byte()?;
        let form = reader.byte()?;
        let (score_width, lowest) = match form {
            REMOVAL | UNSCORED => (0, 0),
            DOUBLES => (64, 0),
            _ => (reader.byte()?, reader.int()?),
        };
        let scale_is_valid = form < 16 && score_width <= 51 && lowest.unsigned_abs() < 1 << 50;
        let is_removal = form == REMOVAL && len == 0;
        let form_is_valid = form >= UNSCORED || is_removal || scale_is_valid;
        require((1..=32).contains(&number_width) && form_is_valid, "a row's header")?;
        let numbers = Bits::new(reader.rest, number_width);
        reader.take(bits::byte_len(len, number_width))?;
        let scores = match (form, Bits::new(reader.rest, score_width)) {
            (REMOVAL | UNSCORED, _) => Scores::None,
            (DOUBLES, doubles) => Scores::Doubles(doubles),
            (decimals, above) => Scores::Scaled { decimals, lowest, above },
        };
        reader.take(bits::byte_len(len, score_width))?;
        let size = (bytes.len() - reader.rest.len()).next_multiple_of(ALIGNMENT);
        Ok(Self { id, len, numbers, scores, bytes: Reader::new(bytes).take(size)? })
    }

    /// Iterates over the packed rows that fill `all`, and gives each with its offset there. A damaged row gives an
    /// error, which ends the iteration.
    pub fn read_all(all: &'a [u8]) -> impl Iterator<Item = Result<(usize, Self)>> {
        let mut bytes = all;
        std::iter::from_fn(move || {
            while let Some(after_gap) = bytes.strip_prefix(&[0; ALIGNMENT]) {
                bytes = after_gap;
            }
            if bytes.is_empty() {
                return None;
            }
            let offset = all.len() - bytes.len();
            let row = Self::read(bytes);
            bytes = match &row {
                Ok(row) => &bytes[row.bytes.len()..],
                Err(_) => &[],
            };
            // Where a row starts is known only from the header of the one before, so each would be a cache miss.
            let passed = row.as_ref().map_or(0, |row| row.bytes.len().min(BYTES_FETCHED_AHEAD));
            prefetch(bytes.get(BYTES_FETCHED_AHEAD - passed..BYTES_FETCHED_AHEAD).unwrap_or_default());
            Some(row.map(|row| (offset, row)))
        })
    }

    /// Whether the row is a removal. In a row without entries, the score form is the last byte before the padding.
    #[inline]
    pub fn is_removal(&self) -> bool {
        self.len == 0 && self.bytes.iter().rfind(|&&byte| byte != 0) == Some(&REMOVAL)
    }

    /// The dictionary number of the id of the entry at position `at`.
    #[inline]
    pub fn number(&self, at: usize) -> usize {
        self.numbers.get(at) as usize
    }

    /// The dictionary numbers of the first `count` entries, or of all the entries if there are fewer.
    #[inline]
    pub fn numbers(&self, count: usize) -> impl Iterator<Item = usize> + use<'a> {
        self.numbers.first(count.min(self.len)).map(|number| number as usize)
    }

    /// Appends the scores of the first `count` entries to `out`, or nothing if the row has no scores. `count` must not
    /// exceed the row's length.
    #[inline]
    pub fn put_scores(&self, count: usize, out: &mut Vec<f64>) {
        match self.scores {
            Scores::None => {}
            Scores::Scaled { decimals, lowest, above } => {
                let start = out.len();
                out.extend(above.first(count).map(move |above| (lowest + above as i64) as f64));
                // The divisions have a loop of their own, so that the compiler can vectorise them.
                let scale = POWERS_OF_TEN[usize::from(decimals)];
                out[start..].iter_mut().for_each(|score| *score /= scale);
            }
            Scores::Doubles(doubles) => out.extend(doubles.first(count).map(f64::from_bits)),
        }
    }

    #[inline(always)]
    pub fn score(&self, at: usize) -> Option<f64> {
        match self.scores {
            Scores::None => None,
            Scores::Scaled { decimals, lowest, above } => {
                Some((lowest + above.get(at) as i64) as f64 / POWERS_OF_TEN[usize::from(decimals)])
            }
            Scores::Doubles(doubles) => Some(f64::from_bits(doubles.get(at))),
        }
    }
}

/// A buffer to which rows are appended in their packed form.
#[derive(Default)]
pub struct RowWriter {
    /// The packed rows so far, one after another.
    pub out: Vec<u8>,
    /// Scratch space for the scores of one row as integers.
    scaled: Vec<i64>,
}

impl RowWriter {
    /// Packs and appends a row whose entries have these dictionary numbers. `scores` must be empty, or hold one finite
    /// score for each number.
    pub fn put(&mut self, id: &[u8], numbers: &[u32], scores: &[f64]) {
        let decimals = self.scale(scores);
        let all_bits = numbers.iter().fold(1, |all, number| all | number);
        let number_width = bits::width_of(all_bits.into());
        let out = &mut self.out;
        let put_numbers =
            |out: &mut Vec<u8>| bits::put(out, number_width, numbers.iter().map(|&number| number.into()));
        out.put_bytes(id);
        out.put_uint(numbers.len() as u64);
        out.push(number_width);
        match (decimals, self.scaled.iter().min(), self.scaled.iter().max()) {
            (Some(decimals), Some(&lowest), Some(&highest)) => {
                let width = bits::width_of((highest - lowest) as u64);
                out.extend([decimals, width]);
                out.put_int(lowest);
                put_numbers(out);
                bits::put(out, width, self.scaled.iter().map(|scaled| (scaled - lowest) as u64));
            }
            _ => {
                out.push(if scores.is_empty() { UNSCORED } else { DOUBLES });
                put_numbers(out);
                bits::put(out, 64, scores.iter().map(|score| score.to_bits()));
            }
        }
        out.resize(out.len().next_multiple_of(ALIGNMENT), 0);
    }

    /// Appends the removal of the row with this id.
    pub fn put_removal(&mut self, id: &[u8]) {
        const NO_ENTRIES_OF_ONE_BIT: [u8; 2] = [0, 1];
        self.out.put_bytes(id);
        self.out.extend(NO_ENTRIES_OF_ONE_BIT);
        self.out.push(REMOVAL);
        self.out.resize(self.out.len().next_multiple_of(ALIGNMENT), 0);
    }

    /// Finds the fewest decimals that keep every score exact, and fills `scaled` with the scores as integers. Gives the
    /// number of decimals, or `None` if there are no scores or they must be stored as doubles.
    fn scale(&mut self, scores: &[f64]) -> Option<u8> {
        // Adding this to a double rounds it to an integer, which is then in the low bits of the sum. Unlike a cast, the
        // addition can be vectorised.
        const ROUNDER: f64 = (3_u64 << 51) as f64;
        let is_exact = |score: f64, power: f64| {
            let scaled = (score * power + ROUNDER) - ROUNDER;
            ((scaled / power).to_bits() == score.to_bits()) & (scaled.abs() < SCALED_LIMIT)
        };
        let mut decimals = 0;
        // The search raises the decimals until they suit one score, and then looks for a score that they do not suit.
        let mut hardest = *scores.first()?;
        let power = loop {
            decimals =
                (decimals..POWERS_OF_TEN.len()).find(|&more| is_exact(hardest, POWERS_OF_TEN[more]))?;
            let power = POWERS_OF_TEN[decimals];
            // Unlike `all`, a fold has no early exit, so it can be vectorised too.
            if scores.iter().fold(true, |all, &score| all & is_exact(score, power)) {
                break power;
            }
            hardest = *scores.iter().find(|&&score| !is_exact(score, power))?;
        };
        let scaled = |score: &f64| (score * power + ROUNDER).to_bits() as i64 - ROUNDER.to_bits() as i64;
        self.scaled.clear();
        self.scaled.extend(scores.iter().map(scaled));
        Some(decimals as u8)
    }
}
