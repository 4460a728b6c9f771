//! `reco repair`: rewrites the row keys that are missing or wrong.

use crate::flags::Common;
use crate::output;
use anyhow::Result;
use reco_client::change::repair::{self, Repaired, Repairs};
use reco_protocol::reports::Audit;
use std::process::ExitCode;

/// The arguments of `reco repair`.
#[derive(clap::Args)]
pub struct Options {
    /// Index keys, or short names such as `swing` [default: all]
    #[arg(value_name = "INDEX")]
    indexes: Vec<String>,
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    let Repairs { indexes, errors } = repair::run(&common.client(&common.progress()), &options.indexes)?;
    if common.json {
        output::json_result(&indexes, &errors);
    } else if indexes.is_empty() {
        output::say("no indexes");
    } else {
        let headings =
            ["INDEX", "STATUS", ">ROWS", ">MISSING", ">DIFFERENT", ">NO_TTL", ">STALE", ">REPAIRED"];
        output::table(headings, indexes.iter().map(as_row));
    }
    Ok(output::conclude(&errors))
}

fn as_row(Repaired { index, status, audit }: &Repaired) -> [String; 8] {
    let Audit { rows, missing, different, no_ttl, stale, repaired, .. } = audit;
    let cells: [&dyn ToString; 8] =
        [index, &status.name(), rows, missing, different, no_ttl, stale, repaired];
    cells.map(ToString::to_string)
}
