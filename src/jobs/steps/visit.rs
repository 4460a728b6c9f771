//! Takes a job through the row keys of a plan on the main thread, as many in each slice as there is time for.

use super::changes::{Batch, Delivery, Earlier, KeyChange, stream_changes};
use super::plan::Plan;
use super::snapshot::Snapshot;
use crate::jobs::cluster::Ownership;
use crate::jobs::runner::{Effect, Job, Slice, Step, Throttle, WAIT_FOR_WORKER};
use reco_base::error::Result;
use reco_server::Text;

/// How much work is done between two looks at the clock, counted in bytes of rows. It is a few microseconds' worth.
const BYTES_BETWEEN_CLOCKS: usize = 16 << 10;
/// The bytes of a row that take as long to write as a key takes to look up.
const KEY_AS_BYTES: usize = 2 << 10;

/// One row key of a plan, as [`Plan::visit`] shows it to its caller.
pub struct RowKey<'a> {
    pub name: &'a Text,
    /// The JSON that the key is to hold, or `None` if the key is to be removed.
    pub row: Option<&'a Text>,
    /// The length of the key's name plus that of the row.
    pub bytes: usize,
    pub earlier: Earlier,
}

impl Plan {
    /// Calls `visit` with each row key of the plan, and at most `rate` of them in a second. `effect` says what `visit`
    /// does to the data. The job is interrupted if the index key changes meanwhile.
    ///
    /// In a cluster, it skips the keys that are not in this node's slots. It returns true unless it has skipped a key
    /// that was to be written.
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
        let mut batch = Batch::default();
        let mut throttle = Throttle::new(rate);
        let mut has_visited_every_row = true;
        job.slices(effect, |slice| {
            snapshot.require_unchanged(slice)?;
            let ownership = Ownership::of_this_tick(slice)?;
            let mut needs_heartbeat = effect != Effect::Reads;
            let mut unclocked_bytes = 0;
            loop {
                if !throttle.is_open() {
                    return Ok(Step::Idle(Throttle::WAIT));
                }
                let Some(KeyChange { key, row, bytes, earlier }) = batch.next() else {
                    match stream.try_next()? {
                        None => return Ok(Step::Wait(WAIT_FOR_WORKER)),
                        Some(Delivery::End) => return Ok(Step::Done(has_visited_every_row)),
                        Some(Delivery::Batch(changes)) => batch = changes,
                    }
                    continue;
                };
                let is_ours = ownership.as_ref().is_none_or(|ownership| ownership.slots.holds(key.bytes()));
                if is_ours {
                    if needs_heartbeat {
                        snapshot.send_heartbeat(slice);
                        needs_heartbeat = false;
                    }
                    visit(slice, RowKey { name: &key, row: row.as_deref(), bytes, earlier })?;
                    throttle.spend(1.0);
                    job.advance(1);
                } else if row.is_some() {
                    has_visited_every_row = false;
                }
                unclocked_bytes += KEY_AS_BYTES + bytes;
                if unclocked_bytes >= BYTES_BETWEEN_CLOCKS {
                    unclocked_bytes = 0;
                    if slice.is_over() {
                        return Ok(Step::More);
                    }
                }
            }
        })
        .await
    }
}
