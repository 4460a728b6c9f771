//! Chooses the files and the way to load them, and prints what happened.

use super::loader::Loader;
use super::options::Options;
use super::{files, shards};
use crate::common::Common;
use crate::names;
use crate::outcome::{self, Outcome};
use crate::server::Primaries;
use anyhow::{Context, Result, bail, ensure};
use reco_ingest::files::file_name;
use reco_ingest::presets::{date_in, time_label};
use reco_ingest::reports::{Report, Status};
use std::process::ExitCode;

/// The keys that `--expect` names, which must be among those to load.
fn expected<'a>(given: &[String], keys: &'a [String]) -> Result<Vec<&'a str>> {
    let keys = || keys.iter().map(String::as_str);
    let mut expected = Vec::new();
    for name in given {
        match name.as_str() {
            "all" => expected.extend(keys()),
            name => expected.push(names::resolve(name, keys())?.with_context(|| {
                format!(
                    "--expect {name:?} is none of the indexes to load: {}",
                    keys().collect::<Vec<_>>().join(", ")
                )
            })?),
        }
    }
    Ok(expected)
}

pub fn run(options: &Options, common: &Common) -> Result<ExitCode> {
    let presets = options.presets()?;
    let date = options.date();
    let prefix = common.prefix.as_deref().unwrap_or_default();
    let keys: Vec<_> = presets.iter().map(|preset| preset.index_key(prefix)).collect();
    let expected = expected(&options.expect, &keys)?;
    let mut primaries = Primaries::find_writable(&common.connection)?;

    let mut load_options = options.settings.load_options(prefix);
    if options.file.as_ref().is_some_and(|file| date_in(&file_name(file)).is_none()) {
        // Left to the primaries, each would take the label from its own clock.
        load_options.version.get_or_insert_with(|| time_label(jiff::Timestamp::now()));
    }
    let loader = Loader { presets: &presets, options: load_options, progress: common.progress() };
    if options.server_side && options.file.is_none() && loader.has_owners(&primaries) {
        // `RECO.LOADALL` starts all of a node's loads at once, so no owner can go first.
        let sharded: Vec<_> =
            keys.iter().map(String::as_str).filter(|key| shards::exist(&mut primaries, key)).collect();
        ensure!(
            sharded.is_empty(),
            "a failed load of the whole day would lose the shards of {}; this once, load each file by name, \
             or leave out --server-side. Nothing was changed",
            sharded.join(", ")
        );
    }
    let outcomes = match &options.file {
        _ if options.server_side => loader.load_on_server(&mut primaries, options, &date),
        Some(file) => loader.upload(&mut primaries, vec![Some(file.clone())]),
        None => loader.upload(&mut primaries, files::of_day(options.directory(), &date, &presets)?),
    };

    if options.server_side && outcomes.iter().all(Outcome::has_no_job) {
        // The command itself failed, in the same words for each index.
        bail!("{}", outcomes[0].total.error.as_deref().unwrap_or("the server started no load"));
    }

    let is_missed =
        |total: &&Report| total.status == Status::Missing && expected.contains(&total.index.as_str());
    let missed = outcomes.iter().map(|outcome| &outcome.total).filter(is_missed);
    let missed = missed.map(|total| format!("{} is expected, but has no file for {date}", total.index));
    Ok(outcome::conclude(&outcomes, missed.collect(), common.json))
}
