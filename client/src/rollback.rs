//! `reco rollback`.

use crate::common::Common;
use crate::outcome::{self, Outcome};
use crate::server::Primaries;
use crate::survey::Survey;
use crate::versions::{self, Choice};
use anyhow::{Result, anyhow, ensure};
use reco_protocol::options::keyword;
use reco_protocol::reports::Report;
use std::fmt::Display;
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
    let refusal = |error: &dyn Display| {
        let target = options.label.as_ref().map(|label| format!(" to {label:?}")).unwrap_or_default();
        anyhow!("cannot roll {} back{target}: {error}. Nothing was changed", index.key)
    };
    let labels = versions::labels(&survey, index, choice).map_err(|error| refusal(&error))?;
    let mut roll_back = |option: Option<&str>| {
        index.run_jobs::<Report>(&mut primaries, &common.progress(), |part| {
            redis::cmd("RECO.ROLLBACK").arg(&part.key).arg(labels[&part.key]).arg(option).clone()
        })
    };
    // One primary may find a key of the application's in its way, and the others none.
    if index.parts.len() > 1 && !options.overwrite {
        let dry_runs = roll_back(Some(keyword::DRYRUN)).into_iter();
        let failures = dry_runs.filter_map(|(part, result)| Some((index.place_of(part), result.err()?)));
        let errors = index.spread.merge(failures).join("; ").replace(". Nothing was changed", "");
        ensure!(errors.is_empty(), refusal(&errors));
    }
    let results = roll_back(options.overwrite.then_some(keyword::OVERWRITE));
    let reports = results.into_iter().map(|(part, result)| {
        (part.node.clone(), result.unwrap_or_else(|error| Report::failed(&part.key, error)))
    });
    Ok(outcome::conclude(
        &[Outcome::of(&index.key, reports.collect(), &survey.spread)],
        Vec::new(),
        common.json,
    ))
}
