//! The checks that a plan must pass before anything is written: memory, permission, and other people's keys.

use super::footprint::{reserve_buffers, reserve_row_keys};
use super::foreign::require_no_foreign_key;
use super::plan::Plan;
use super::snapshot::Snapshot;
use crate::jobs::runner::{Effect, Job, Slice};
use reco_base::error::Result;
use reco_protocol::reports::Phase;
use reco_server::Access;

/// What the checks must know of a job besides its plan.
#[derive(Clone, Copy)]
pub struct Intent {
    /// It is refused if it would replace a key that is not its own.
    pub refuses_foreign_keys: bool,
    /// The size of the table that it stages, if it has a new one.
    pub staged_bytes: usize,
}

/// Also reserves the job's memory.
pub async fn admit(job: &Job, snapshot: &Snapshot<'_>, plan: &Plan, intent: Intent) -> Result<()> {
    // The checks themselves need the buffers.
    let footprint = reserve_buffers(job, plan).await?;
    require_access(job, snapshot, plan, Access::Write).await?;
    if intent.refuses_foreign_keys {
        require_no_foreign_key(job, snapshot, plan).await?;
    }
    reserve_row_keys(job, snapshot, plan, footprint, intent.staged_bytes).await
}

pub async fn require_access(job: &Job, snapshot: &Snapshot<'_>, plan: &Plan, access: Access) -> Result<()> {
    let grant_unless_total = |slice: &mut Slice| {
        let mut grant = job.user.grant(slice, job.db);
        grant.require(slice, access, &snapshot.key)?;
        Ok(if grant.covers_all_keys(slice, access) { None } else { Some(grant) })
    };
    let Some(mut grant) = job.slice(Effect::Reads, grant_unless_total).await? else { return Ok(()) };
    job.enter(Phase::Checking, plan.len());
    let keys = plan.clone().keys_only();
    keys.visit(job, snapshot, Effect::Reads, None, |slice, key| grant.require(slice, access, key.name))
        .await?;
    Ok(())
}
