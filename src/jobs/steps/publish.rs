//! Switches an index to a new manifest, and then *publishes* it, which means making the row keys match its current
//! version.

use super::admission::require_access;
use super::audit::{Finding, examine};
use super::overlap::require_no_overlap;
use super::plan::Plan;
use super::row_writer::{RowWriter, remove_if_stale};
use super::snapshot::Snapshot;
use super::visit::RowKey;
use crate::jobs::cluster::Ownership;
use crate::jobs::runner::{Effect, Job, Slice};
use reco_base::error::{Result, fail};
use reco_core::index::{Manifest, Version};
use reco_core::list::{Blocking, IdList};
use reco_protocol::reports::Phase;
use reco_server::{Access, Expiry};
use std::sync::Arc;

/// The cause with which a job in a cluster is interrupted if it could not reach all of its row keys.
pub const SLOTS_MOVED: &str = "slots were moving, and their row keys were left as they were";

/// Which row keys a job looks at, and whether it starts their TTL again. No job writes a row key that is right already.
#[derive(Clone)]
pub enum PublishMode {
    /// The index has a different current version, so most row keys are likely to be wrong. The TTL starts.
    Replace,
    /// The current version has the same rows as before. The TTL starts again.
    Renew,
    /// The current version stays as it is. Wrong rows and wrong expiries are put right, and the TTL runs on.
    Repair,
    /// Only the rows with these ids change, by a patch or a block. The TTL runs on.
    Amend(Arc<IdList>),
}

impl PublishMode {
    /// The ids of the only rows that change, or `None` if any may.
    pub fn rows(&self) -> Option<&Arc<IdList>> {
        if let Self::Amend(rows) = self { Some(rows) } else { None }
    }

    /// Whether a job may keep to those rows. It may not if an earlier job has left the row keys unfinished.
    fn only_amends(&self, snapshot: &Snapshot) -> bool {
        self.rows().is_some() && !snapshot.manifest.publishing
    }
}

/// The options with which a job writes its row keys.
pub struct Publishing {
    pub mode: PublishMode,
    /// True if a row also replaces a key that is not the index's own.
    pub overwrites: bool,
    /// The most row keys to handle in a second, or `None` for no limit.
    pub rate: Option<u64>,
    /// A record that blocks or unblocks ids, and is to take effect with the switch.
    pub blocking: Option<Vec<u8>>,
}

impl From<PublishMode> for Publishing {
    fn from(mode: PublishMode) -> Self {
        Self { mode, overwrites: false, rate: None, blocking: None }
    }
}

/// Switches the index to `manifest`, writes its row keys, removes the stale ones, and then records in the manifest that
/// this is done.
///
/// If it fails after the switch, the manifest still says what is left to do, so a repair can finish the job.
pub async fn publish(
    job: &Job,
    snapshot: &mut Snapshot<'_>,
    mut manifest: Manifest,
    publishing: Publishing,
) -> Result<()> {
    let Publishing { mode, overwrites, rate, blocking } = &publishing;
    let is_amendment = mode.only_amends(snapshot);
    let is_a_block = blocking.as_deref().and_then(Blocking::of_record) == Some(Blocking::Block);
    let effect = if manifest.published().is_none() || (is_a_block && is_amendment) {
        Effect::Shrinks
    } else {
        Effect::Grows
    };
    let plan = job.slice(effect, |slice| switch(job, slice, snapshot, &mut manifest, &publishing)).await?;

    let is_likely_wrong = matches!(mode, PublishMode::Replace);
    let mut writer = RowWriter {
        job,
        expiry: manifest.expiry().map(Expiry::new),
        overwrites: *overwrites,
        is_likely_wrong,
        first_spared: None,
    };
    let has_visited_every_row = plan
        .visit(job, snapshot, effect, *rate, |slice, key| {
            writer.put_right(slice, key);
            Ok(())
        })
        .await?;

    if let Some(key) = writer.first_spared {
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
        if is_amendment {
            snapshot.amend(slice, manifest.clone())
        } else {
            snapshot.close(slice, manifest.clone())
        }
    })
    .await
}

/// Makes the switch: the one step after which readers see the new manifest and blocks. It marks the manifest as
/// publishing, starts its TTL if the mode asks for that, and returns the plan for the row keys.
fn switch(
    job: &Job,
    slice: &mut Slice,
    snapshot: &mut Snapshot,
    manifest: &mut Manifest,
    Publishing { mode, blocking, .. }: &Publishing,
) -> Result<Plan> {
    let starts_ttl = matches!(mode, PublishMode::Replace | PublishMode::Renew);
    if let Some(current) = manifest.current().filter(|_| starts_ttl) {
        require_no_overlap(slice, job, &manifest.key, current.row_keys.as_ref())?;
    }
    if let Some(record) = blocking {
        snapshot.edit(slice, record)?;
    }
    let plan = Plan::new(manifest, snapshot, mode.rows());
    let is_another_version =
        matches!(mode, PublishMode::Replace) || manifest.current != snapshot.manifest.current;
    let now = reco_server::unix_millis();
    if mode.only_amends(snapshot) {
        manifest.publishing = true;
        snapshot.amend(slice, manifest.clone())?;
    } else {
        // A repair keeps the row keys' expiry, unless that has passed. It can have passed if someone has extended the
        // TTL of the index key itself.
        if starts_ttl || manifest.expiry().is_some_and(|at| at <= now) {
            manifest.published_at = now;
            manifest.publishing = true;
        }
        snapshot.commit(slice, manifest.clone())?;
    }
    job.enter(Phase::Publishing, plan.len());
    if is_another_version {
        slice.notify(c"reco.switch", &snapshot.key);
    }
    Ok(plan)
}

/// Counts the keys that the plan would remove, and adds them to the job's report without removing any. It is for a dry
/// run.
pub async fn count_removals(job: &Job, snapshot: &Snapshot<'_>, plan: Plan) -> Result<()> {
    let plan = plan.removals_only();
    job.enter(Phase::Checking, plan.len());
    plan.visit(job, snapshot, Effect::Reads, None, |slice, RowKey { name, .. }| {
        if examine(&mut slice.inspect(name), None, None) == Finding::Stale {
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
        remove_if_stale(job, slice, name);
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
