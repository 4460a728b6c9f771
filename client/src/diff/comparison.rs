//! How two tables differ.

use super::summary::{EXAMPLES, Summary, text};
use reco_core::index::{Change, FIRST_PLACES, Table};
use serde::Serialize;
use std::cmp::Reverse;

#[derive(Serialize)]
pub struct Comparison {
    pub index: String,
    pub old: Summary,
    pub new: Summary,
    pub added: SomeRows,
    pub removed: SomeRows,
    /// As a load's report gives it.
    pub changed: Option<f64>,
    /// Among the rows that both have.
    pub changed_most: Vec<ChangedRow>,
}

#[derive(Serialize)]
pub struct SomeRows {
    pub rows: usize,
    pub examples: Vec<String>,
}

/// A row's first places.
#[derive(Serialize)]
pub struct ChangedRow {
    pub key: String,
    pub lost: u64,
    pub old: Vec<String>,
    pub new: Vec<String>,
}

fn rows_only_in(table: &Table, other: &Table) -> SomeRows {
    let mut keys: Vec<_> = table.rows().map(|row| row.id).filter(|key| other.row(key).is_none()).collect();
    keys.sort_unstable();
    SomeRows { rows: keys.len(), examples: keys.into_iter().take(EXAMPLES).map(text).collect() }
}

fn first_places(table: &Table, key: &[u8]) -> Vec<String> {
    let Some(row) = table.row(key) else { return Vec::new() };
    row.numbers(FIRST_PLACES).map(|number| text(table.id(number))).collect()
}

/// The whole change, and the rows that have the most of it.
fn compare_rows(old: &Table, new: &Table) -> (Change, Vec<ChangedRow>) {
    let (mut total, mut changes) = (Change::default(), Vec::new());
    for row in old.rows() {
        let change = old.row_change(&row, new);
        total = total.plus(change);
        if change.lost > 0 && new.row(row.id).is_some() {
            changes.push((Reverse(change.lost), row.id));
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
    /// Each side comes with its name.
    pub fn new(index: &str, (old_name, old): (&str, &Table), (new_name, new): (&str, &Table)) -> Self {
        let (change, changed_most) = compare_rows(old, new);
        Self {
            index: index.into(),
            old: Summary::new(old_name, old),
            new: Summary::new(new_name, new),
            added: rows_only_in(new, old),
            removed: rows_only_in(old, new),
            changed: change.percent(),
            changed_most,
        }
    }
}
