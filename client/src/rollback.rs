//! `reco rollback`.

use crate::Common;
use crate::outcome::{self, Outcome};
use crate::output::Progress;
use crate::server::{Primaries, Report};
use crate::survey::{Index, Part, Survey};
use anyhow::{Context, Result, bail, ensure};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Options {
    /// An index key, or a short name such as `swing`
    index: String,
    /// [default: the version loaded before the live one]
    #[arg(value_name = "VERSION")]
    label: Option<String>,
}

/// Counts from the newest live version, so that a load or rollback that reached only some primaries
/// ends with all of them on the version before it.
fn previous_version(index: &Index) -> Result<&String> {
    let newest = index.parts.iter().map(|part| &part.info).max_by_key(|info| info.loaded_at);
    let previous = newest.and_then(|info| {
        info.versions.iter().skip_while(|&label| Some(label) != info.version.as_ref()).nth(1)
    });
    previous.with_context(|| {
        let kept = newest.map(|info| &info.versions[..]).unwrap_or_default();
        format!("{} has no version older than the live one; it keeps {kept:?}", index.key)
    })
}

/// Why the part cannot go to that version.
fn obstacle(part: &Part, label: &String) -> Option<String> {
    let Part { node, info, .. } = part;
    if !info.versions.contains(label) {
        return Some(format!("{node} keeps only {:?}", info.versions));
    }
    let advice = || format!("the slots of {node} have changed since that load, so load its file again");
    info.outdated.contains(label).then(advice)
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    let mut primaries = Primaries::find_writable(&common.connection)?;
    let survey = Survey::take(&mut primaries, common.prefix.as_deref())?;
    let index = survey.find(&options.index)?;
    ensure!(
        !index.is_sharded() || survey.failures.is_empty(),
        "{}. Nothing was changed",
        survey.errors().join("; ")
    );

    let label = options.label.as_ref().map_or_else(|| previous_version(index), Ok)?;
    let mut obstacles: Vec<_> = index.parts.iter().filter_map(|part| obstacle(part, label)).collect();
    obstacles.extend(index.lacking.iter().map(|node| format!("{node} has no shard, so load the file again")));
    obstacles.dedup();
    if !obstacles.is_empty() {
        bail!("cannot roll {} back to {label:?}: {}. Nothing was changed", index.key, obstacles.join("; "));
    }

    let progress = Progress::new(common);
    let reports = primaries.each(|node| {
        let parts = index.parts_on(&node.name);
        let roll_back = |part: &Part| {
            let mut task = progress.task(node.about(&index.key));
            let reply =
                node.run_job(redis::cmd("RECO.ROLLBACK").arg(&part.key).arg(label), &part.key, &mut task);
            let report = reply.and_then(Report::read);
            (part.node.clone(), report.unwrap_or_else(|error| Report::failed(&part.key, node.blame(&error))))
        };
        parts.into_iter().map(roll_back).collect::<Vec<_>>()
    });
    Ok(outcome::conclude(&[Outcome::of(&index.key, reports.concat())], Vec::new(), common.json))
}
