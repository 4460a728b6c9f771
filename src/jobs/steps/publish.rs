//! Switches an index to a new manifest, and then *publishes* it, which means making the row keys match its current
//! version.

use super::admission::require_access;
use super::audit::{Finding, examine};
use super::foreign::is_foreign;
use super::overlap::require_no_overlap;
use super::plan::Plan;
use super::snapshot::Snapshot;
use super::visit::RowKey;
use crate::jobs::cluster::Ownership;
use crate::jobs::runner::{Effect, Job, Slice};
use reco_base::error::{Result, fail, quoted};
use reco_core::index::{Manifest, Version};
use reco_protocol::reports::Phase;
use reco_server::{Access, Expiry, Text};

/// The cause with which a job in a cluster is interrupted if it could not reach all of its row keys.
const SLOTS_MOVED: &str = "slots were moving, and their row keys were left as they were";

/// Which row keys a job writes, and whether it starts their TTL again.
#[derive(Clone, Copy, PartialEq)]
pub enum PublishMode {
    /// The index has a different current version. Every row is written, and the TTL starts.
    Replace,
    /// The current version has the same rows as before. Only wrong rows are written, and the TTL starts again for all.
    Renew,
    /// The current version stays as it is. Only wrong rows and wrong expiries are put right, and the TTL runs on.
    Repair,
}

/// The options with which a job writes its row keys.
#[derive(Clone, Copy)]
pub struct Publishing {
    pub mode: PublishMode,
    /// True if a row also replaces a key that is not the index's own.
    pub overwrites: bool,
    /// The most row keys to handle in a second, or `None` for no limit.
    pub rate: Option<u64>,
}

/// Switches the index to `manifest`, writes its row keys, removes the stale ones, and then records in the manifest that
/// this is done.
///
/// If it fails after the switch, the manifest still says what is left to do, so a repair can finish the job.
pub async fn publish(
    job: &Job,
    snapshot: &mut Snapshot<'_>,
    mut manifest: Manifest,
    Publishing { mode, overwrites, rate }: Publishing,
) -> Result<()> {
    let plan = Plan::new(&manifest, snapshot);
    let effect = if plan.current.is_some() { Effect::Grows } else { Effect::Shrinks };
    job.slice(effect, |slice| {
        if let Some(current) = manifest.current()
            && mode != PublishMode::Repair
        {
            require_no_overlap(slice, job, &manifest.key, current.row_keys.as_ref())?;
        }
        let now = reco_server::unix_millis();
        // A repair keeps the row keys' expiry, unless that has passed. It can have passed if someone has extended the
        // TTL of the index key itself.
        if mode != PublishMode::Repair || manifest.expiry().is_some_and(|at| at <= now) {
            manifest.published_at = now;
            manifest.publishing = true;
        }
        snapshot.commit(slice, manifest.clone())?;
        job.enter(Phase::Publishing, plan.len());
        if mode == PublishMode::Replace {
            slice.notify(c"reco.switch", &snapshot.key);
        }
        Ok(())
    })
    .await?;

    let expiry = manifest.expiry().map(Expiry::new);
    let mut first_spared = None;
    let has_visited_every_row = plan
        .visit(job, snapshot, effect, rate, |slice, RowKey { name, row, bytes, is_new }| {
            let finding = match row {
                Some(_) if mode == PublishMode::Replace => Finding::Different,
                _ => examine(slice.inspect(name), row, manifest.expiry()),
            };
            job.audit.update(|audit| finding.added_to(audit));
            match (finding, row) {
                (Finding::Right | Finding::Gone, _) => {}
                (Finding::WrongExpiry, _) => {
                    slice.expire(name, expiry.as_ref());
                    slice.count_sent(name.bytes().len());
                }
                (_, Some(row)) => {
                    // The application may have made a key of this name since the job's checks, so it is looked at
                    // again.
                    if slice
                        .set_unless(name, row, expiry.as_ref(), |key| !overwrites && is_foreign(key, is_new))
                    {
                        slice.count_sent(bytes);
                        job.report.borrow_mut().written += 1;
                    } else if first_spared.is_none() {
                        first_spared = Some(quoted(name.bytes()));
                    }
                }
                (_, None) => remove_row(job, slice, name),
            }
            Ok(())
        })
        .await?;

    if let Some(key) = first_spared {
        fail!(
            "the key {key} has become something else than a row key, and was left as it is; a repair replaces it"
        );
    }
    manifest.settle();
    job.slice(Effect::Shrinks, |slice| {
        let slots = manifest.current().and_then(Version::slots);
        if slots.is_some() && (!has_visited_every_row || Ownership::steady_slots(slice)?.as_ref() != slots) {
            return Err(job.interrupted(SLOTS_MOVED));
        }
        snapshot.close(slice, manifest.clone())
    })
    .await
}

/// Removes a stale row key, and counts it in the job's report.
fn remove_row(job: &Job, slice: &mut Slice, name: &Text) {
    slice.remove(name);
    slice.count_sent(name.bytes().len());
    job.report.borrow_mut().removed += 1;
}

/// Counts the keys that the plan would remove, and adds them to the job's report without removing any. It is for a dry
/// run.
pub async fn count_removals(job: &Job, snapshot: &Snapshot<'_>, plan: Plan) -> Result<()> {
    let plan = plan.removals_only();
    job.enter(Phase::Checking, plan.len());
    plan.visit(job, snapshot, Effect::Reads, None, |slice, RowKey { name, .. }| {
        if examine(slice.inspect(name), None, None) == Finding::Stale {
            job.report.borrow_mut().removed += 1;
        }
        Ok(())
    })
    .await?;
    Ok(())
}

/// Removes an index key whose place another key has taken, after removing its row keys by `plan`, which is from
/// [`Plan::of_retiring`]. If slots have moved meanwhile, it fails and keeps the index key, so that a later load can
/// finish the removal.
pub async fn retire(job: &Job, snapshot: &Snapshot<'_>, plan: Plan) -> Result<()> {
    let slots = job.slice(Effect::Reads, |slice| Ownership::steady_slots(slice)).await?;
    require_access(job, snapshot, &plan, Access::Write).await?;
    job.enter(Phase::Publishing, plan.len());
    plan.visit(job, snapshot, Effect::Shrinks, None, |slice, RowKey { name, .. }| {
        if examine(slice.inspect(name), None, None) == Finding::Stale {
            remove_row(job, slice, name);
        }
        Ok(())
    })
    .await?;
    job.slice(Effect::Shrinks, |slice| {
        if slots.is_none() || Ownership::steady_slots(slice)? != slots {
            return Err(job.interrupted(SLOTS_MOVED));
        }
        snapshot.remove(slice)
    })
    .await
}
