//! Rollback, verification, repair and drop.

use crate::jobs::cluster::Ownership;
use crate::jobs::runner::{Effect, Job};
use crate::jobs::steps::{
    Intent, Plan, PublishMode, Publishing, RowKey, Snapshot, admit, examine, publish, require_access,
};
use crate::types::forget_split;
use reco_base::error::{Result, error, fail, quoted};
use reco_core::index::Manifest;
use reco_protocol::reports::{Audit, Phase, Status};
use reco_server::Access;

async fn existing(job: &Job) -> Result<Snapshot<'_>> {
    let snapshot = job.slice(Effect::Reads, |slice| Snapshot::take(slice, job, &job.key)).await?;
    let snapshot = snapshot.ok_or_else(|| error!("there is no such index; RECO.INDEXES lists them"))?;
    snapshot.require_at_home()?;
    Ok(snapshot)
}

fn describe_current(job: &Job, snapshot: &Snapshot, manifest: &Manifest) {
    if let Some(current) = manifest.current() {
        job.report.borrow_mut().note_version(current, &snapshot.tables[&current.table]);
    }
}

/// What a job does about a key that has a row key's name, and is not its own.
#[derive(Clone, Copy, PartialEq)]
enum ForeignKeys {
    Refuse,
    /// The job writes all the other keys, and then fails.
    Spare,
    Overwrite,
}

async fn admit_and_publish(
    job: &Job,
    mut snapshot: Snapshot<'_>,
    manifest: Manifest,
    mode: PublishMode,
    foreign_keys: ForeignKeys,
) -> Result<()> {
    let ownership = job.slice(Effect::Reads, |slice| Ownership::of_this_tick(slice)).await?;
    if let Some(current) = manifest.current()
        && !Ownership::suits(ownership.as_deref(), &manifest.key, current)
    {
        let label = quoted(&current.label);
        fail!(
            "this node's slots have changed since version {label} was loaded; a new load puts \
             everything right"
        );
    }
    describe_current(job, &snapshot, &manifest);
    let plan = Plan::new(&manifest, &snapshot);
    let intent = Intent { refuses_foreign_keys: foreign_keys == ForeignKeys::Refuse, staged_bytes: 0 };
    admit(job, &snapshot, &plan, intent).await?;
    if job.is_dry_run {
        return Ok(());
    }
    let overwrites = foreign_keys == ForeignKeys::Overwrite;
    publish(job, &mut snapshot, manifest, Publishing { mode, overwrites, rate: None }).await
}

pub async fn roll_back(job: &Job, label: Option<String>, overwrites: bool) -> Result<Status> {
    let snapshot = existing(job).await?;
    let mut manifest = snapshot.manifest.clone();
    manifest.roll_back(label.as_deref())?;
    if let Some(table) = manifest.current().map(|current| snapshot.tables[&current.table].clone()) {
        // Counting takes a byte for each id. That memory is not claimed from the budget, so that an index can
        // still be rolled back on a server that is at `maxmemory`.
        let ids = job.on_worker(move || table.count_ids()).await?;
        job.report.borrow_mut().note_ids(ids);
    }
    let mode =
        if manifest.current == snapshot.manifest.current { PublishMode::Renew } else { PublishMode::Replace };
    let foreign_keys = if overwrites { ForeignKeys::Overwrite } else { ForeignKeys::Refuse };
    admit_and_publish(job, snapshot, manifest, mode, foreign_keys).await?;
    Ok(if job.is_dry_run { Status::Checked } else { Status::Loaded })
}

/// A repair that a user has asked for restores every row key, whatever has taken its place.
pub async fn repair(job: &Job) -> Result<Status> {
    mend_row_keys(job, ForeignKeys::Overwrite).await
}

/// The repair that the server makes by itself.
pub(super) async fn finish_publishing(job: &Job) -> Result<Status> {
    mend_row_keys(job, ForeignKeys::Spare).await
}

async fn mend_row_keys(job: &Job, foreign_keys: ForeignKeys) -> Result<Status> {
    let snapshot = existing(job).await?;
    let manifest = snapshot.manifest.clone();
    admit_and_publish(job, snapshot, manifest, PublishMode::Repair, foreign_keys).await?;
    job.audit.update(|audit| Audit {
        repaired: audit.missing + audit.different + audit.no_ttl + audit.stale,
        ..audit
    });
    Ok(Status::Repaired)
}

pub async fn verify(job: &Job) -> Result<Status> {
    let snapshot = existing(job).await?;
    let manifest = snapshot.manifest.clone();
    describe_current(job, &snapshot, &manifest);
    let plan = Plan::new(&manifest, &snapshot);
    require_access(job, &snapshot, &plan, Access::Read).await?;
    job.enter(Phase::Verifying, plan.len());
    plan.visit(job, &snapshot, Effect::Reads, None, |slice, RowKey { name, row, .. }| {
        let finding = examine(slice.inspect(name), row, manifest.expiry());
        job.audit.update(|audit| finding.added_to(audit));
        Ok(())
    })
    .await?;
    Ok(Status::Checked)
}

pub async fn drop_index(job: &Job) -> Result<Status> {
    match job.slice(Effect::Reads, |slice| Snapshot::take(slice, job, &job.key)).await? {
        None => {}
        Some(snapshot) if snapshot.is_at_home() => {
            let mut manifest = snapshot.manifest.clone();
            manifest.clear();
            admit_and_publish(job, snapshot, manifest, PublishMode::Replace, ForeignKeys::Spare).await?;
        }
        // The row keys belong to the index's original name.
        Some(snapshot) => job.slice(Effect::Shrinks, |slice| snapshot.remove(slice)).await?,
    }
    forget_split(job.index_key());
    Ok(Status::Dropped)
}
