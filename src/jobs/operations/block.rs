//! The job that blocks or unblocks ids in a loaded index, and rewrites the row keys that hold them.

use crate::jobs::cluster::Ownership;
use crate::jobs::runner::{Effect, Job, parsers};
use crate::jobs::steps::{Intent, Plan, PublishMode, Publishing, Snapshot, admit, publish, require_access};
use reco_base::error::{Result, error};
use reco_core::list::{Blocked, Blocking, IdList};
use reco_ingest::options::Parsers;
use reco_protocol::reports::{Phase, Status};
use reco_server::Access;
use std::sync::Arc;

/// Applies a record that blocks or unblocks ids. The row keys are looked at even for ids that were in that state
/// already, so the same command again finishes a job that was cut off.
pub async fn block(job: &Job, blocking: Blocking, record: Vec<u8>) -> Result<Status> {
    let mut snapshot = Snapshot::of_existing(job).await?;
    snapshot.describe_current();
    job.enter(Phase::Checking, 0);
    let manifest = snapshot.manifest.clone();
    // The row keys of an index that has been renamed or copied here belong to its original name.
    if !snapshot.is_at_home() || (manifest.published().is_none() && !manifest.publishing) {
        job.slice(Effect::Shrinks, |slice| snapshot.edit(slice, &record)).await?;
        return Ok(blocking.into());
    }

    let mode = PublishMode::Amend(Arc::new(rows_holding(job, &snapshot, &record).await?));
    let plan = Plan::new(&manifest, &snapshot, mode.rows());
    match blocking {
        // A block only makes row keys shorter, so it must go ahead even on a server that is at `maxmemory`.
        Blocking::Block => require_access(job, &snapshot, &plan, Access::Write).await?,
        Blocking::Unblock => {
            admit(job, &snapshot, &plan, Intent { refuses_foreign_keys: false, staged_bytes: 0 }).await?;
        }
    }
    drop(plan);
    let ownership = job.slice(Effect::Reads, |slice| Ownership::of_this_tick(slice)).await?;
    let is_outdated = manifest
        .current()
        .is_some_and(|current| !Ownership::suits(ownership.as_deref(), &manifest.key, current));
    match publish(job, &mut snapshot, manifest, Publishing { blocking: Some(record), ..mode.into() }).await {
        // An outdated shard still takes the change, so that the load which mends it is made under the right blocks.
        Err(_) if is_outdated && job.phase.get() == Phase::Publishing => Err(error!(
            "this node's slots have changed since the last load, so the row keys that have moved are as they were \
             until the index is loaded again"
        )),
        published => published.map(|()| blocking.into()),
    }
}

/// Finds, on the workers, the rows of the current version that hold one of the record's ids.
async fn rows_holding(job: &Job, snapshot: &Snapshot<'_>, record: &[u8]) -> Result<IdList> {
    let Some(view) = snapshot.current_view() else { return Ok(IdList::default()) };
    let (pool, record) = (parsers()?.pool(), record.to_vec());
    job.on_worker(move || {
        let ids = Blocked::named_in(&record)?;
        Ok(pool.install(|| view.rows_holding(&ids)))
    })
    .await?
}
