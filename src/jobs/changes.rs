//! The row keys that a manifest calls for, rendered by a worker and visited in slices.

use super::pace::Throttle;
use super::slices::{Effect, Slice, Step};
use super::snapshot::Snapshot;
use super::workers::{self, Stream};
use super::{Job, Ownership};
use crate::error::Result;
use crate::index::{Kind, Manifest, Renderer, Table};
use crate::server::{FreshText, Text};
use std::sync::Arc;

const BATCH_BYTES: usize = 128 << 10;
const BATCHES_QUEUED: usize = 8;
/// What the rendered rows take on their way to the main thread.
pub const BYTES_IN_FLIGHT: usize = 3 * BATCH_BYTES * (BATCHES_QUEUED + 2) / 2;

#[derive(Clone)]
pub struct Plan {
    pub row_prefix: String,
    pub with_scores: bool,
    /// Its rows are to be written.
    pub live: Option<Arc<Table>>,
    /// Their rows are to be removed, unless `live` has them.
    pub owed: Vec<Arc<Table>>,
    /// Its rows are neither written nor removed.
    pub spared: Option<Arc<Table>>,
}

struct Change {
    key: FreshText,
    /// `None` if the key is to go.
    row: Option<FreshText>,
    /// Of both. The main thread need never read a row that it only stores.
    bytes: usize,
}

/// A row key, as a visitor is shown it.
pub struct RowKey<'a> {
    pub name: &'a Text,
    /// `None` if the key is to go.
    pub row: Option<&'a Text>,
    /// Of both.
    pub bytes: usize,
}

impl Plan {
    pub fn new(manifest: &Manifest, snapshot: &Snapshot) -> Self {
        Self {
            row_prefix: manifest.family.row_prefix(),
            with_scores: manifest.family.kind == Kind::I2i,
            live: manifest.published().map(|serial| snapshot.tables[&serial].clone()),
            owed: manifest.owed.iter().map(|serial| snapshot.tables[serial].clone()).collect(),
            spared: None,
        }
    }

    /// The same keys, without the cost of rendering rows.
    pub fn keys_only(mut self) -> Self {
        self.owed.extend(self.live.take());
        self
    }

    /// About how many keys there are. Stale ones are counted only as they are found.
    pub fn len(&self) -> usize {
        self.live.iter().chain(&self.owed).map(|table| table.own_rows()).max().unwrap_or(0)
    }

    /// Sends the changes in batches, and then an empty one.
    fn produce(&self, send: &dyn Fn(Vec<Change>) -> bool) -> Option<()> {
        let (mut batch, mut bytes, mut key) = (Vec::new(), 0, self.row_prefix.clone().into_bytes());
        let mut add = |row_key: &[u8], value: Option<&[u8]>| {
            key.truncate(self.row_prefix.len());
            key.extend_from_slice(row_key);
            let change_bytes = key.len() + value.map_or(0, <[u8]>::len);
            batch.push(Change {
                key: FreshText::new(&key),
                row: value.map(FreshText::new),
                bytes: change_bytes,
            });
            bytes += 64 + change_bytes;
            if bytes < BATCH_BYTES {
                return Some(());
            }
            bytes = 0;
            let next = Vec::with_capacity(batch.len() + 16);
            send(std::mem::replace(&mut batch, next)).then_some(())
        };
        if let Some(live) = &self.live {
            let mut renderer = Renderer::new(live, self.with_scores);
            let mut rows = live.rows().filter(|row| row.len > 0).peekable();
            while let Some(row) = rows.next() {
                rows.peek().inspect(|next| renderer.warm(next));
                add(row.key, Some(renderer.render(&row)))?;
            }
        }
        for (at, table) in self.owed.iter().enumerate() {
            let is_covered = |key| {
                self.live
                    .iter()
                    .chain(&self.spared)
                    .chain(&self.owed[..at])
                    .any(|other| other.row(key).is_some())
            };
            table.rows().filter(|row| !is_covered(row.key)).try_for_each(|row| add(row.key, None))?;
        }
        (batch.is_empty() || send(batch)).then(|| _ = send(Vec::new()))
    }

    /// Visits every change in this node's slots, as long as the index key still holds the snapshot's
    /// value. Gives false if a live row was in none of them.
    pub async fn visit(
        self,
        job: &Job,
        snapshot: &Snapshot<'_>,
        effect: Effect,
        rate: Option<u64>,
        mut visit: impl FnMut(&mut Slice, RowKey) -> Result<()>,
    ) -> Result<bool> {
        if self.live.is_none() && self.owed.is_empty() {
            return Ok(true);
        }
        let mut has_met_all = true;
        let stream = Stream::spawn(BATCHES_QUEUED, move |send| _ = self.produce(send))?;
        let (mut batch, mut throttle) = (Vec::<Change>::new().into_iter(), Throttle::new(rate));
        job.slices(effect, |slice| {
            snapshot.require_unchanged(slice)?;
            let (ownership, mut is_first) = (Ownership::of_this_tick(slice)?, true);
            loop {
                if !throttle.is_open() {
                    return Ok(Step::Idle(Throttle::WAIT));
                }
                let Some(Change { key, row, bytes }) = batch.next() else {
                    match stream.try_next()? {
                        None => return Ok(Step::Wait(workers::WAIT)),
                        Some(last) if last.is_empty() => return Ok(Step::Done(has_met_all)),
                        Some(next) => batch = next.into_iter(),
                    }
                    continue;
                };
                if let Some(next) = batch.as_slice().first() {
                    next.key.prefetch();
                    next.row.iter().for_each(FreshText::prefetch);
                }
                let key = key.into_owned();
                if ownership.as_ref().is_none_or(|ownership| ownership.slots.holds(key.bytes())) {
                    if std::mem::take(&mut is_first) && effect != Effect::Reads {
                        snapshot.send_heartbeat(slice);
                    }
                    let row = row.map(FreshText::into_owned);
                    visit(slice, RowKey { name: &key, row: row.as_deref(), bytes })?;
                    throttle.spend(1.0);
                    job.advance(1);
                } else {
                    has_met_all &= row.is_none();
                }
                if slice.is_over() {
                    return Ok(Step::More);
                }
            }
        })
        .await
    }
}
