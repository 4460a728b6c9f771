//! `reco status`.

use crate::common::Common;
use crate::index::Index;
use crate::output::{self, units};
use crate::server::Primaries;
use crate::survey::Survey;
use anyhow::Result;
use serde_json::json;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Options {
    /// Index keys, or short names such as `swing` [default: all]
    #[arg(value_name = "INDEX")]
    indexes: Vec<String>,
}

fn as_json(index: &Index) -> serde_json::Value {
    let versions = index.live_versions();
    let only_version = if versions.len() == 1 { versions.first() } else { None };
    json!({
        "index": index.key,
        "version": only_version,
        "rows": index.rows(),
        "age": index.age(),
        "ttl": index.ttl(),
        "bytes": index.bytes(),
        "state": index.state(),
        "faults": index.faults_of_parts().into_iter().map(|(_, fault)| fault).collect::<Vec<_>>(),
        "nodes": index.parts,
    })
}

fn as_row(index: &Index) -> [String; 7] {
    let versions = index.live_versions();
    [
        index.key.clone(),
        if versions.is_empty() { "-".into() } else { versions.join(",") },
        index.rows().to_string(),
        index.age().map_or("-".into(), units::duration),
        index.ttl().map_or("none".into(), units::duration),
        units::size(index.bytes()),
        index.state().into(),
    ]
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    let survey = Survey::take(&mut Primaries::find(&common.connection)?, common)?;
    let (indexes, errors) = (survey.select(&options.indexes)?, survey.errors());
    if common.json {
        output::json_result(indexes.into_iter().map(as_json).collect::<Vec<_>>(), &errors);
    } else if indexes.is_empty() {
        output::say("no indexes");
    } else {
        let headings = ["INDEX", "VERSION", ">ROWS", ">AGE", ">TTL", ">MEMORY", "STATE"];
        output::table(headings, indexes.iter().copied().map(as_row));
        let faults = indexes.iter().flat_map(|index| {
            index.faults_of_parts().into_iter().map(|(_, fault)| (index.key.as_str(), fault))
        });
        for (keys, fault) in output::grouped(faults) {
            output::say(&format!("{}: {fault}", keys.join(", ")));
        }
    }
    Ok(output::conclude(&errors))
}
