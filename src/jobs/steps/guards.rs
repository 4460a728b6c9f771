//! Holds a new table against the current one, to stop a model that is ruined.

use super::snapshot::Snapshot;
use crate::jobs::runner::{Job, parsers};
use reco_base::error::Result;
use reco_core::index::{Table, View};
use std::sync::Arc;

/// Notes `changed` in the job's report, and gives the table back.
pub async fn measure_change(job: &Job, current: &Snapshot<'_>, table: Table) -> Result<Table> {
    let Some(current) = current.current_view() else { return Ok(table) };
    let pool = parsers()?;
    let table = Arc::new(table);
    let new = View::from(table.clone());
    let change = job.on_worker(move || pool.install(move || current.change_to(&new))).await?;
    job.report.borrow_mut().note_change(change);
    // The worker has dropped its view before it gave its answer.
    Arc::into_inner(table).ok_or_else(reco_server::internal_error)
}
