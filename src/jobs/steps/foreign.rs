//! Keeps a job from replacing a *foreign* key: one that has the name of a row key but belongs to the application. For
//! example, a load with the row prefix `user:` must not replace the application's hash `user:1`.

use super::changes::Earlier;
use super::plan::Plan;
use super::snapshot::Snapshot;
use crate::jobs::runner::{Effect, Job};
use reco_base::error::{Error, Result, error, quoted};
use reco_core::list::{End, JsonList, RankedList, go_on_if};
use reco_protocol::reports::Phase;
use reco_server::{InspectedKey, KeyType, Text};

/// Returns true if a row must not replace this key, given what the index is known to have written there `earlier`.
///
/// A key of any type but string is foreign. A string under a name that the index has written is the index's own,
/// whatever it holds by now. A string under a new name is foreign unless it is a list of ids. Such a list is taken to
/// be left over from another loader or from a deleted index, and may be replaced.
#[inline]
pub fn is_foreign(key: &mut InspectedKey, earlier: Earlier) -> bool {
    match key.kind() {
        KeyType::Missing => false,
        KeyType::String => earlier == Earlier::Nothing && !key.string().is_some_and(reads_as_ids),
        _ => true,
    }
}

/// Returns true if the text is a JSON list of ids, as a row key holds. Only the start of a long list is read, so that
/// no key can hold the server up.
pub(super) fn reads_as_ids(text: &[u8]) -> bool {
    const MOST_ENTRIES_READ: usize = 1000;
    let mut read = 0;
    let scanned = JsonList(text).scan(End::Top, 0, &mut |_| {
        read += 1;
        go_on_if(read < MOST_ENTRIES_READ)
    });
    scanned.is_ok()
}

/// Goes through the keys that the plan would write, and fails at the first foreign one.
pub async fn require_no_foreign_key(job: &Job, snapshot: &Snapshot<'_>, plan: &Plan) -> Result<()> {
    let names = plan.without_removals().keys_only();
    job.enter(Phase::Checking, names.len());
    let visit = names.visit(job, snapshot, Effect::Reads, None, |slice, key| {
        if is_foreign(&mut slice.inspect(key.name), key.earlier) { Err(refusal(key.name)) } else { Ok(()) }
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
