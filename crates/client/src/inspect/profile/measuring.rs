//! Reads a version of an index and a catalogue, and works out the version's profile.

use super::histogram::Histogram;
use crate::caller::Activity;
use crate::client::Client;
use crate::datasets::versions::{self, Choice, Labels};
use crate::datasets::{Dataset, Survey, scan};
use crate::inspect::diff::{Summary, rows_by_id, table_of_version};
use crate::servers::Primaries;
use ahash::AHashMap;
use anyhow::Result;
use reco_core::index::{Table, View};
use std::cmp::Reverse;
use std::sync::Arc;

/// How many of the ids that the catalogue lacks are named.
const EXAMPLES: usize = 8;

/// The shape of one version of an index, without its blocked ids.
#[derive(Debug)]
pub struct Profile {
    pub summary: Summary,
    /// The number of entries in each row.
    pub row_lengths: Histogram,
    /// The score of each entry. It has no bins if the rows have no scores.
    pub scores: Histogram,
    /// The number of rows that each item is in. The items are the catalogue's, or without one those in any row.
    pub reach: Histogram,
    pub coverage: Option<Coverage>,
}

/// How much of a catalogue an index reaches.
#[derive(Debug, Default)]
pub struct Coverage {
    /// The number of items in the catalogue.
    pub items: usize,
    /// How many of the items are in any row.
    pub recommended: usize,
    /// How many of the items have a row of their own.
    pub with_a_row: usize,
    /// How many distinct ids in the rows are not in the catalogue.
    pub unknown: usize,
    /// The few unknown ids that are in the most rows.
    pub unknown_examples: Vec<String>,
}

/// Profiles the kept version of `index` that has `label` or, without one, what reads see.
pub fn run(
    client: &Client,
    index: &Dataset,
    label: Option<&str>,
    catalog: Option<&Dataset>,
) -> Result<Profile> {
    let mut primaries = Primaries::find(&client.connection)?;
    let survey = Survey::take(&mut primaries, &client.scope)?;
    let labels = versions::labels(&survey, index, label.map_or(Choice::Current, Choice::Labelled))?;
    let mut task = client.observer.task(index.key.clone());
    let table = Arc::new(table_of_version(index, &labels, &mut primaries, &mut *task, client.cancellation)?);
    drop(task);

    let (reach, coverage) = match catalog {
        Some(catalog) => {
            let (reach, coverage) = cover(&table, catalog, &mut primaries, client)?;
            (reach, Some(coverage))
        }
        None => (rows_by_id(&table).into_iter().map(|(_, rows)| rows).collect(), None),
    };
    let lengths: Vec<_> = table.rows().map(|row| row.len).collect();
    let scores = || table.rows().flat_map(|row| (0..row.len).filter_map(move |at| row.score(at)));
    Ok(Profile {
        summary: Summary::new(labels.values().next().unwrap_or(&""), &table),
        row_lengths: Histogram::of_counts(lengths.into_iter()),
        scores: Histogram::of_scores(scores),
        reach: Histogram::of_counts(reach.into_iter()),
        coverage,
    })
}

/// Goes through the catalogue. Also gives, for each of its items, the number of rows that hold it.
fn cover(
    table: &Arc<Table>,
    catalog: &Dataset,
    primaries: &mut Primaries,
    client: &Client,
) -> Result<(Vec<usize>, Coverage)> {
    let view = View::from(table.clone());
    let mut unmatched: AHashMap<_, _> = rows_by_id(table).into_iter().collect();
    let (mut reach, mut coverage) = (Vec::new(), Coverage::default());
    let mut task = client.observer.task(catalog.key.clone());
    scan::each_page(catalog, &Labels::new(), primaries, client.cancellation, |items| {
        for id in items.iter().map(|item| item.key.as_bytes()) {
            let rows = unmatched.remove(id).unwrap_or(0);
            reach.push(rows);
            coverage.recommended += usize::from(rows > 0);
            coverage.with_a_row += usize::from(view.row(id).is_some());
        }
        task.show(Activity::Reading, scan::percent_of(catalog, reach.len()));
        Ok(())
    })?;
    let mut unknown: Vec<_> = unmatched.into_iter().map(|(id, rows)| (Reverse(rows), id)).collect();
    unknown.sort_unstable();
    coverage.items = reach.len();
    coverage.unknown = unknown.len();
    coverage.unknown_examples =
        unknown.into_iter().take(EXAMPLES).map(|(_, id)| String::from_utf8_lossy(id).into()).collect();
    Ok((reach, coverage))
}
