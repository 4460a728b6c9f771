//! *Stages* a new table: puts it into the index key, and sends it to replicas and the AOF, one chunk at a time. A whole
//! table would be too large to replicate in one slice. Readers see nothing of it until a manifest names it.

use super::publish::{Publishing, publish};
use super::snapshot::Snapshot;
use crate::jobs::runner::{Effect, Job, Step, Throttle, refusal_to_write};
use reco_base::error::Result;
use reco_core::index::{Manifest, Serial};
use reco_protocol::reports::Phase;
use reco_server::{Flag, Keyspace};
use std::time::Instant;

/// Stages the snapshot's table with the serial `staged`, if there is one, and then publishes the manifest. If the job
/// fails before the switch, what it has staged is discarded.
pub async fn stage_and_publish(
    job: &Job,
    snapshot: &mut Snapshot<'_>,
    staged: Option<Serial>,
    manifest: Manifest,
    publishing: Publishing,
) -> Result<()> {
    let both = async {
        if let Some(serial) = staged {
            // For an index without row keys, `RATE` limits the rows that are staged, and so sent to the replicas.
            let rate = if manifest.published().is_none() { publishing.rate } else { None };
            stage(job, snapshot, serial, rate).await?;
        }
        publish(job, snapshot, manifest, publishing).await
    };
    let outcome = both.await;
    if outcome.is_err() && job.phase.get() == Phase::Staging {
        reco_server::with_tick_keyspace(|keyspace| discard_staged(keyspace, snapshot));
    }
    outcome
}

/// Stages the snapshot's table with this serial, after discarding any chunks that an earlier job has left. If
/// `rows_a_second` is given, the chunks are sent no faster than that.
async fn stage(
    job: &Job,
    snapshot: &mut Snapshot<'_>,
    serial: Serial,
    rows_a_second: Option<u64>,
) -> Result<()> {
    let chunks = snapshot.contents.tables[&serial].chunks();
    let rows = snapshot.contents.tables[&serial].counts().all_rows();
    job.enter(Phase::Staging, chunks);
    job.slice(Effect::Grows, |slice| snapshot.clear_staging(slice)).await?;
    let mut throttle = Throttle::new(rows_a_second);
    let mut next = 0;
    let mut last_heartbeat = Instant::now();
    job.slices(Effect::Grows, |slice| {
        while next < chunks {
            if !throttle.is_open() {
                snapshot.require_unchanged(slice)?;
                if last_heartbeat.elapsed().as_secs() >= 1 {
                    snapshot.send_heartbeat(slice);
                    last_heartbeat = Instant::now();
                }
                return Ok(Step::Idle(Throttle::WAIT));
            }
            snapshot.stage(slice, serial, next)?;
            throttle.spend(rows as f64 / chunks as f64);
            next += 1;
            job.advance(1);
            if slice.is_over() {
                return Ok(Step::More);
            }
        }
        Ok(Step::Done(()))
    })
    .await
}

/// Removes the chunks that a failed job has staged, and the index key too if it holds nothing else. If the server
/// cannot take a write now, the chunks stay until the next job that writes to the index.
fn discard_staged(keyspace: &mut Keyspace, snapshot: &mut Snapshot) {
    if keyspace.is(Flag::Replica) || refusal_to_write(keyspace, &snapshot.key).is_some() {
        return;
    }
    // An error here is ignored, because the job has failed already and its first error is the one to report.
    let _ = match snapshot.manifest.tables().count() {
        0 => snapshot.close(keyspace, snapshot.manifest.clone()),
        _ => snapshot.clear_staging(keyspace),
    };
}
