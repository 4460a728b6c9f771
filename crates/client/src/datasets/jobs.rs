//! Runs a job on every part of a loaded index.

use super::dataset::Dataset;
use super::part::Part;
use crate::caller::Observer;
use crate::connection::reply;
use crate::messages::Failure;
use crate::servers::Primaries;
use reco_protocol::reports::Audit;
use redis::Cmd;
use serde::de::DeserializeOwned;

/// A part of an index, with the reply or the error of its job.
pub type PartResult<'a, R> = (&'a Part, Result<R, String>);

/// Runs the blocking command that `command` makes for each part, and waits for all the jobs. The nodes work side by
/// side, and the copies on one node take turns.
///
/// In an error, the key of the index replaces that of the part, so that the errors of different parts can be merged.
pub fn run_on_parts<'a, R: DeserializeOwned + Send>(
    index: &'a Dataset,
    primaries: &mut Primaries,
    observer: &dyn Observer,
    command: impl Fn(&Part) -> Cmd + Sync,
) -> Vec<PartResult<'a, R>> {
    let by_node = primaries.each(|node| {
        let mut results = Vec::new();
        for part in &index.parts {
            if part.node == node.name {
                let mut task = observer.task(node.about(&index.key));
                let result = node.run_job(&command(part), &part.key, &mut *task).and_then(reply::map);
                results.push((
                    part,
                    result.map_err(|error| format!("{error:#}").replace(&part.key, &index.key)),
                ));
            }
        }
        results
    });
    by_node.into_iter().flatten().collect()
}

/// Makes one line for each distinct error among the results of [`run_on_parts`].
pub fn errors_in<R>(index: &Dataset, results: Vec<PartResult<R>>) -> Vec<String> {
    let failure =
        |(part, result): PartResult<R>| Some(Failure { place: index.place_of(part), text: result.err()? });
    index.spread.merge(results.into_iter().filter_map(failure))
}

/// Whether an [`audit`] only looks at the row keys, or also rewrites those that are wrong.
#[derive(Clone, Copy, PartialEq)]
pub enum AuditMode {
    Verify,
    Repair,
}

/// The result of `RECO.VERIFY` on all the parts of an index.
#[derive(Default)]
pub struct Audited {
    /// The counts of the parts that could be examined, added up, or `None` if none could.
    pub total: Option<Audit>,
    /// The errors of the other parts.
    pub errors: Vec<String>,
}

/// Has each part of an index compare its row keys with its current version.
pub fn audit(
    index: &Dataset,
    mode: AuditMode,
    primaries: &mut Primaries,
    observer: &dyn Observer,
) -> Audited {
    let repair = (mode == AuditMode::Repair).then_some("REPAIR");
    let command = |part: &Part| redis::cmd("RECO.VERIFY").arg(&part.key).arg(repair).clone();
    let results = run_on_parts::<Audit>(index, primaries, observer, command);
    let total = results.iter().flat_map(|(_, result)| result).copied().reduce(Audit::plus);
    Audited { total, errors: errors_in(index, results) }
}
