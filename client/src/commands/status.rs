//! `reco status`: lists indexes with their sizes and states.

use crate::flags::Common;
use crate::output;
use anyhow::Result;
use reco_client::caller::Silent;
use reco_client::datasets::Dataset;
use reco_client::inspect::status::{self, Listing};
use reco_client::messages::{grouped, units};
use serde_json::{Value, json};
use std::process::ExitCode;

/// The arguments of `reco status`.
#[derive(clap::Args)]
pub struct Options {
    /// Keys of indexes or catalogues, or short names such as `swing` [default: all loaded indexes]
    #[arg(value_name = "INDEX")]
    indexes: Vec<String>,
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    let Listing { datasets, errors } = status::run(&common.client(&Silent), &options.indexes)?;
    if common.json {
        output::json_result(datasets.iter().map(as_json).collect::<Vec<_>>(), &errors);
    } else if datasets.is_empty() {
        output::say("no indexes");
    } else {
        let headings = [
            Some("INDEX"),
            Some("VERSION"),
            Some(">ROWS"),
            Some(">AGE"),
            Some(">TTL"),
            Some(">MEMORY"),
            Some("STATE"),
            datasets.iter().any(|dataset| dataset.blocked() > 0).then_some(">BLOCKED"),
        ];
        output::table_of_some(headings, datasets.iter().map(as_row));
        print_faults(&datasets);
    }
    Ok(output::conclude(&errors))
}

fn as_json(dataset: &Dataset) -> Value {
    let versions = dataset.current_versions();
    let only_version = if versions.len() == 1 { versions.first() } else { None };
    let mut fields = json!({
        "index": dataset.key,
        "version": only_version,
        "rows": dataset.rows(),
        "age": dataset.age(),
        "ttl": dataset.ttl(),
        "bytes": dataset.bytes(),
        "blocked": dataset.blocked(),
        "state": dataset.state().name(),
        "faults": dataset.faults().iter().map(ToString::to_string).collect::<Vec<_>>(),
        "nodes": dataset.parts,
    });
    // An object without a `type` is a loaded index.
    if !dataset.kind().is_loaded() {
        fields["type"] = json!(dataset.kind());
    }
    fields
}

fn as_row(dataset: &Dataset) -> [String; 8] {
    let versions = dataset.current_versions();
    [
        dataset.key.clone(),
        if versions.is_empty() { "-".into() } else { versions.join(",") },
        dataset.rows().to_string(),
        dataset.age().map_or("-".into(), units::duration),
        dataset.ttl().map_or("none".into(), units::duration),
        units::size(dataset.bytes()),
        dataset.state().name().into(),
        dataset.blocked().to_string(),
    ]
}

/// Prints a line for each distinct fault, with the keys of the datasets that have it.
fn print_faults(datasets: &[Dataset]) {
    let mut faults = Vec::new();
    for dataset in datasets {
        faults.extend(dataset.faults().into_iter().map(|fault| (dataset.key.as_str(), fault)));
    }
    for (keys, fault) in grouped(faults) {
        output::say(&format!("{}: {fault}", keys.join(", ")));
    }
}
