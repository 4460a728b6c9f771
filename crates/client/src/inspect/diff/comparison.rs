//! Works out how two versions differ.

use super::summary::{EXAMPLES, Summary, text};
use reco_core::index::{Change, FIRST_PLACES, Table, View};
use serde::Serialize;
use std::cmp::Reverse;

/// The result of a diff: how the new side of an index differs from the old one.
#[derive(Debug, Serialize)]
pub struct Comparison {
    pub index: String,
    pub old: Summary,
    pub new: Summary,
    /// The rows that only the new side has.
    pub added: SomeRows,
    /// The rows that only the old side has.
    pub removed: SomeRows,
    /// The percentage of the ids in the old rows' first ten places that are not in the first ten of the same new
    /// row, as in a load's report. `None` if the old side has no entries.
    pub changed: Option<f64>,
    /// The few rows that lost the most ids from their first ten places, among the rows that both sides have.
    pub changed_most: Vec<ChangedRow>,
}

/// A number of rows, with the first few of their keys in byte order.
#[derive(Debug, Serialize)]
pub struct SomeRows {
    pub rows: usize,
    pub examples: Vec<String>,
}

/// A row that both sides have, with the ids in its first ten places on each side.
#[derive(Debug, Serialize)]
pub struct ChangedRow {
    pub key: String,
    /// How many of the ids in `old` are not in `new`.
    pub lost: u64,
    pub old: Vec<String>,
    pub new: Vec<String>,
}

fn rows_only_in(version: &View, other: &View) -> SomeRows {
    let mut keys: Vec<_> =
        version.rows().map(|row| row.id()).filter(|key| other.row(key).is_none()).collect();
    keys.sort_unstable();
    SomeRows { rows: keys.len(), examples: keys.into_iter().take(EXAMPLES).map(text).collect() }
}

fn first_places(version: &View, key: &[u8]) -> Vec<String> {
    let Some(row) = version.row(key) else { return Vec::new() };
    row.first_ids(FIRST_PLACES).map(text).collect()
}

/// Returns the change of all the rows together, and the few rows that changed most.
fn compare_rows(old: &View, new: &View) -> (Change, Vec<ChangedRow>) {
    let (mut total, mut changes) = (Change::default(), Vec::new());
    for row in old.rows() {
        let change = row.change_to(new);
        total = total.plus(change);
        if change.lost > 0 && new.row(row.id()).is_some() {
            changes.push((Reverse(change.lost), row.id()));
        }
    }
    changes.sort_unstable();
    let row = |(Reverse(lost), key)| ChangedRow {
        key: text(key),
        lost,
        old: first_places(old, key),
        new: first_places(new, key),
    };
    (total, changes.into_iter().take(EXAMPLES).map(row).collect())
}

impl Comparison {
    /// Compares two tables of the index with the key `index`. Each table comes with the name of its version or
    /// file.
    pub(super) fn new(index: &str, (old_name, old): (&str, Table), (new_name, new): (&str, Table)) -> Self {
        let summaries = (Summary::new(old_name, &old), Summary::new(new_name, &new));
        let (old, new) = (View::from(old), View::from(new));
        let (change, changed_most) = compare_rows(&old, &new);
        Self {
            index: index.into(),
            old: summaries.0,
            new: summaries.1,
            added: rows_only_in(&new, &old),
            removed: rows_only_in(&old, &new),
            changed: change.percent(),
            changed_most,
        }
    }
}
