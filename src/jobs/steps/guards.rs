//! Measures how much a new table differs from the current one. The load's option `MAXCHANGE` uses that figure to refuse
//! a file whose rankings have gone badly wrong.

use super::snapshot::Snapshot;
use crate::jobs::runner::{Job, parsers};
use reco_base::error::Result;
use reco_core::index::{Table, View};
use reco_ingest::options::Parsers;
use std::sync::Arc;

/// Compares the first places of each row in `table` with those of the current version in `current`, on the workers, and
/// notes in the job's report how much they have changed. Returns the table. Without a current version, it notes
/// nothing. The figure of a large index comes from a sample, unless it `must_be_exact`.
pub async fn measure_change(
    job: &Job,
    current: &Snapshot<'_>,
    table: Table,
    must_be_exact: bool,
) -> Result<Table> {
    let Some(current) = current.current_view() else { return Ok(table) };
    let pool = parsers()?.pool();
    let table = Arc::new(table);
    let new = View::from(table.clone());
    let measure = if must_be_exact { View::change_to } else { View::estimate_change_to };
    let change = job.on_worker(move || pool.install(move || measure(&current, &new))).await?;
    job.report.borrow_mut().note_change(change);
    // The worker dropped its view of the table before it answered, so this is the only reference left.
    Arc::into_inner(table).ok_or_else(reco_server::internal_error)
}
