//! A worker turns a plan into the changes to row keys, and sends them to the main thread in batches.

use super::plan::Plan;
use crate::jobs::runner::{Abandoned, Outlet, Stream};
use reco_base::error::Result;
use reco_core::index::{Renderer, RowKeyNames};
use reco_server::FreshText;

const BATCH_BYTES: usize = 128 << 10;
const BATCHES_QUEUED: usize = 8;
/// While one row is rendered, up to this many ids of the next are fetched into the processor's cache.
const MOST_IDS_FETCHED_AHEAD: usize = 256;
/// The headers of a change's strings, and its place in the batch.
const CHANGE_OVERHEAD: usize = 64;

/// What the rendered rows take on their way to the main thread. A batch ends with the row that fills it.
pub fn most_bytes_in_flight(longest_row_bytes: usize) -> usize {
    const BATCHES_IN_HAND: usize = 2;
    (BATCHES_QUEUED + BATCHES_IN_HAND) * (BATCH_BYTES + longest_row_bytes) * 3 / 2
}

pub struct Change {
    pub key: FreshText,
    /// `None` if the key is to go.
    pub row: Option<FreshText>,
    /// The key's and the row's together, so that the main thread need not read a row that it only stores.
    pub bytes: usize,
    /// See [`Plan::is_new`].
    pub is_new: bool,
}

pub enum Delivery {
    Batch(Vec<Change>),
    End,
}

pub fn stream_changes(plan: Plan) -> Result<Stream<Delivery>> {
    Stream::spawn(BATCHES_QUEUED, move |outlet| {
        let mut batches = Batches { plan: &plan, outlet, batch: Vec::new(), bytes: 0 };
        add_current_rows(&plan, &mut batches)?;
        add_removals(&plan, &mut batches)?;
        batches.flush()?;
        outlet.send(Delivery::End)
    })
}

fn add_current_rows(plan: &Plan, batches: &mut Batches) -> Result<(), Abandoned> {
    let Some(current) = &plan.current else { return Ok(()) };
    let mut renderer = Renderer::new(plan.with_scores);
    let mut names = RowKeyNames::new(&current.prefix);
    // A row without entries is another node's.
    let mut rows = current.view.rows().filter(|row| row.len() > 0).peekable();
    while let Some(row) = rows.next() {
        if let Some(next) = rows.peek() {
            next.prefetch_first_ids(MOST_IDS_FETCHED_AHEAD);
        }
        batches.add(names.of(row.id()), Some(renderer.render(&row)))?;
    }
    Ok(())
}

fn add_removals(plan: &Plan, batches: &mut Batches) -> Result<(), Abandoned> {
    // The keys that stay, and then those that have been removed already.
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

struct Batches<'a> {
    plan: &'a Plan,
    outlet: &'a Outlet<Delivery>,
    batch: Vec<Change>,
    bytes: usize,
}

impl Batches<'_> {
    fn add(&mut self, key: &[u8], row: Option<&[u8]>) -> Result<(), Abandoned> {
        let bytes = key.len() + row.map_or(0, <[u8]>::len);
        let is_new = self.plan.is_new(key);
        self.batch.push(Change { key: FreshText::new(key), row: row.map(FreshText::new), bytes, is_new });
        self.bytes += CHANGE_OVERHEAD + bytes;
        if self.bytes >= BATCH_BYTES {
            self.flush()?;
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Abandoned> {
        // The next batch will be about as long.
        let next = Vec::with_capacity(self.batch.len() + 16);
        self.bytes = 0;
        self.outlet.send(Delivery::Batch(std::mem::replace(&mut self.batch, next)))
    }
}
