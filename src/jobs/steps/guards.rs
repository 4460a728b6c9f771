//! Holds a new table against the current one, to stop a model that is ruined.

use super::snapshot::Snapshot;
use crate::jobs::runner::{Job, parsers};
use reco_base::error::Result;
use reco_core::index::Table;

/// Notes `changed` in the job's report, and gives the table back.
pub async fn measure_change(job: &Job, current: &Snapshot<'_>, table: Table) -> Result<Table> {
    let Some(current) = current.current_table().cloned() else { return Ok(table) };
    let pool = parsers()?;
    let (change, table) = job.on_worker(move || (pool.install(|| current.change_to(&table)), table)).await?;
    job.report.borrow_mut().note_change(change);
    Ok(table)
}
