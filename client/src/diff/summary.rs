//! What one side of a comparison holds.

use reco_core::index::Table;
use serde::Serialize;
use std::cmp::Reverse;

/// How many of the ids or rows are named wherever some are.
pub const EXAMPLES: usize = 5;

#[derive(Serialize)]
pub struct Summary {
    pub name: String,
    pub rows: usize,
    pub entries: usize,
    /// The distinct ids.
    pub items: usize,
    pub lowest_score: Option<f64>,
    pub highest_score: Option<f64>,
    /// The rows in which a score is higher than the one before it.
    pub unsorted: usize,
    pub in_most_rows: Vec<Spread>,
}

#[derive(Serialize)]
pub struct Spread {
    pub id: String,
    pub rows: usize,
}

pub fn text(id: &[u8]) -> String {
    String::from_utf8_lossy(id).into()
}

impl Summary {
    pub fn new(name: &str, table: &Table) -> Self {
        let all_scores = || table.rows().flat_map(|row| (0..row.len).filter_map(move |at| row.score(at)));
        let mut unsorted = 0;
        for row in table.rows() {
            unsorted += usize::from((1..row.len).any(|at| row.score(at) > row.score(at - 1)));
        }
        let mut spreads = rows_by_id(table);
        let items = spreads.len();
        spreads.sort_unstable_by_key(|&(id, rows)| (Reverse(rows), id));
        spreads.truncate(EXAMPLES);
        Self {
            name: name.into(),
            rows: table.shape.rows,
            entries: table.shape.entries,
            items,
            lowest_score: all_scores().reduce(f64::min),
            highest_score: all_scores().reduce(f64::max),
            unsorted,
            in_most_rows: spreads.into_iter().map(|(id, rows)| Spread { id: text(id), rows }).collect(),
        }
    }
}

/// Each id that is in a row, and in how many.
fn rows_by_id(table: &Table) -> Vec<(&[u8], usize)> {
    let mut counts = vec![0; table.shape.ids];
    // A list may hold an id twice.
    let mut last_row = vec![None; table.shape.ids];
    for (place, row) in table.rows().enumerate() {
        for number in row.numbers(row.len) {
            if last_row[number].replace(place) != Some(place) {
                counts[number] += 1;
            }
        }
    }
    let used = counts.into_iter().enumerate().filter(|&(_, rows)| rows > 0);
    used.map(|(number, rows)| (table.id(number), rows)).collect()
}
