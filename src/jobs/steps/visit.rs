//! Takes the main thread through a plan's row keys, a slice at a time.

use super::changes::{Change, Delivery, stream_changes};
use super::plan::Plan;
use super::snapshot::Snapshot;
use crate::jobs::cluster::Ownership;
use crate::jobs::runner::{Effect, Job, Slice, Step, Throttle, WAIT_FOR_WORKER};
use reco_base::error::Result;
use reco_server::{FreshText, Text};

/// A row key, as a visitor is shown it.
pub struct RowKey<'a> {
    pub name: &'a Text,
    /// `None` if the key is to go.
    pub row: Option<&'a Text>,
    /// The key's and the row's together.
    pub bytes: usize,
    /// See [`Plan::is_new`].
    pub is_new: bool,
}

impl Plan {
    /// Visits every change in this node's slots, as long as the index key still holds the snapshot's
    /// value. Gives false if a current row was in none of them.
    pub async fn visit(
        self,
        job: &Job,
        snapshot: &Snapshot<'_>,
        effect: Effect,
        rate: Option<u64>,
        mut visit: impl FnMut(&mut Slice, RowKey) -> Result<()>,
    ) -> Result<bool> {
        if self.current.is_none() && self.stale.is_empty() {
            return Ok(true);
        }
        let stream = stream_changes(self)?;
        let mut batch = Vec::new().into_iter();
        let mut throttle = Throttle::new(rate);
        let mut has_met_all = true;
        job.slices(effect, |slice| {
            snapshot.require_unchanged(slice)?;
            let ownership = Ownership::of_this_tick(slice)?;
            let mut needs_heartbeat = effect != Effect::Reads;
            loop {
                if !throttle.is_open() {
                    return Ok(Step::Idle(Throttle::WAIT));
                }
                let Some(Change { key, row, bytes, is_new }) = batch.next() else {
                    match stream.try_next()? {
                        None => return Ok(Step::Wait(WAIT_FOR_WORKER)),
                        Some(Delivery::End) => return Ok(Step::Done(has_met_all)),
                        Some(Delivery::Batch(changes)) => batch = changes.into_iter(),
                    }
                    continue;
                };
                if let Some(next) = batch.as_slice().first() {
                    next.key.prefetch();
                    if let Some(row) = &next.row {
                        row.prefetch();
                    }
                }
                let key = key.into_owned();
                let is_ours = ownership.as_ref().is_none_or(|ownership| ownership.slots.holds(key.bytes()));
                if is_ours {
                    if needs_heartbeat {
                        snapshot.send_heartbeat(slice);
                        needs_heartbeat = false;
                    }
                    let row = row.map(FreshText::into_owned);
                    visit(slice, RowKey { name: &key, row: row.as_deref(), bytes, is_new })?;
                    throttle.spend(1.0);
                    job.advance(1);
                } else if row.is_some() {
                    has_met_all = false;
                }
                if slice.is_over() {
                    return Ok(Step::More);
                }
            }
        })
        .await
    }
}
