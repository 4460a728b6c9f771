//! `RECO.VERIFY` on the parts of an index, side by side.

use crate::index::Index;
use crate::output::Progress;
use crate::server::Primaries;
use reco_protocol::reports::Audit;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Verify,
    Repair,
}

/// The sum of the parts that could be examined, if any, and the errors of those that could not.
pub fn audit(
    primaries: &mut Primaries,
    index: &Index,
    mode: Mode,
    progress: &Progress,
) -> (Option<Audit>, Vec<String>) {
    let repair = (mode == Mode::Repair).then_some("REPAIR");
    let results = index.run_jobs::<Audit>(primaries, progress, |part| {
        redis::cmd("RECO.VERIFY").arg(&part.key).arg(repair).clone()
    });
    let sum = results.iter().flat_map(|(_, result)| result).copied().reduce(Audit::plus);
    let failures =
        results.into_iter().filter_map(|(part, result)| Some((index.place_of(part), result.err()?)));
    (sum, index.spread.merge(failures))
}
