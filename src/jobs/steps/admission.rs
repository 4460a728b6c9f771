//! The checks that a plan must pass before anything is written: permission, and memory.

use super::changes::BYTES_IN_FLIGHT;
use super::plan::{KeyedRows, Plan};
use super::snapshot::Snapshot;
use super::visit::RowKey;
use crate::jobs::runner::{Effect, Job, Slice, with_unfinished};
use reco_base::error::{Result, fail};
use reco_core::index::Renderer;
use reco_ingest::reports::Phase;
use reco_server::{Access, Context, Flag, KeyType};

/// A key's object header, and its entries and buckets in the keyspace and in the table of expiries.
const KEY_OVERHEAD: i64 = 112;
/// A value's header, and the least that the allocator rounds it up by.
const VALUE_OVERHEAD: i64 = 32;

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

/// The bytes left under `maxmemory` once the other jobs have written their row keys.
pub fn free_memory(context: &Context, job: &Job) -> Option<i64> {
    if !context.is(Flag::MemoryLimited) {
        return None;
    }
    let memory = context.server_info(c"memory");
    let [limit, used, uncounted] =
        [c"maxmemory", c"used_memory", c"mem_not_counted_for_evict"].map(|field| memory.number(field));
    let promised: f64 = with_unfinished(context, |jobs| {
        let unwritten =
            |other: &Job| if other.phase.get() == Phase::Publishing { 1.0 - other.share_done() } else { 1.0 };
        jobs.iter()
            .filter(|other| other.id() != job.id())
            .map(|other| other.reserved_bytes.get() as f64 * unwritten(other))
            .sum()
    });
    Some(limit.min(i64::MAX as u64 / 2) as i64 - used as i64 + uncounted as i64 - promised as i64)
}

/// What the replication backlog can still grow by, which counts against `maxmemory`.
fn unfilled_backlog(context: &Context) -> i64 {
    let replication = context.server_info(c"replication");
    let [active, size, filled] = [c"repl_backlog_active", c"repl_backlog_size", c"repl_backlog_histlen"]
        .map(|field| replication.number(field));
    (active * size.saturating_sub(filled)) as i64
}

fn allocated(len: usize) -> i64 {
    reco_server::string_allocation(len) as i64
}

/// Refuses a plan whose row keys would pass `maxmemory` at any moment, and reserves their memory.
pub async fn require_memory(job: &Job, snapshot: &Snapshot<'_>, plan: &Plan) -> Result<()> {
    let Some(KeyedRows { table, prefix }) = plan.live.clone() else { return Ok(()) };
    let Some(free) = job.slice(Effect::Reads, |slice| Ok(free_memory(slice, job))).await? else {
        return Ok(());
    };
    let with_scores = plan.with_scores;
    let bound = move || {
        let keys: i64 = table
            .rows()
            .filter(|row| row.len > 0)
            .map(|row| allocated(prefix.len() + row.id.len()) + KEY_OVERHEAD + VALUE_OVERHEAD)
            .sum();
        // The allocator rounds up by as much as a quarter.
        keys + Renderer::most_bytes(&table, with_scores) as i64 * 5 / 4
    };
    let bound = job.on_worker(bound).await?;
    let mut needed = bound;
    let most_in_flight = bound.min(BYTES_IN_FLIGHT as i64);
    // The replication stream carries the table as well as its row keys.
    let most_replicated = 2 * bound;
    // The bound is loose, and ignores the keys that get replaced. If it may matter, look at each.
    let fits_twice_over = 2 * bound + most_replicated <= free;
    if !fits_twice_over {
        job.enter(Phase::Checking, plan.len());
        let mut growth = 0;
        needed = 0;
        let rows = Plan { stale: Vec::new(), ..plan.clone() };
        rows.visit(job, snapshot, Effect::Reads, None, |slice, RowKey { name, row, .. }| {
            let old = slice.inspect(name);
            growth += allocated(row.map_or(0, |row| row.bytes().len()));
            growth += match old.kind() {
                KeyType::String => -allocated(old.len()),
                _ => allocated(name.bytes().len()) + KEY_OVERHEAD,
            };
            needed = needed.max(growth);
            Ok(())
        })
        .await?;
    }
    job.slice(Effect::Reads, |slice| {
        let needed = needed + most_in_flight + most_replicated.min(unfilled_backlog(slice));
        if let Some(free) = free_memory(slice, job)
            && needed > free
        {
            fail!(Oom, "its row keys need {needed} more bytes, and {} are free under maxmemory", free.max(0));
        }
        job.reserved_bytes.set(needed as u64);
        Ok(())
    })
    .await
}
