//! Copies a feed network into a new split network, and compares the two.

use crate::caller::{Activity, require_not_cancelled};
use crate::client::Client;
use crate::servers::{Primaries, Steps, run_to_end};
use anyhow::{Result, ensure};
use reco_base::error::error;
use reco_core::feed::split::{Copied, CopyStage, copy};

/// Copies the network `source`, which is in one key or split, into this many parts under the name `destination`. The
/// source must not be written to meanwhile. If this fails, the destination serves no call, and a second run replaces
/// it.
pub fn run(client: &Client, source: &str, destination: &str, parts: usize) -> Result<Copied> {
    ensure!(source != destination, "the new network needs another name than {source:?}");
    let (source, destination) = (&client.scope.key_of(source), client.scope.key_of(destination));
    let mut primaries = Primaries::find_writable(&client.connection)?;
    let mut task = client.observer.task(destination.clone());
    let on_progress = &mut |stage, percent| {
        task.show(if stage == CopyStage::Copying { Activity::Copying } else { Activity::Comparing }, percent);
        require_not_cancelled(client.cancellation).map_err(|cause| error!("{cause}"))
    };
    let copied = run_to_end(copy(
        &Steps::new(&mut primaries),
        source.as_bytes(),
        destination.as_bytes(),
        parts,
        on_progress,
    ))?;
    drop(task);
    if copied.dropped_cache {
        client
            .observer
            .warn(&format!("{source} has CACHE, which a split network lacks; every page is made afresh"));
    }
    Ok(copied)
}
