//! `reco repair`.

use crate::audit::{Mode, audit};
use crate::common::Common;
use crate::output;
use crate::server::Primaries;
use crate::survey::Survey;
use anyhow::Result;
use reco_core::index::State;
use reco_protocol::reports::Audit;
use serde::Serialize;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Options {
    /// Index keys, or short names such as `swing` [default: all]
    #[arg(value_name = "INDEX")]
    indexes: Vec<String>,
}

#[derive(Serialize)]
struct Repaired<'a> {
    index: &'a str,
    status: &'static str,
    #[serde(flatten)]
    audit: Audit,
}

impl Repaired<'_> {
    fn as_row(&self) -> [String; 8] {
        let Audit { rows, missing, different, no_ttl, stale, repaired, .. } = self.audit;
        let cells: [&dyn ToString; 8] =
            [&self.index, &self.status, &rows, &missing, &different, &no_ttl, &stale, &repaired];
        cells.map(ToString::to_string)
    }
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    let mut primaries = Primaries::find_writable(&common.connection)?;
    let survey = Survey::take(&mut primaries, common)?;
    let progress = common.progress();
    let mut errors = survey.errors();
    let mut results = Vec::new();
    let mut faults = Vec::new();
    for index in survey.select(&options.indexes)? {
        let (sum, failures) = audit(&mut primaries, index, Mode::Repair, &progress);
        // No repair mends these. The server has said so already of an outdated shard.
        let lasting: Vec<_> =
            index.faults_of_parts().into_iter().filter(|(state, _)| *state != "outdated").collect();
        let misses_parts = !survey.failures.is_empty() && index.is_spread();
        let status = match sum {
            None => "failed",
            Some(_) if misses_parts || !failures.is_empty() || !lasting.is_empty() => "partial",
            Some(sum) if sum.repaired > 0 || index.has_state(State::Interrupted) => "repaired",
            Some(_) => "intact",
        };
        results.push(Repaired { index: &index.key, status, audit: sum.unwrap_or_default() });
        errors.extend(failures);
        faults.extend(lasting.into_iter().map(|(_, fault)| (index.key.as_str(), fault)));
    }
    errors.extend(
        output::grouped(faults).into_iter().map(|(keys, fault)| format!("{}: {fault}", keys.join(", "))),
    );
    let errors = output::distinct(errors);
    if common.json {
        output::json_result(&results, &errors);
    } else if results.is_empty() {
        output::say("no indexes");
    } else {
        let headings =
            ["INDEX", "STATUS", ">ROWS", ">MISSING", ">DIFFERENT", ">NO_TTL", ">STALE", ">REPAIRED"];
        output::table(headings, results.iter().map(Repaired::as_row));
    }
    Ok(output::conclude(&errors))
}
