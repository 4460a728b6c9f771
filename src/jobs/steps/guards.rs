//! Holds a new table against the live one, to stop a model that is cut short or ruined.

use super::snapshot::Snapshot;
use crate::jobs::runner::{Job, parsers};
use reco_base::error::{Result, fail};
use reco_core::index::Table;

/// `limit` is in percent.
pub fn require_no_shrinking(live: &Snapshot, table: &Table, limit: f64) -> Result<()> {
    let Some((rows, entries)) = live.live_size() else { return Ok(()) };
    let sizes = [("rows", table.shape.rows, rows), ("entries", table.shape.entries, entries)];
    for (what, new, old) in sizes {
        if new < old && (old - new) as f64 * 100.0 >= limit * old as f64 {
            fail!(
                "its {what} would fall from {old} to {new}, by {limit}% or more; if that is right, add \
                 MAXSHRINK 100"
            );
        }
    }
    Ok(())
}

/// Notes `changed` in the job's report, and gives the table back.
pub async fn measure_change(job: &Job, live: &Snapshot<'_>, table: Table) -> Result<Table> {
    let Some(live) = live.live_table().cloned() else { return Ok(table) };
    let pool = parsers()?;
    let (change, table) = job.on_worker(move || (pool.install(|| live.change_to(&table)), table)).await?;
    job.report.borrow_mut().note_change(change);
    Ok(table)
}
