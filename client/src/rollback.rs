//! `reco rollback`.

use crate::common::Common;
use crate::outcome::{self, Outcome};
use crate::server::Primaries;
use crate::survey::Survey;
use crate::versions::{self, Choice};
use anyhow::{Result, anyhow};
use reco_ingest::options::keyword;
use reco_ingest::reports::Report;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Options {
    /// An index key, or a short name such as `swing`
    index: String,
    /// [default: the version loaded before the live one]
    #[arg(value_name = "VERSION")]
    label: Option<String>,
    /// Replace even the keys that are not the index's own, and do not hold a list of ids
    #[arg(long)]
    overwrite: bool,
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    let mut primaries = Primaries::find_writable(&common.connection)?;
    let survey = Survey::take(&mut primaries, common)?;
    let index = survey.find(&options.index)?;
    let choice = options.label.as_deref().map_or(Choice::Previous, Choice::Labelled);
    let labels = versions::labels(&survey, index, choice).map_err(|error| {
        let target = options.label.as_ref().map(|label| format!(" to {label:?}")).unwrap_or_default();
        anyhow!("cannot roll {} back{target}: {error}. Nothing was changed", index.key)
    })?;
    let overwrite = options.overwrite.then_some(keyword::OVERWRITE);
    let results = index.run_jobs(&mut primaries, &common.progress(), |part| {
        redis::cmd("RECO.ROLLBACK").arg(&part.key).arg(labels[&part.key]).arg(overwrite).clone()
    });
    let reports = results.into_iter().map(|(part, result)| {
        (part.node.clone(), result.unwrap_or_else(|error| Report::failed(&part.key, error)))
    });
    Ok(outcome::conclude(
        &[Outcome::of(&index.key, reports.collect(), &survey.spread)],
        Vec::new(),
        common.json,
    ))
}
