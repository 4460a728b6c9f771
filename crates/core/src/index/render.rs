//! A packed row as the JSON of its row key.

use super::dictionary::short_integer_len;
use super::row::{Row, Scores};
use super::table::Table;
use reco_base::json::put_string;
use reco_base::number;

const LONGEST_ENTRY: usize = 18;
const STORE: usize = 8;

/// The text of a score from 0 to 1 with four decimals, which is what most files hold. It starts with a comma,
/// and has its length in the last byte.
#[inline]
fn common_score(ten_thousandths: i64) -> Option<[u8; STORE]> {
    let whole @ 0..=10_000 = ten_thousandths else { return None };
    // The digits of the fraction, a byte each and the first lowest.
    let fraction = whole as u32 % 10_000;
    let pairs = (fraction / 100) | ((fraction % 100) << 16);
    let tens = ((pairs * 103) >> 10) & 0x000f_000f;
    let digits = tens | ((pairs - 10 * tens) << 8);
    let decimals = 4 - (digits | 1).leading_zeros() / 8;
    let [a, b, c, d] = (digits | 0x3030_3030).to_le_bytes();
    Some([b',', b'0' + u8::from(whole == 10_000), b'.', a, b, c, d, 3 + decimals as u8])
}

pub(super) fn room_for(entries: usize) -> usize {
    entries * LONGEST_ENTRY + STORE
}

/// Writes each entry after a comma, and gives where they end. Short integer ids and common scores are each copied
/// with one store of eight bytes, whose excess the next store covers. Gives `None` at the first entry that is not
/// of that kind. `cells` are the dictionary's, for a row's first ids.
#[inline]
pub(super) fn put_common_entries(json: &mut [u8], cells: &[[u8; 8]], scores: Scores) -> Option<usize> {
    let scaled = match scores {
        Scores::None => None,
        Scores::Scaled { decimals: decimals @ ..=4, lowest, above } => {
            let to_four_decimals = 10_i64.pow((4 - decimals).into());
            Some((lowest, above, to_four_decimals))
        }
        _ => return None,
    };
    let mut end = 0;
    for (at, &id) in cells.iter().enumerate() {
        let id_len = short_integer_len(id)?;
        let entry = json[end..].first_chunk_mut::<{ LONGEST_ENTRY + STORE }>()?;
        entry[..2].copy_from_slice(b",[");
        let Some((lowest, above, to_four_decimals)) = scaled else {
            entry[1..][..STORE].copy_from_slice(&id);
            end += 1 + id_len;
            continue;
        };
        let score = common_score((lowest + above.get(at) as i64).checked_mul(to_four_decimals)?)?;
        let len = 2 + id_len + usize::from(score[7] & 7);
        entry[2..][..STORE].copy_from_slice(&id);
        entry[2 + id_len..][..STORE].copy_from_slice(&score);
        entry[len] = b']';
        end += len + 1;
    }
    Some(end)
}

pub struct Renderer<'a> {
    table: &'a Table,
    with_scores: bool,
    /// The dictionary's cells for the ids of the row in hand.
    cells: Vec<[u8; 8]>,
    json: Vec<u8>,
}

impl<'a> Renderer<'a> {
    pub fn new(table: &'a Table, with_scores: bool) -> Self {
        Self { table, with_scores, cells: Vec::new(), json: Vec::new() }
    }

    /// An upper bound on the bytes of all the table's rows.
    pub fn most_bytes(table: &Table, with_scores: bool) -> usize {
        const QUOTES_AND_COMMA: usize = 3;
        const SCORE_WITH_BRACKETS: usize = 27;
        let escaped_len = |id| table.dictionary.get(id).len() * if table.is_quoted(id) { 2 } else { 1 };
        let longest_id = (0..table.dictionary.len()).map(escaped_len).max().unwrap_or(0);
        let entry = longest_id + QUOTES_AND_COMMA + if with_scores { SCORE_WITH_BRACKETS } else { 0 };
        table.shape.entries * entry + table.shape.rows * "[]".len()
    }

    /// Starts fetching the ids of a row that will be rendered soon.
    pub fn warm(&self, row: &Row) {
        self.table.dictionary.warm((0..row.len.min(256)).map(|at| row.number(at)));
    }

    pub fn render(&mut self, row: &Row) -> &[u8] {
        let with_scores = self.with_scores && !matches!(row.scores, Scores::None);
        // Fetching the ids in a loop of their own lets their cache misses overlap.
        self.cells.clear();
        self.cells.extend((0..row.len).map(|at| self.table.dictionary.cell(row.number(at))));
        if self.put_common_row(row, with_scores).is_none() {
            self.put_any_row(row, with_scores);
        }
        // Both write a comma before each entry, and the first becomes the bracket.
        self.json[0] = b'[';
        self.json.push(b']');
        &self.json
    }

    fn put_common_row(&mut self, row: &Row, with_scores: bool) -> Option<()> {
        if self.table.shape.quotes_all {
            return None;
        }
        self.json.resize(room_for(row.len), 0);
        let end = put_common_entries(
            &mut self.json,
            &self.cells,
            if with_scores { row.scores } else { Scores::None },
        )?;
        self.json.truncate(end);
        Some(())
    }

    fn put_any_row(&mut self, row: &Row, with_scores: bool) {
        let (table, json) = (self.table, &mut self.json);
        json.clear();
        for at in 0..row.len {
            let id = row.number(at);
            json.extend_from_slice(if with_scores { b",[" } else { b"," });
            if table.is_quoted(id) {
                put_string(json, table.dictionary.get(id))
            } else {
                json.extend_from_slice(table.dictionary.get(id))
            }
            if with_scores && let Some(score) = row.score(at) {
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
            let text = common_score(ten_thousandths).unwrap();
            assert_eq!(text[..usize::from(text[7])], expected);
        }
        assert_eq!([-1, 10_001].map(common_score), [None; 2]);
    }
}
