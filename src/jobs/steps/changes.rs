//! A worker turns a plan into the changes to row keys, and sends them to the main thread in batches.

use super::plan::Plan;
use crate::jobs::runner::{Abandoned, Outlet, Stream};
use reco_base::error::Result;
use reco_core::index::Renderer;
use reco_server::FreshText;

const BATCH_BYTES: usize = 128 << 10;
const BATCHES_QUEUED: usize = 8;
/// What the rendered rows take on their way to the main thread.
pub const BYTES_IN_FLIGHT: usize = 3 * BATCH_BYTES * (BATCHES_QUEUED + 2) / 2;
/// The headers of a change's strings, and its place in the batch.
const CHANGE_OVERHEAD: usize = 64;

pub struct Change {
    pub key: FreshText,
    /// `None` if the key is to go.
    pub row: Option<FreshText>,
    /// The key's and the row's together, so that the main thread need not read a row that it only stores.
    pub bytes: usize,
}

pub enum Delivery {
    Batch(Vec<Change>),
    End,
}

pub fn stream_changes(plan: Plan) -> Result<Stream<Delivery>> {
    Stream::spawn(BATCHES_QUEUED, move |outlet| {
        let mut batches = Batches::new(&plan.row_prefix, outlet);
        add_live_rows(&plan, &mut batches)?;
        add_removals(&plan, &mut batches)?;
        batches.flush()?;
        outlet.send(Delivery::End)
    })
}

fn add_live_rows(plan: &Plan, batches: &mut Batches) -> Result<(), Abandoned> {
    let Some(live) = &plan.live else { return Ok(()) };
    let mut renderer = Renderer::new(live, plan.with_scores);
    // A row without entries is another node's.
    let mut rows = live.rows().filter(|row| row.len > 0).peekable();
    while let Some(row) = rows.next() {
        if let Some(next) = rows.peek() {
            renderer.warm(next);
        }
        batches.add(row.id, Some(renderer.render(&row)))?;
    }
    Ok(())
}

fn add_removals(plan: &Plan, batches: &mut Batches) -> Result<(), Abandoned> {
    // The tables whose rows stay, and then those whose rows have been removed already.
    let mut dealt_with: Vec<_> = plan.live.iter().chain(&plan.successor).collect();
    for table in &plan.stale {
        for row in table.rows() {
            if dealt_with.iter().all(|other| other.row(row.id).is_none()) {
                batches.add(row.id, None)?;
            }
        }
        dealt_with.push(table);
    }
    Ok(())
}

struct Batches<'a> {
    outlet: &'a Outlet<Delivery>,
    /// The row prefix, and then the last row's id.
    key: Vec<u8>,
    prefix_len: usize,
    batch: Vec<Change>,
    bytes: usize,
}

impl<'a> Batches<'a> {
    fn new(row_prefix: &str, outlet: &'a Outlet<Delivery>) -> Self {
        Self { outlet, key: row_prefix.into(), prefix_len: row_prefix.len(), batch: Vec::new(), bytes: 0 }
    }

    fn add(&mut self, row_id: &[u8], row: Option<&[u8]>) -> Result<(), Abandoned> {
        self.key.truncate(self.prefix_len);
        self.key.extend_from_slice(row_id);
        let bytes = self.key.len() + row.map_or(0, <[u8]>::len);
        self.batch.push(Change { key: FreshText::new(&self.key), row: row.map(FreshText::new), bytes });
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
