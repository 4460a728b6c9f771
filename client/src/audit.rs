//! `RECO.VERIFY` on the parts of an index, side by side.

use crate::output::Progress;
use crate::server::{Audit, Primaries};
use crate::survey::{Index, Part};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Verify,
    Repair,
}

/// The sum of the parts that could be examined, if any, and an error for each that could not.
pub fn audit(
    primaries: &mut Primaries,
    index: &Index,
    mode: Mode,
    progress: &Progress,
) -> (Option<Audit>, Vec<String>) {
    let results = primaries.each(|node| {
        let parts = index.parts_on(&node.name);
        let examine = |part: &Part| {
            let mut command = redis::cmd("RECO.VERIFY");
            command.arg(&part.key).arg((mode == Mode::Repair).then_some("REPAIR"));
            let mut task = progress.task(node.about(&index.key));
            node.run_job(&command, &part.key, &mut task)
                .and_then(Audit::read)
                .map_err(|error| node.blame(&error))
        };
        parts.into_iter().map(examine).collect::<Vec<_>>()
    });
    let results = results.concat();
    let sum = results.iter().flatten().copied().reduce(Audit::plus);
    (sum, results.into_iter().filter_map(Result::err).collect())
}
