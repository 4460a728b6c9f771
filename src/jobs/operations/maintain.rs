//! Rollback, verification, repair and drop.

use crate::jobs::cluster::Ownership;
use crate::jobs::runner::{Effect, Job};
use crate::jobs::steps::{
    Plan, PublishMode, RowKey, Snapshot, examine, publish, require_access, require_memory,
};
use reco_base::error::{Result, error, fail, quoted};
use reco_core::index::Manifest;
use reco_ingest::reports::{Audit, Phase, Status};
use reco_server::Access;

async fn existing(job: &Job) -> Result<Snapshot<'_>> {
    let snapshot = job.slice(Effect::Reads, |slice| Snapshot::take(slice, job, &job.key)).await?;
    let snapshot = snapshot.ok_or_else(|| error!("there is no such index; RECO.INDEXES lists them"))?;
    snapshot.require_at_home()?;
    Ok(snapshot)
}

fn describe_live(job: &Job, snapshot: &Snapshot, manifest: &Manifest) {
    if let Some(live) = manifest.live() {
        job.report.borrow_mut().note_version(live, &snapshot.tables[&live.table]);
    }
}

async fn admit_and_publish(
    job: &Job,
    mut snapshot: Snapshot<'_>,
    manifest: Manifest,
    mode: PublishMode,
) -> Result<()> {
    let ownership = job.slice(Effect::Reads, |slice| Ownership::of_this_tick(slice)).await?;
    if let Some(live) = manifest.live()
        && !Ownership::suits(ownership.as_deref(), &manifest.key, live)
    {
        let label = quoted(&live.label);
        fail!(
            "this node's slots have changed since version {label} was loaded; a new load puts \
             everything right"
        );
    }
    describe_live(job, &snapshot, &manifest);
    let plan = Plan::new(&manifest, &snapshot);
    require_access(job, &snapshot, &plan, Access::Write).await?;
    require_memory(job, &snapshot, &plan).await?;
    publish(job, &mut snapshot, manifest, mode, None).await
}

pub async fn roll_back(job: &Job, label: Option<String>) -> Result<Status> {
    let snapshot = existing(job).await?;
    let mut manifest = snapshot.manifest.clone();
    manifest.roll_back(label.as_deref())?;
    if let Some(table) = manifest.live().map(|live| snapshot.tables[&live.table].clone()) {
        let ids = job.on_worker(move || table.count_ids()).await?;
        job.report.borrow_mut().note_ids(ids);
    }
    let mode =
        if manifest.live == snapshot.manifest.live { PublishMode::Renew } else { PublishMode::Replace };
    admit_and_publish(job, snapshot, manifest, mode).await?;
    Ok(Status::Loaded)
}

pub async fn verify(job: &Job, repair: bool) -> Result<Status> {
    let snapshot = existing(job).await?;
    let manifest = snapshot.manifest.clone();
    if repair {
        admit_and_publish(job, snapshot, manifest, PublishMode::Repair).await?;
        job.audit.update(|audit| Audit {
            repaired: audit.missing + audit.different + audit.no_ttl + audit.stale,
            ..audit
        });
        return Ok(Status::Repaired);
    }
    describe_live(job, &snapshot, &manifest);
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
            admit_and_publish(job, snapshot, manifest, PublishMode::Replace).await?;
        }
        // The row keys belong to the index's original name.
        Some(snapshot) => job.slice(Effect::Shrinks, |slice| snapshot.remove(slice)).await?,
    }
    Ok(Status::Dropped)
}
