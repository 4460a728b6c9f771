//! A packed row as the JSON of its row key.

use super::row::{Row, Scores};
use super::table::Table;
use crate::number;
use crate::reply::put_json_string;

pub struct Renderer<'a> {
    table: &'a Table,
    with_scores: bool,
    /// The text of every score from 0 to 1 with four decimals, which is what most files hold.
    common_scores: Vec<[u8; 8]>,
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
        Self { table, with_scores, common_scores, json: Vec::new() }
    }

    /// An upper bound on the bytes of all the table's rows.
    pub fn most_bytes(table: &Table, with_scores: bool) -> usize {
        let escaped_len = |id| table.names.get(id).len() * if table.is_quoted(id) { 2 } else { 1 };
        let longest_id = (0..table.names.len()).map(escaped_len).max().unwrap_or(0);
        table.shape.entries * (longest_id + 3 + if with_scores { 27 } else { 0 }) + table.shape.rows * 2
    }

    pub fn render(&mut self, row: &Row) -> &[u8] {
        let with_scores = self.with_scores && !matches!(row.scores, Scores::None);
        self.json.clear();
        self.json.push(b'[');
        for at in 0..row.len {
            if with_scores {
                self.json.push(b'[');
                self.put_id(row.id(at));
                self.put_score(row, at);
                self.json.extend_from_slice(b"],");
            } else {
                self.put_id(row.id(at));
                self.json.push(b',');
            }
        }
        self.json.pop();
        self.json.push(b']');
        &self.json
    }

    /// Appends up to seven bytes, whose count is in the eighth, with one store.
    #[inline]
    fn put_padded(&mut self, padded: [u8; 8]) {
        let len = self.json.len() + usize::from(padded[7]);
        self.json.extend_from_slice(&padded);
        self.json.truncate(len);
    }

    #[inline]
    fn put_id(&mut self, id: usize) {
        let names = &self.table.names;
        match names.word(id).to_le_bytes() {
            _ if self.table.is_quoted(id) => put_json_string(&mut self.json, names.get(id)),
            [.., 0] => self.json.extend_from_slice(names.get(id)),
            padded => self.put_padded(padded),
        }
    }

    #[inline]
    fn put_score(&mut self, row: &Row, at: usize) {
        if let Scores::Scaled { decimals: decimals @ ..=4, lowest, above } = row.scores
            && let scaled = (lowest + above.get(at) as i64)
                .saturating_mul([10_000, 1000, 100, 10, 1][usize::from(decimals)])
            && let Some(&padded) = self.common_scores.get(scaled as usize)
        {
            return self.put_padded(padded);
        }
        self.json.push(b',');
        number::put_json(&mut self.json, row.score(at).unwrap_or_default());
    }
}
