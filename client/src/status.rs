//! `reco status`.

use crate::common::Common;
use crate::index::Index;
use crate::live::LiveIndex;
use crate::output::{self, units};
use crate::server::Primaries;
use crate::survey::Survey;
use anyhow::Result;
use serde_json::json;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Options {
    /// Index keys, or short names such as `swing` [default: all but the live ones]
    #[arg(value_name = "INDEX")]
    indexes: Vec<String>,
}

fn as_json(index: &Index) -> serde_json::Value {
    let versions = index.current_versions();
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
    let versions = index.current_versions();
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

fn live_as_json(index: &LiveIndex) -> serde_json::Value {
    json!({
        "index": index.key,
        "version": null,
        "rows": index.rows(),
        "age": null,
        "ttl": index.ttl(),
        "bytes": index.bytes(),
        "state": index.state(),
        "faults": Vec::from_iter(index.fault()),
        "nodes": index.parts,
        "type": "live",
    })
}

fn live_as_row(index: &LiveIndex) -> [String; 7] {
    [
        index.key.clone(),
        "-".into(),
        index.rows().to_string(),
        "-".into(),
        index.ttl().map_or("none".into(), units::duration),
        units::size(index.bytes()),
        index.state().into(),
    ]
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    let mut primaries = Primaries::find(&common.connection)?;
    let survey = Survey::take(&mut primaries, common)?;
    let (mut live, mut others) = (Vec::new(), Vec::new());
    for name in &options.indexes {
        match LiveIndex::find(name, &mut primaries, common) {
            Some(index) => live.push(index),
            None => others.push(name.clone()),
        }
    }
    let indexes = if others.is_empty() && !live.is_empty() { Vec::new() } else { survey.select(&others)? };
    let errors = survey.errors();
    if common.json {
        let all = indexes.into_iter().map(as_json).chain(live.iter().map(live_as_json));
        output::json_result(all.collect::<Vec<_>>(), &errors);
    } else if indexes.is_empty() && live.is_empty() {
        output::say("no indexes");
    } else {
        let headings = ["INDEX", "VERSION", ">ROWS", ">AGE", ">TTL", ">MEMORY", "STATE"];
        output::table(headings, indexes.iter().copied().map(as_row).chain(live.iter().map(live_as_row)));
        let faults = indexes.iter().flat_map(|index| {
            index.faults_of_parts().into_iter().map(|(_, fault)| (index.key.as_str(), fault))
        });
        let faults_of_live = live.iter().filter_map(|index| Some((index.key.as_str(), index.fault()?)));
        for (keys, fault) in output::grouped(faults.chain(faults_of_live)) {
            output::say(&format!("{}: {fault}", keys.join(", ")));
        }
    }
    Ok(output::conclude(&errors))
}
