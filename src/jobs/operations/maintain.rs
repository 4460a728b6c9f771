//! The jobs that work on an index that is already loaded: rollback, verification, repair and drop.

use crate::jobs::cluster::Ownership;
use crate::jobs::runner::{Effect, Job};
use crate::jobs::steps::{
    Intent, Plan, PublishMode, Publishing, RowKey, Snapshot, admit, examine, publish, require_access,
};
use crate::types::forget_split;
use reco_base::error::Result;
use reco_core::index::Manifest;
use reco_protocol::reports::{Audit, Phase, Status};
use reco_server::Access;

/// Takes a snapshot of the job's key. Fails if the key holds no index, or one that was loaded under another name.
async fn snapshot_of_index(job: &Job) -> Result<Snapshot<'_>> {
    let snapshot = Snapshot::of_existing(job).await?;
    snapshot.require_at_home()?;
    Ok(snapshot)
}

/// What a job does about a *foreign* key, which has the name of one of its row keys but belongs to the application.
#[derive(Clone, Copy, PartialEq)]
enum ForeignKeys {
    /// The job fails before it changes anything.
    Refuse,
    /// The job leaves the foreign key alone, writes all the other keys, and then fails.
    Spare,
    /// The job replaces the foreign key with its row.
    Overwrite,
}

/// Checks that the index can be switched to `manifest`, and then switches it and makes the row keys match. A dry run
/// stops after the checks.
async fn admit_and_publish(
    job: &Job,
    mut snapshot: Snapshot<'_>,
    manifest: Manifest,
    mode: PublishMode,
    foreign_keys: ForeignKeys,
) -> Result<()> {
    let ownership = job.slice(Effect::Reads, |slice| Ownership::of_this_tick(slice)).await?;
    if let Some(current) = manifest.current() {
        Ownership::require_suited(ownership.as_deref(), &manifest.key, current)?;
    }
    snapshot.describe_current_of(&manifest);
    let plan = Plan::new(&manifest, &snapshot, mode.rows());
    let intent = Intent { refuses_foreign_keys: foreign_keys == ForeignKeys::Refuse, staged_bytes: 0 };
    admit(job, &snapshot, &plan, intent).await?;
    if job.is_dry_run {
        return Ok(());
    }
    let overwrites = foreign_keys == ForeignKeys::Overwrite;
    publish(job, &mut snapshot, manifest, Publishing { overwrites, ..mode.into() }).await
}

/// Makes the version with this label current or, without a label, the one that was current before. If
/// `overwrites`, its rows also replace keys that are not the index's own.
pub async fn roll_back(job: &Job, label: Option<String>, overwrites: bool) -> Result<Status> {
    let snapshot = snapshot_of_index(job).await?;
    let mut manifest = snapshot.manifest.clone();
    manifest.roll_back(label.as_deref())?;
    let mut mode =
        if manifest.current == snapshot.manifest.current { PublishMode::Renew } else { PublishMode::Replace };
    if let Some(target) = manifest.current() {
        let view = snapshot.contents.view_of(target);
        let is_undoing_patches =
            snapshot.manifest.current().is_some_and(|old| old.differs_by_patches(target));
        let old_view = snapshot.current_view().filter(|_| is_undoing_patches);
        // Counting the ids takes a byte for each. That memory is not claimed from the budget, so that an index can
        // still be rolled back on a server that is at `maxmemory`.
        let compare = move || (view.count_ids(), old_view.map(|old| old.rows_patched_otherwise(&view)));
        let (ids, changed_rows) = job.on_worker(compare).await?;
        job.report.borrow_mut().note_ids(ids);
        mode = changed_rows.map_or(mode, |rows| PublishMode::Amend(rows.into()));
    }
    let foreign_keys = if overwrites { ForeignKeys::Overwrite } else { ForeignKeys::Refuse };
    admit_and_publish(job, snapshot, manifest, mode, foreign_keys).await?;
    Ok(if job.is_dry_run { Status::Checked } else { Status::Loaded })
}

/// Makes the row keys match the current version, for `RECO.VERIFY` with `REPAIR`. A user has asked for this, so it
/// restores every row key, whatever has taken its place.
pub async fn repair(job: &Job) -> Result<Status> {
    mend_row_keys(job, ForeignKeys::Overwrite).await
}

/// Makes the row keys match the current version after a job was cut off. The module starts this repair by itself, so it
/// leaves alone any key that the application has put in a row key's place.
pub(super) async fn finish_publishing(job: &Job) -> Result<Status> {
    mend_row_keys(job, ForeignKeys::Spare).await
}

/// Writes the row keys that are missing or wrong, removes the stale ones, and counts them all as repaired.
async fn mend_row_keys(job: &Job, foreign_keys: ForeignKeys) -> Result<Status> {
    let snapshot = snapshot_of_index(job).await?;
    let manifest = snapshot.manifest.clone();
    admit_and_publish(job, snapshot, manifest, PublishMode::Repair, foreign_keys).await?;
    job.audit.update(|audit| Audit {
        repaired: audit.missing + audit.different + audit.no_ttl + audit.stale,
        ..audit
    });
    Ok(Status::Repaired)
}

/// Compares every row key with the current version, and counts the findings in the job's audit. It changes nothing.
pub async fn verify(job: &Job) -> Result<Status> {
    let snapshot = snapshot_of_index(job).await?;
    let manifest = snapshot.manifest.clone();
    snapshot.describe_current();
    let plan = Plan::new(&manifest, &snapshot, None);
    require_access(job, &snapshot, &plan, Access::Read).await?;
    job.enter(Phase::Verifying, plan.len());
    plan.visit(job, &snapshot, Effect::Reads, None, |slice, RowKey { name, row, .. }| {
        let finding = examine(&mut slice.inspect(name), row, manifest.expiry());
        job.audit.update(|audit| finding.added_to(audit));
        Ok(())
    })
    .await?;
    Ok(Status::Checked)
}

/// Removes the index's row keys, and then its index key. It also succeeds if there is no such index.
pub async fn drop_index(job: &Job) -> Result<Status> {
    match job.slice(Effect::Reads, |slice| Snapshot::take(slice, job, &job.key)).await? {
        None => {}
        Some(snapshot) if snapshot.is_at_home() => {
            let mut manifest = snapshot.manifest.clone();
            manifest.clear();
            admit_and_publish(job, snapshot, manifest, PublishMode::Replace, ForeignKeys::Spare).await?;
        }
        // This index has been renamed or copied here. Its row keys belong to its original name, so they stay.
        Some(snapshot) => job.slice(Effect::Shrinks, |slice| snapshot.remove(slice)).await?,
    }
    forget_split(job.index_key());
    Ok(Status::Dropped)
}
