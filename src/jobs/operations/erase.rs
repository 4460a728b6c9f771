//! The job that erases rows from every version of an index, and from its row keys.
//!
//! A row and its row key go in the same slice, which replicas and the AOF take as one transaction. So a job that is cut
//! off leaves nothing to repair: each row is either gone everywhere, or still there.

use crate::jobs::cluster::Ownership;
use crate::jobs::runner::{Effect, Job, Slice, Step};
use crate::jobs::steps::{SLOTS_MOVED, Snapshot, remove_if_stale};
use reco_base::error::Result;
use reco_core::index::Index;
use reco_core::list::IdList;
use reco_protocol::reports::{Phase, Status};
use reco_server::{Access, OwnedText};
use std::collections::BTreeSet;

/// How many rows are erased between two looks at the clock.
const ROWS_AT_ONCE: usize = 32;

/// Erases the rows with these ids. A row key is removed even if the index no longer has its row.
pub async fn erase(job: &Job, ids: IdList) -> Result<Status> {
    let mut snapshot = Snapshot::of_existing(job).await?;
    // The row keys of an index that has been renamed or copied here belong to its original name.
    let prefixes = snapshot.manifest.row_prefixes().filter(|_| snapshot.is_at_home());
    let prefixes: BTreeSet<_> = prefixes.map(String::from).collect();
    let row_keys = |ids: &[&[u8]]| -> Vec<_> {
        let under =
            |prefix: &String| ids.iter().map(|id| [prefix.as_bytes(), id].concat()).collect::<Vec<_>>();
        prefixes.iter().flat_map(under).map(OwnedText::new).collect()
    };

    job.enter(Phase::Checking, ids.len());
    let mut grant = job.slice(Effect::Reads, |slice| Ok(job.user.grant(slice, job.db))).await?;
    in_runs(job, Effect::Reads, &ids, |slice, ids| {
        row_keys(ids).iter().try_for_each(|key| grant.require(slice, Access::Write, key))
    })
    .await?;

    // Chunks that a failed job has staged may hold the rows too.
    job.slice(Effect::Shrinks, |slice| snapshot.clear_staging(slice)).await?;
    job.enter(Phase::Publishing, ids.len());
    let mut have_slots_moved = false;
    in_runs(job, Effect::Shrinks, &ids, |slice, ids| {
        snapshot.edit(slice, &Index::erasure_record(ids.iter().copied()))?;
        let ownership = Ownership::of_this_tick(slice)?;
        have_slots_moved |= snapshot.is_shard() && Ownership::steady_slots(slice)?.is_none();
        for key in row_keys(ids) {
            if ownership.as_ref().is_none_or(|ownership| ownership.slots.holds(key.bytes())) {
                remove_if_stale(job, slice, &key);
            }
        }
        Ok(())
    })
    .await?;
    snapshot.describe_current();
    if have_slots_moved { Err(job.interrupted(SLOTS_MOVED)) } else { Ok(Status::Erased) }
}

/// Calls `visit` with the ids, a few at a time, in as many slices as that takes.
async fn in_runs(
    job: &Job,
    effect: Effect,
    ids: &IdList,
    mut visit: impl FnMut(&mut Slice, &[&[u8]]) -> Result<()>,
) -> Result<()> {
    let mut ids = ids.iter().peekable();
    job.slices(effect, |slice| {
        loop {
            let run: Vec<_> = ids.by_ref().take(ROWS_AT_ONCE).collect();
            visit(slice, &run)?;
            job.advance(run.len() as u64);
            if ids.peek().is_none() {
                return Ok(Step::Done(()));
            } else if slice.is_over() {
                return Ok(Step::More);
            }
        }
    })
    .await
}
