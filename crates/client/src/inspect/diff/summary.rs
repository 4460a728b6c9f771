//! Describes one side of a comparison.

use reco_core::index::Table;
use serde::Serialize;
use std::cmp::Reverse;

/// The most ids or rows in each of the lists of examples that a comparison gives.
pub const EXAMPLES: usize = 5;

/// The figures of one version or file, taken by itself.
#[derive(Debug, Serialize)]
pub struct Summary {
    /// The label of the version, or the name of the file.
    pub name: String,
    pub rows: usize,
    pub entries: usize,
    /// How many distinct ids the rows hold.
    pub items: usize,
    /// The lowest score of any entry, or `None` if the rows have no scores.
    pub lowest_score: Option<f64>,
    pub highest_score: Option<f64>,
    /// How many rows have a score that is higher than the one before it.
    pub unsorted: usize,
    /// The few ids that are in the most rows, with the most widespread first.
    pub in_most_rows: Vec<IdReach>,
}

/// An id, and the number of rows that hold it.
#[derive(Debug, Serialize)]
pub struct IdReach {
    pub id: String,
    pub rows: usize,
}

pub fn text(id: &[u8]) -> String {
    String::from_utf8_lossy(id).into()
}

impl Summary {
    pub(crate) fn new(name: &str, table: &Table) -> Self {
        let all_scores = || table.rows().flat_map(|row| (0..row.len).filter_map(move |at| row.score(at)));
        let mut unsorted = 0;
        for row in table.rows() {
            unsorted += usize::from((1..row.len).any(|at| row.score(at) > row.score(at - 1)));
        }
        let mut reaches = rows_by_id(table);
        let items = reaches.len();
        reaches.sort_unstable_by_key(|&(id, rows)| (Reverse(rows), id));
        reaches.truncate(EXAMPLES);
        Self {
            name: name.into(),
            rows: table.shape.rows,
            entries: table.shape.entries,
            items,
            lowest_score: all_scores().reduce(f64::min),
            highest_score: all_scores().reduce(f64::max),
            unsorted,
            in_most_rows: reaches.into_iter().map(|(id, rows)| IdReach { id: text(id), rows }).collect(),
        }
    }
}

/// Lists each id that is in any row, with the number of rows that hold it.
pub fn rows_by_id(table: &Table) -> Vec<(&[u8], usize)> {
    let mut counts = vec![0; table.shape.ids];
    // A row may hold an id twice, so the last row in which each id was counted is remembered.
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
