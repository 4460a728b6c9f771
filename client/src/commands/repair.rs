//! `reco repair`: rewrites the row keys that are missing or wrong, and mends split networks.

use crate::flags::Common;
use crate::output;
use anyhow::Result;
use reco_client::change::repair::{self, Repaired, RepairedNetwork, Repairs};
use reco_protocol::reports::Audit;
use serde_json::json;
use std::process::ExitCode;

/// The arguments of `reco repair`.
#[derive(clap::Args)]
pub struct Options {
    /// Index keys, or short names such as `swing`, or split networks [default: all]
    #[arg(value_name = "INDEX")]
    indexes: Vec<String>,
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    let Repairs { indexes, networks, errors } =
        repair::run(&common.client(&common.progress()), &options.indexes)?;
    if common.json {
        output::json(
            &json!({ "ok": errors.is_empty(), "errors": errors, "indexes": indexes, "networks": networks }),
        );
        return Ok(output::conclude(&errors));
    }
    if indexes.is_empty() && networks.is_empty() {
        output::say("no indexes");
    }
    if !networks.is_empty() {
        let as_row =
            |it: &RepairedNetwork| [it.network.clone(), it.status.name().into(), it.compared.to_string()];
        output::table(["NETWORK", "STATUS", ">COMPARED"], networks.iter().map(as_row));
    }
    if !indexes.is_empty() {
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
