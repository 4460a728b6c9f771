//! The checks that a plan must pass before anything is written: that there is enough memory, that the user may write
//! the keys, and that none of them belongs to the application.

use super::footprint::{reserve_buffers, reserve_row_keys};
use super::foreign::require_no_foreign_key;
use super::plan::Plan;
use super::snapshot::Snapshot;
use crate::jobs::runner::{Effect, Job, Slice};
use reco_base::error::Result;
use reco_protocol::reports::Phase;
use reco_server::Access;

/// What [`admit`] must know about a job, besides its plan.
#[derive(Clone, Copy)]
pub struct Intent {
    /// True if the job is to be refused in case a row would replace a key that is not the index's own.
    pub refuses_foreign_keys: bool,
    /// The size in bytes of the new table that the job will stage, or 0 if it has none.
    pub staged_bytes: usize,
}

/// Checks that the job can carry out its plan, and reserves the memory for that. Fails if the user may not write one of
/// the keys, if memory is short, or if `intent` forbids replacing a key that is in the way.
pub async fn admit(job: &Job, snapshot: &Snapshot<'_>, plan: &Plan, intent: Intent) -> Result<()> {
    // The buffers are reserved first, because the checks go through the row keys and so use those buffers too.
    let footprint = reserve_buffers(job, plan).await?;
    require_access(job, snapshot, plan, Access::Write).await?;
    if intent.refuses_foreign_keys {
        require_no_foreign_key(job, snapshot, plan).await?;
    }
    reserve_row_keys(job, snapshot, plan, footprint, intent.staged_bytes).await
}

/// Fails with `NOPERM` unless the job's user has this access to the index key and to every row key in the plan. The row
/// keys are not gone through if the user has that access to all keys.
pub async fn require_access(job: &Job, snapshot: &Snapshot<'_>, plan: &Plan, access: Access) -> Result<()> {
    let grant_if_keys_need_checks = |slice: &mut Slice| {
        let mut grant = job.user.grant(slice, job.db);
        grant.require(slice, access, &snapshot.key)?;
        Ok(if grant.covers_all_keys(slice, access) { None } else { Some(grant) })
    };
    let Some(mut grant) = job.slice(Effect::Reads, grant_if_keys_need_checks).await? else { return Ok(()) };
    job.enter(Phase::Checking, plan.len());
    let keys = plan.clone().keys_only();
    keys.visit(job, snapshot, Effect::Reads, None, |slice, key| grant.require(slice, access, key.name))
        .await?;
    Ok(())
}
