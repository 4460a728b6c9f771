//! Spells a packed row as the JSON of its row key.
//!
//! Most rows have *common* entries: an integer id of up to seven bytes, with no score or with a score from 0 to 1 of at
//! most four decimals. Those are copied from the dictionary and from two small tables, eight bytes at a time, with no
//! formatting of numbers. Any other row is written by the general JSON functions, which spell common entries alike,
//! though its common scores still come from the tables.

use super::dictionary::short_integer_len;
use super::row::Scores;
use super::view::{View, ViewRow};
use crate::list::End;
use reco_base::json::put_string;
use reco_base::number;
use smallvec::SmallVec;

/// An upper bound on the bytes of one common entry, of which the longest is like `,[1234567,0.1234]`.
const LONGEST_ENTRY: usize = 18;
/// The bytes that one store of a word writes. A buffer needs this many to spare after its last entry.
const WORD_BYTES: usize = 8;

/// The most ids of one row whose text is fetched into the processor's cache before the row is spelled.
const MOST_IDS_FETCHED_AHEAD: usize = 256;

/// The text of a score with a comma before it, such as `,0.25`, packed into a little-endian word. The last byte of the
/// word is the text's length.
type ScoreText = u64;

/// The text of each score from `,0.0` to `,1.0`, in steps of a hundredth.
const HUNDREDTHS: [ScoreText; 101] = {
    let mut texts = [0; 101];
    let mut at = 0_u8;
    while at <= 100 {
        let (whole, first, second) = (b'0' + at / 100, b'0' + at / 10 % 10, b'0' + at % 10);
        let len = if second == b'0' { 4 } else { 5 };
        texts[at as usize] = u64::from_le_bytes([b',', whole, b'.', first, second, 0, 0, len]);
        at += 1;
    }
    texts
};

/// The third and fourth decimals of a score, from `00` to `99`. Each is placed in its word so that it continues a text
/// from `HUNDREDTHS`, and has the length of the whole text.
const LAST_DECIMALS: [ScoreText; 100] = {
    let mut texts = [0; 100];
    let mut at = 0_u8;
    while at < 100 {
        let (third, fourth) = (b'0' + at / 10, b'0' + at % 10);
        let len = if fourth == b'0' { 6 } else { 7 };
        texts[at as usize] = u64::from_le_bytes([0, 0, 0, 0, 0, third, fourth, len]);
        at += 1;
    }
    texts
};

/// Spells a score that is given in ten-thousandths. Gives `None` unless the score is from 0 to 1, as most are.
#[inline]
fn common_score(ten_thousandths: i64) -> Option<ScoreText> {
    const WITHOUT_LENGTH: u64 = u64::MAX >> 8;
    let common @ 0..=10_000 = ten_thousandths else { return None };
    let start = HUNDREDTHS[common as usize / 100];
    Some(match common as usize % 100 {
        0 => start,
        last => start & WITHOUT_LENGTH | LAST_DECIMALS[last],
    })
}

/// Returns a function that spells the score at a position of a row, if that score is common.
#[inline]
fn common_scores(scores: Scores) -> Option<impl Fn(usize) -> Option<ScoreText>> {
    let Scores::Scaled { decimals: decimals @ ..=4, lowest, above } = scores else { return None };
    let to_four_decimals = [10_000, 1000, 100, 10, 1][usize::from(decimals)];
    Some(move |position| common_score((lowest + above.get(position) as i64).checked_mul(to_four_decimals)?))
}

#[inline]
fn len_of(score: ScoreText) -> usize {
    (score >> 56) as usize % WORD_BYTES
}

/// The size of the buffer that `put_common_entries` needs for this many entries.
pub(super) fn room_for(entries: usize) -> usize {
    entries * LONGEST_ENTRY + WORD_BYTES
}

/// The first entries of a row that are not blocked, with their ids in the eight bytes that the dictionary keeps for
/// each.
#[derive(Default)]
pub(super) struct ShownCells {
    cells: SmallVec<[[u8; 8]; 24]>,
    /// The position of each entry in its row. It is empty if no entry before the last is blocked.
    positions: SmallVec<[u32; 24]>,
}

impl ShownCells {
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// Replaces these entries with the first `count` of a row. Gives `None` if the row has none, or if its version
    /// writes all ids as strings. Fetching the ids in a loop of their own lets their cache misses overlap.
    #[inline]
    pub fn gather(&mut self, row: &ViewRow, count: usize) -> Option<()> {
        self.positions.clear();
        if row.quotes_all() {
            return None;
        }
        self.cells.resize(count.min(row.len()), [0; 8]);
        self.cells.iter_mut().zip(row.first_cells(count)).for_each(|(slot, cell)| *slot = cell);
        if !row.shows_first(count) {
            self.cells.clear();
            for position in row.shown_positions(End::Top, 0).take(count) {
                self.cells.push(row.cell(position));
                self.positions.push(position as u32);
            }
        }
        (!self.cells.is_empty()).then_some(())
    }

    /// Writes the entries into `json`, each after a comma, and gives the offset at which they end. `json` must have
    /// [`room_for`] them. Gives `None` if any id is not a short integer, or any score is not from 0 to 1 with at most
    /// four decimals.
    #[inline(always)]
    pub fn put_common_entries(&self, json: &mut [u8], scores: Scores) -> Option<usize> {
        if matches!(scores, Scores::None) {
            return put_common_ids(json, &self.cells);
        }
        let score_at = common_scores(scores)?;
        match &self.positions[..] {
            [] => put_common_pairs(json, &self.cells, score_at),
            positions => put_common_pairs(json, &self.cells, |at| score_at(positions[at] as usize)),
        }
    }
}

/// Does the work of `put_common_entries` for a row that is written with scores. Each id and each score is copied with
/// one store of eight bytes, and the next store overwrites the excess.
#[inline]
fn put_common_pairs(
    json: &mut [u8],
    cells: &[[u8; 8]],
    score_at: impl Fn(usize) -> Option<ScoreText>,
) -> Option<usize> {
    let mut end = 0;
    for (at, &id) in cells.iter().enumerate() {
        let id_len = short_integer_len(id)?;
        let score = score_at(at)?;
        let len = 2 + id_len + len_of(score);
        let entry = json[end..].first_chunk_mut::<{ LONGEST_ENTRY + WORD_BYTES }>()?;
        entry[..2].copy_from_slice(b",[");
        entry[2..][..WORD_BYTES].copy_from_slice(&id);
        entry[2 + id_len..][..WORD_BYTES].copy_from_slice(&score.to_le_bytes());
        entry[len] = b']';
        end += len + 1;
    }
    Some(end)
}

/// Does the work of `put_common_entries` for a row that is written without scores.
#[inline]
fn put_common_ids(json: &mut [u8], cells: &[[u8; 8]]) -> Option<usize> {
    let mut end = 0;
    for &id in cells {
        let entry = json[end..].first_chunk_mut::<{ 1 + WORD_BYTES }>()?;
        entry[0] = b',';
        entry[1..].copy_from_slice(&id);
        end += 1 + short_integer_len(id)?;
    }
    Some(end)
}

/// A writer that spells rows as JSON, one after another, in buffers that it reuses.
pub struct Renderer {
    with_scores: bool,
    /// The entries of the row that is being spelled.
    shown: ShownCells,
    json: Vec<u8>,
}

impl Renderer {
    pub fn new(with_scores: bool) -> Self {
        Self { with_scores, shown: ShownCells::default(), json: Vec::new() }
    }

    /// An upper bound on the bytes that any one entry of the version takes in JSON, with its comma.
    pub fn most_bytes_of_an_entry(version: &View, with_scores: bool) -> usize {
        const QUOTES_AND_COMMA: usize = 3;
        const SCORE_WITH_BRACKETS: usize = 27;
        version.longest_escaped_id() + QUOTES_AND_COMMA + if with_scores { SCORE_WITH_BRACKETS } else { 0 }
    }

    /// An upper bound on the memory of a renderer's buffers, which double as they grow, after it has spelled a row of
    /// this many entries into `row_bytes` of JSON.
    pub fn most_bytes_of_buffers(entries: usize, row_bytes: usize) -> usize {
        2 * (entries * size_of::<([u8; 8], u32)>() + room_for(entries).max(row_bytes))
    }

    /// Gives the JSON of a row, which is valid until the next call. The row must be [shown](ViewRow::is_shown).
    pub fn render(&mut self, row: &ViewRow) -> &[u8] {
        let scores = if self.with_scores { row.packed_scores() } else { Scores::None };
        if self.put_common_row(row, scores).is_none() {
            self.put_any_row(row, scores);
        }
        // Both ways write a comma before each entry, and the first comma becomes the opening bracket.
        self.json[0] = b'[';
        self.json.push(b']');
        &self.json
    }

    /// Writes a row whose entries all suit `put_common_entries`. Gives `None` for any other row.
    fn put_common_row(&mut self, row: &ViewRow, scores: Scores) -> Option<()> {
        if matches!(scores, Scores::Doubles(_)) {
            return None;
        }
        self.shown.gather(row, row.len())?;
        self.json.resize(room_for(self.shown.len()), 0);
        let end = self.shown.put_common_entries(&mut self.json, scores)?;
        self.json.truncate(end);
        Some(())
    }

    /// Writes a row with any ids and scores, each entry after a comma.
    fn put_any_row(&mut self, row: &ViewRow, scores: Scores) {
        let (with_scores, common_score_at) = (!matches!(scores, Scores::None), common_scores(scores));
        let json = &mut self.json;
        json.clear();
        row.prefetch_long_ids(MOST_IDS_FETCHED_AHEAD);
        for position in row.shown_positions(End::Top, 0) {
            json.push(b',');
            if with_scores {
                json.push(b'[');
            }
            match row.entry_id(position) {
                (id, true) => put_string(json, id),
                (id, false) => json.extend_from_slice(id),
            }
            if let Some(score) = common_score_at.as_ref().and_then(|score_at| score_at(position)) {
                let end = json.len() + len_of(score);
                json.extend_from_slice(&score.to_le_bytes());
                json.truncate(end);
                json.push(b']');
            } else if with_scores && let Some(score) = row.score(position) {
                json.push(b',');
                number::put_json(json, score);
                json.push(b']');
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_common_score_is_spelled_as_any_other() {
        for ten_thousandths in 0..=10_000 {
            let mut expected = vec![b','];
            number::put_json(&mut expected, ten_thousandths as f64 / 1e4);
            let text = common_score(ten_thousandths).unwrap().to_le_bytes();
            assert_eq!(text[..usize::from(text[7])], expected);
        }
        assert_eq!([-1, 10_001].map(common_score), [None; 2]);
    }
}
