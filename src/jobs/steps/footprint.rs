//! Works out how much memory it takes to carry out a plan, and reserves that under `maxmemory` before the job writes
//! anything.

use super::changes::most_bytes_in_flight;
use super::plan::{KeyedRows, Plan};
use super::snapshot::Snapshot;
use super::visit::RowKey;
use crate::jobs::runner::{Effect, Job, unclaimed_memory};
use reco_base::error::Result;
use reco_core::budget::rounded_up;
use reco_core::index::Renderer;
use reco_protocol::reports::Phase;
use reco_server::{Context, Flag, KeyType, string_allocation};

/// The bytes that a key takes besides its name and its value: its object header, and its entries and buckets in the
/// server's tables of keys and of expiries.
const KEY_OVERHEAD: usize = 112;
/// The bytes that a value takes besides its content: its header, and the allocator's rounding of a short one.
const VALUE_OVERHEAD: usize = 32;

/// Upper bounds, in bytes, on the memory that writing a version's row keys takes. They follow from the version's table
/// alone, without a look at any key.
#[derive(Clone, Copy, Default)]
pub struct Footprint {
    /// The memory of all the row keys, as if none of them existed yet.
    row_keys: usize,
    /// The memory of the rows that are being rendered, or are on their way to the main thread.
    buffers: usize,
}

impl Footprint {
    fn of(rows @ KeyedRows { view, prefix, .. }: &KeyedRows, with_scores: bool) -> Self {
        let entry_bytes = Renderer::most_bytes_of_an_entry(view, with_scores);
        let row_bytes = |entries: usize| entries * entry_bytes + "[]".len();
        let own_rows = rows.rows().filter(|row| row.len() > 0);
        let row_keys = own_rows
            .map(|row| {
                let key = string_allocation(prefix.len() + row.id().len()) + KEY_OVERHEAD;
                key + rounded_up(row_bytes(row.len())) + VALUE_OVERHEAD
            })
            .sum();
        let longest = rows.rows().map(|row| row.len()).max().unwrap_or(0);
        let in_flight = most_bytes_in_flight(row_bytes(longest)).min(row_keys);
        Self { row_keys, buffers: in_flight + Renderer::most_bytes_of_buffers(longest, row_bytes(longest)) }
    }
}

/// Works out the plan's footprint, and reserves the memory for its buffers. Returns the footprint for
/// [`reserve_row_keys`], or `None` if the server has no `maxmemory`.
///
/// For a plan that only removes keys it reserves nothing, so that such a job can run on a full server and make room.
pub async fn reserve_buffers(job: &Job, plan: &Plan) -> Result<Option<Footprint>> {
    if !job.slice(Effect::Reads, |slice| Ok(slice.is(Flag::MemoryLimited))).await? {
        return Ok(None);
    }
    let (Some(current), with_scores) = (plan.current.clone(), plan.with_scores) else {
        return Ok(Some(Footprint::default()));
    };
    let footprint = job.on_worker(move || Footprint::of(&current, with_scores)).await?;
    job.slice(Effect::Reads, |slice| job.reserve(slice, footprint.buffers as u64, "its row keys")).await?;
    Ok(Some(footprint))
}

/// How much the keyspace grows while a plan's rows are written.
struct Growth {
    /// The growth in bytes, at the moment when it is greatest.
    bytes: usize,
    /// How many keys are added.
    new_keys: usize,
}

/// Works out the growth by rendering every row, and comparing its size with that of the key which it would replace.
async fn exact_growth(job: &Job, snapshot: &Snapshot<'_>, plan: &Plan) -> Result<Growth> {
    job.enter(Phase::Checking, plan.len());
    let mut growth = Growth { bytes: 0, new_keys: 0 };
    let (mut taken, mut freed) = (0_usize, 0);
    let rows = plan.without_removals();
    rows.visit(job, snapshot, Effect::Reads, None, |slice, RowKey { name, row, .. }| {
        let old = slice.inspect(name);
        taken += string_allocation(row.map_or(0, |row| row.bytes().len()));
        if old.kind() == KeyType::String {
            freed += string_allocation(old.len());
        } else {
            taken += string_allocation(name.bytes().len()) + KEY_OVERHEAD;
            growth.new_keys += 1;
        }
        growth.bytes = growth.bytes.max(taken.saturating_sub(freed));
        Ok(())
    })
    .await?;
    Ok(growth)
}

/// Returns the bytes by which the replication backlog can still grow. The backlog counts against `maxmemory`, and a
/// job's writes fill it.
fn unfilled_backlog(context: &Context) -> u64 {
    let replication = context.server_info(c"replication");
    let [active, size, filled] = [c"repl_backlog_active", c"repl_backlog_size", c"repl_backlog_histlen"]
        .map(|field| replication.number(field));
    active * size.saturating_sub(filled)
}

/// Reserves all the memory that the plan needs, or fails with `OOM` if the server would pass `maxmemory` at any moment.
/// `footprint` is from [`reserve_buffers`], and `staged_bytes` is the size of the new table, if the job has one.
pub async fn reserve_row_keys(
    job: &Job,
    snapshot: &Snapshot<'_>,
    plan: &Plan,
    footprint: Option<Footprint>,
    staged_bytes: usize,
) -> Result<()> {
    let Some(Footprint { row_keys, buffers }) = footprint else { return Ok(()) };
    let replicated = (staged_bytes + row_keys) as u64;
    let needed = |context: &Context, growth: &Growth| {
        let tables = context.table_growth(growth.new_keys as u64, job.report.borrow().ttl > 0);
        (growth.bytes + buffers) as u64 + tables + replicated.min(unfilled_backlog(context))
    };
    // The footprint is a loose bound, and ignores the memory that replaced keys give back. It is good enough if it
    // takes no more than a quarter of the free memory. Otherwise each key is looked at.
    let new_keys = plan.current.as_ref().map_or(0, KeyedRows::len);
    let mut growth = Growth { bytes: row_keys, new_keys };
    let fits_well =
        job.slice(Effect::Reads, |slice| Ok(4 * needed(slice, &growth) <= unclaimed_memory(slice) as u64));
    if !fits_well.await? {
        growth = exact_growth(job, snapshot, plan).await?;
    }
    let purpose =
        if plan.current.is_some() { "its row keys" } else { "its rows, on their way to the replicas," };
    job.slice(Effect::Reads, |slice| job.reserve(slice, needed(slice, &growth), purpose)).await
}
