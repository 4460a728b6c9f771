//! A packed row as the JSON of its row key.

use super::names::short_integer_len;
use super::row::{Row, Scores};
use super::table::Table;
use crate::number;

pub struct Renderer<'a> {
    table: &'a Table,
    with_scores: bool,
    /// The text of every score from 0 to 1 with four decimals, which is what most files hold.
    /// Each starts with a comma, and has its length in the last byte.
    common_scores: Vec<[u8; 8]>,
    words: Vec<[u8; 8]>,
    json: Vec<u8>,
}

impl<'a> Renderer<'a> {
    pub fn new(table: &'a Table, with_scores: bool) -> Self {
        let common_score = |scaled: u32| {
            let mut text = vec![b','];
            number::put_json(&mut text, f64::from(scaled) / 1e4);
            let mut padded = [text.len() as u8; 8];
            padded[..text.len()].copy_from_slice(&text);
            padded
        };
        let is_worth_it = with_scores && table.shape.entries > 50_000;
        let common_scores = if is_worth_it { (0..=10_000).map(common_score).collect() } else { Vec::new() };
        Self { table, with_scores, common_scores, words: Vec::new(), json: Vec::new() }
    }

    /// An upper bound on the bytes of all the table's rows.
    pub fn most_bytes(table: &Table, with_scores: bool) -> usize {
        let escaped_len = |id| table.names.get(id).len() * if table.is_quoted(id) { 2 } else { 1 };
        let longest_id = (0..table.names.len()).map(escaped_len).max().unwrap_or(0);
        table.shape.entries * (longest_id + 3 + if with_scores { 27 } else { 0 }) + table.shape.rows * 2
    }

    /// Starts fetching the ids of a row that will be rendered soon.
    pub fn warm(&self, row: &Row) {
        self.table.names.warm((0..row.len.min(256)).map(|at| row.id(at)));
    }

    pub fn render(&mut self, row: &Row) -> &[u8] {
        let with_scores = self.with_scores && !matches!(row.scores, Scores::None);
        // Fetching the ids in a loop of their own lets their cache misses overlap.
        self.words.clear();
        self.words.extend((0..row.len).map(|at| self.table.names.slot(row.id(at))));
        if self.put_common_row(row, with_scores).is_none() {
            self.put_any_row(row, with_scores);
        }
        self.json[0] = b'[';
        self.json.push(b']');
        &self.json
    }

    /// Short integer ids and common scores are each copied with one store. Every entry follows a comma.
    fn put_common_row(&mut self, row: &Row, with_scores: bool) -> Option<()> {
        let (lowest, above, factor) = match row.scores {
            _ if self.table.shape.quotes_all => return None,
            Scores::Scaled { decimals: decimals @ ..=4, lowest, above } if with_scores => {
                (lowest, Some(above), 10_i64.pow((4 - decimals).into()))
            }
            _ if with_scores => return None,
            _ => (0, None, 0),
        };
        self.json.resize(row.len * 18 + 8, 0);
        let (json, mut end) = (&mut self.json[..], 0);
        for (at, &slot) in self.words.iter().enumerate() {
            let (entry, id_len) = (json[end..].first_chunk_mut::<26>()?, short_integer_len(slot)?);
            entry[..2].copy_from_slice(b",[");
            let Some(above) = above else {
                entry[1..9].copy_from_slice(&slot);
                end += 1 + id_len;
                continue;
            };
            let score =
                self.common_scores.get((lowest + above.get(at) as i64).checked_mul(factor)? as usize)?;
            let len = 2 + id_len + usize::from(score[7] & 7);
            entry[2..10].copy_from_slice(&slot);
            entry[2 + id_len..][..8].copy_from_slice(score);
            entry[len] = b']';
            end += len + 1;
        }
        self.json.truncate(end);
        Some(())
    }

    fn put_any_row(&mut self, row: &Row, with_scores: bool) {
        let (table, json) = (self.table, &mut self.json);
        json.clear();
        for at in 0..row.len {
            let (id, score) = (row.id(at), row.score(at).filter(|_| with_scores));
            json.extend_from_slice(if with_scores { b",[" } else { b"," });
            if table.is_quoted(id) {
                crate::json::put_string(json, table.names.get(id))
            } else {
                json.extend_from_slice(table.names.get(id))
            }
            if let Some(score) = score {
                json.push(b',');
                number::put_json(json, score);
                json.push(b']');
            }
        }
    }
}
