//! Turns a plan into changes to row keys. A worker makes each key's name, renders its row as JSON, and sends the
//! changes to the main thread in batches.

use super::plan::Plan;
use crate::jobs::runner::{Abandoned, Outlet, Stream};
use reco_base::error::Result;
use reco_core::index::{Renderer, RowKeyNames};
use reco_server::FreshText;

/// The size at which a batch is sent.
const BATCH_BYTES: usize = 128 << 10;
/// How many batches may wait for the main thread before the worker pauses.
const BATCHES_QUEUED: usize = 8;
/// While one row is rendered, up to this many ids of the next are fetched into the processor's cache.
const MOST_IDS_FETCHED_AHEAD: usize = 256;
/// The bytes that a change takes besides its key and its row: the headers of those strings, and its place in the batch.
const CHANGE_OVERHEAD: usize = 64;

/// Returns an upper bound on the memory that rendered rows take on their way to the main thread. It depends on the
/// longest row, because the row that fills a batch can take it past its usual size.
pub fn most_bytes_in_flight(longest_row_bytes: usize) -> usize {
    /// The batches outside the queue: one that the worker is filling, and one that the main thread is using.
    const BATCHES_IN_HAND: usize = 2;
    (BATCHES_QUEUED + BATCHES_IN_HAND) * (BATCH_BYTES + longest_row_bytes) * 3 / 2
}

/// One row key that is to be written or removed, as a worker sends it to the main thread.
pub struct KeyChange {
    pub key: FreshText,
    /// The JSON that the key is to hold, or `None` if the key is to be removed.
    pub row: Option<FreshText>,
    /// The length of the key's name plus that of the row. It is given here so that the main thread need not read a row
    /// that it only stores.
    pub bytes: usize,
    /// True if the index is not known to have written a key of this name before.
    pub is_new: bool,
}

/// One message from the worker that makes a plan's changes.
pub enum Delivery {
    Batch(Vec<KeyChange>),
    /// All the changes have been sent.
    End,
}

/// Starts a worker that sends all the changes of a plan: first the rows to write, and then the keys to remove.
pub fn stream_changes(plan: Plan) -> Result<Stream<Delivery>> {
    Stream::spawn(BATCHES_QUEUED, move |outlet| {
        let mut batches = Batches { plan: &plan, outlet, batch: Vec::new(), bytes: 0 };
        add_current_rows(&plan, &mut batches)?;
        add_removals(&plan, &mut batches)?;
        batches.flush()?;
        outlet.send(Delivery::End)
    })
}

/// Adds a change for each row that the plan writes.
fn add_current_rows(plan: &Plan, batches: &mut Batches) -> Result<(), Abandoned> {
    let Some(current) = &plan.current else { return Ok(()) };
    let mut renderer = Renderer::new(plan.with_scores);
    let mut names = RowKeyNames::new(&current.prefix);
    // In a shard, a row without entries stands for a row that another node holds.
    let mut rows = current.view.rows().filter(|row| row.len() > 0).peekable();
    while let Some(row) = rows.next() {
        if let Some(next) = rows.peek() {
            next.prefetch_first_ids(MOST_IDS_FETCHED_AHEAD);
        }
        batches.add(names.of(row.id()), Some(renderer.render(&row)))?;
    }
    Ok(())
}

/// Adds a removal for each stale row key, unless the current version or the successor has a row for that key. A key
/// that several stale versions have is removed only once.
fn add_removals(plan: &Plan, batches: &mut Batches) -> Result<(), Abandoned> {
    // The versions whose keys need no removal: at first those that stay, and then also each stale one whose keys have
    // been added.
    let mut dealt_with: Vec<_> = plan.current.iter().chain(&plan.successor).collect();
    for stale in &plan.stale {
        let mut names = RowKeyNames::new(&stale.prefix);
        for row in stale.view.rows() {
            let key = names.of(row.id());
            if !dealt_with.iter().any(|other| other.has_key(key)) {
                batches.add(key, None)?;
            }
        }
        dealt_with.push(stale);
    }
    Ok(())
}

/// The worker's collector of changes, which sends them on whenever they fill a batch.
struct Batches<'a> {
    plan: &'a Plan,
    outlet: &'a Outlet<Delivery>,
    batch: Vec<KeyChange>,
    /// The memory that the changes in `batch` take.
    bytes: usize,
}

impl Batches<'_> {
    fn add(&mut self, key: &[u8], row: Option<&[u8]>) -> Result<(), Abandoned> {
        let bytes = key.len() + row.map_or(0, <[u8]>::len);
        let is_new = self.plan.is_new(key);
        self.batch.push(KeyChange { key: FreshText::new(key), row: row.map(FreshText::new), bytes, is_new });
        self.bytes += CHANGE_OVERHEAD + bytes;
        if self.bytes >= BATCH_BYTES {
            self.flush()?;
        }
        Ok(())
    }

    /// Sends the changes that have been collected, and starts a new batch.
    fn flush(&mut self) -> Result<(), Abandoned> {
        // The next batch will be about as long.
        let next = Vec::with_capacity(self.batch.len() + 16);
        self.bytes = 0;
        self.outlet.send(Delivery::Batch(std::mem::replace(&mut self.batch, next)))
    }
}
