//! How two versions differ.

use super::summary::{EXAMPLES, Summary, text};
use reco_core::index::{Change, FIRST_PLACES, Table, View};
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

/// The whole change, and the rows that have the most of it.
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
    /// Each side comes with its name.
    pub fn new(index: &str, (old_name, old): (&str, Table), (new_name, new): (&str, Table)) -> Self {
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
