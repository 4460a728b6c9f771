//! Keeps a job from replacing a key that is not its own, such as the application's hash `user:1`.

use super::plan::Plan;
use super::snapshot::Snapshot;
use crate::jobs::runner::{Effect, Job};
use reco_base::error::{Error, Result, error, quoted};
use reco_core::list::{End, JsonList, RankedList, go_on_if};
use reco_protocol::reports::Phase;
use reco_server::{InspectedKey, KeyType, Text};

/// Whether a row must not replace this key. `is_new` says that the index is not known to have written this name.
///
/// A string under one of the index's own names is its own, whatever has become of it. Under a new name, a list
/// of ids is what an earlier loader has left, or an index that has been deleted, and is taken over.
#[inline]
pub fn is_foreign(key: &mut InspectedKey, is_new: bool) -> bool {
    match key.kind() {
        KeyType::Missing => false,
        KeyType::String => is_new && !key.string().is_some_and(reads_as_ids),
        _ => true,
    }
}

/// A long list is judged by its start, so that no key holds the server up.
pub(super) fn reads_as_ids(text: &[u8]) -> bool {
    const MOST_ENTRIES_READ: usize = 1000;
    let mut read = 0;
    let scanned = JsonList(text).scan(End::Top, 0, &mut |_| {
        read += 1;
        go_on_if(read < MOST_ENTRIES_READ)
    });
    scanned.is_ok()
}

pub async fn require_no_foreign_key(job: &Job, snapshot: &Snapshot<'_>, plan: &Plan) -> Result<()> {
    let names = plan.without_removals().keys_only();
    job.enter(Phase::Checking, names.len());
    let visit = names.visit(job, snapshot, Effect::Reads, None, |slice, key| {
        if is_foreign(&mut slice.inspect(key.name), key.is_new) { Err(refusal(key.name)) } else { Ok(()) }
    });
    visit.await.map(drop)
}

fn refusal(name: &Text) -> Error {
    error!(
        "it would replace the key {}, which is not a list of ids; use another prefix, or add OVERWRITE if such \
         keys are to go",
        quoted(name.bytes())
    )
}
