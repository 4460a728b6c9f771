//! How two tables differ.

use super::summary::{EXAMPLES, Summary, text};
use reco_core::index::{FIRST_PLACES, Table};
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
    (0..row.len.min(FIRST_PLACES)).map(|at| text(table.id(row.number(at)))).collect()
}

fn changed_most(old: &Table, new: &Table) -> Vec<ChangedRow> {
    let changes = old.rows().map(|row| (row.id, old.row_change(&row, new)));
    let changes = changes.filter(|(key, change)| change.lost > 0 && new.row(key).is_some());
    let mut changes: Vec<_> = changes.map(|(key, change)| (Reverse(change.lost), key)).collect();
    changes.sort_unstable();
    let row = |(Reverse(lost), key)| ChangedRow {
        key: text(key),
        lost,
        old: first_places(old, key),
        new: first_places(new, key),
    };
    changes.into_iter().take(EXAMPLES).map(row).collect()
}

impl Comparison {
    /// Each side comes with its name.
    pub fn new(index: &str, (old_name, old): (&str, &Table), (new_name, new): (&str, &Table)) -> Self {
        Self {
            index: index.into(),
            old: Summary::new(old_name, old),
            new: Summary::new(new_name, new),
            added: rows_only_in(new, old),
            removed: rows_only_in(old, new),
            changed: old.change_to(new).percent(),
            changed_most: changed_most(old, new),
        }
    }
}
