//! One packed row. The same bytes serve in memory and on disk.
//!
//! ```text
//! id, count, number width, score form, [score width, lowest score], numbers, scores, padding
//! ```
//!
//! Each entry's id is stored as its number in the dictionary. Scores are integers above the row's lowest,
//! scaled by a power of ten, when that gives back the very same doubles; otherwise they are the doubles.

use super::bits::{self, Bits};
use reco_base::error::Result;
use reco_base::number::POWERS_OF_TEN;
use reco_base::record::{Put, Reader, require};

/// Rows start at multiples of this, so that 32 bits can address 16 GiB of them.
pub const ALIGNMENT: usize = 4;

/// Score forms below these are the number of decimals.
const UNSCORED: u8 = 254;
const DOUBLES: u8 = 255;

/// Scaled scores have at most 15 digits, so their decimal text is also the double's shortest.
const SCALED_LIMIT: f64 = 1e15;

#[derive(Clone, Copy)]
pub enum Scores<'a> {
    None,
    Scaled { decimals: u8, lowest: i64, above: Bits<'a> },
    Doubles(Bits<'a>),
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    /// The id that `OF` names: the key column of the file.
    pub id: &'a [u8],
    pub len: usize,
    numbers: Bits<'a>,
    pub scores: Scores<'a>,
    /// The whole row, padding included.
    pub bytes: &'a [u8],
}

/// The id of the row that starts `bytes`.
#[inline]
pub fn id_of(bytes: &[u8]) -> &[u8] {
    Reader::new(bytes).bytes().unwrap_or_default()
}

impl<'a> Row<'a> {
    /// Reads the row that starts `bytes`. Its accessors cannot panic afterwards.
    #[inline]
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes);
        let id = reader.bytes()?;
        let len = reader.uint()?;
        let number_width = reader.byte()?;
        let form = reader.byte()?;
        let (score_width, lowest) = match form {
            UNSCORED => (0, 0),
            DOUBLES => (64, 0),
            _ => (reader.byte()?, reader.int()?),
        };
        let scale_is_valid = form < 16 && score_width <= 51 && lowest.unsigned_abs() < 1 << 50;
        require((1..=32).contains(&number_width) && (form >= UNSCORED || scale_is_valid), "a row's header")?;
        let numbers = Bits::new(reader.rest, number_width);
        reader.take(bits::byte_len(len, number_width))?;
        let scores = match (form, Bits::new(reader.rest, score_width)) {
            (UNSCORED, _) => Scores::None,
            (DOUBLES, doubles) => Scores::Doubles(doubles),
            (decimals, above) => Scores::Scaled { decimals, lowest, above },
        };
        reader.take(bits::byte_len(len, score_width))?;
        let size = (bytes.len() - reader.rest.len()).next_multiple_of(ALIGNMENT);
        Ok(Self { id, len, numbers, scores, bytes: Reader::new(bytes).take(size)? })
    }

    /// The rows that fill `bytes`. An error is the last item.
    pub fn read_all(mut bytes: &'a [u8]) -> impl Iterator<Item = Result<Self>> {
        std::iter::from_fn(move || {
            if bytes.is_empty() {
                return None;
            }
            let row = Self::read(bytes);
            bytes = match &row {
                Ok(row) => &bytes[row.bytes.len()..],
                Err(_) => &[],
            };
            Some(row)
        })
    }

    /// The dictionary number of an entry's id.
    #[inline]
    pub fn number(&self, at: usize) -> usize {
        self.numbers.get(at) as usize
    }

    /// Those of the first entries, or of all if there are fewer.
    #[inline]
    pub fn numbers(&self, count: usize) -> impl Iterator<Item = usize> + use<'a> {
        self.numbers.first(count.min(self.len)).map(|number| number as usize)
    }

    /// Appends the first scores, if the row has any.
    #[inline]
    pub fn put_scores(&self, count: usize, out: &mut Vec<f64>) {
        match self.scores {
            Scores::None => {}
            Scores::Scaled { decimals, lowest, above } => {
                let start = out.len();
                out.extend(above.first(count).map(move |above| (lowest + above as i64) as f64));
                // In a loop of their own, the divisions are vectorised.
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

/// Appends rows, reusing its scratch space.
#[derive(Default)]
pub struct RowWriter {
    pub out: Vec<u8>,
    scaled: Vec<i64>,
}

impl RowWriter {
    /// `scores` is empty, or finite and as long as `numbers`.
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

    /// Fills `scaled` using the fewest decimals that keep every score exact, if any do.
    fn scale(&mut self, scores: &[f64]) -> Option<u8> {
        // Adding this rounds to an integer, which is then the sum's low bits. Unlike a cast, it vectorises.
        const ROUNDER: f64 = (3_u64 << 51) as f64;
        let is_exact = |score: f64, power: f64| {
            let scaled = (score * power + ROUNDER) - ROUNDER;
            ((scaled / power).to_bits() == score.to_bits()) & (scaled.abs() < SCALED_LIMIT)
        };
        let mut decimals = 0;
        let mut hardest = *scores.first()?;
        let power = loop {
            decimals =
                (decimals..POWERS_OF_TEN.len()).find(|&more| is_exact(hardest, POWERS_OF_TEN[more]))?;
            let power = POWERS_OF_TEN[decimals];
            // Unlike `all`, a fold has no early exit, so it vectorises too.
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
