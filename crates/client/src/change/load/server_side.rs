//! Has every primary read the files under its own `reco.data-dir`, so that nothing is uploaded.

use super::loader::Loader;
use super::requests::{DayOfFiles, Request};
use super::shards;
use crate::caller::require_not_cancelled;
use crate::change::outcome::Outcome;
use crate::connection::reply;
use crate::datasets::names::without_shard;
use crate::input::STANDARD_INPUT;
use crate::messages::{distinct, with_hint};
use crate::servers::{Node, Primaries};
use anyhow::{Context, Result, bail, ensure};
use reco_core::index::Description;
use reco_protocol::options::{LoadOptions, keyword};
use reco_protocol::presets::{KeyParts, Kind, Preset, Wanted};
use reco_protocol::reports::Status;
use reco_protocol::target::Target;
use std::path::{Path, PathBuf};

/// Loads the files that the requests name, one after another.
pub fn load_files(loader: &mut Loader, requests: &[Request]) -> Result<Vec<Outcome>> {
    let paths: Vec<_> =
        requests.iter().map(|request| path_on_server(&request.paths)).collect::<Result<_>>()?;
    let mut outcomes = Vec::new();
    for (request, path) in requests.iter().zip(paths) {
        require_not_cancelled(loader.client.cancellation)?;
        let start = |node: &mut Node, options: &LoadOptions| {
            let reply = node.call(redis::Cmd::new().arg(request.target.words(path, options)))?;
            Ok(vec![reply::map(reply)?])
        };
        outcomes.extend(loader.load(std::slice::from_ref(&request.target), &request.options, &start));
    }
    Ok(outcomes)
}

/// Loads a day's files with `RECO.LOADALL`. Returns an outcome for each nightly preset of the wanted kind, and then for
/// each other index that had a file.
pub fn load_day(loader: &mut Loader, day: &DayOfFiles, options: &LoadOptions) -> Result<Vec<Outcome>> {
    let DayOfFiles { directory, date, wanted, .. } = day;
    let mut presets = Preset::nightly(wanted.kind);
    let nightly_count = presets.len();
    if wanted.all && loader.primaries.is_cluster && !loader.makes_copies() {
        // The day may have files for the other presets that the cluster holds. Their shards must then be guarded as
        // those of the nightly ones are.
        presets.extend(other_presets(&mut loader.primaries, wanted, &options.prefix));
    }
    let targets: Vec<_> = presets.into_iter().map(Target::Preset).collect();
    let indexes: Vec<_> = targets.iter().map(|target| target.description(options)).collect();
    shards::require_no_covered_key(&mut loader.primaries, &indexes)?;
    require_no_shards_at_risk(loader, &indexes)?;

    let observer = loader.client.observer;
    let mut outcomes = loader.load(&targets, options, &|node, options| {
        let mut command = redis::cmd("RECO.LOADALL");
        command.arg(directory.as_os_str().as_encoded_bytes()).arg(keyword::DATE).arg(date);
        command.arg(wanted.kind.map(|kind| (keyword::KIND, kind.name())));
        command.arg(wanted.all.then_some(keyword::ALL)).arg(options.words());
        // The command blocks until its search for the files ends. That search is a job whose key is empty.
        let mut task = observer.task(node.about("the directory"));
        reply::maps(node.run_job(&command, "", &mut *task)?)
    });
    let others = outcomes.split_off(nightly_count);
    outcomes.extend(others.into_iter().filter(|other| other.total.status != Status::Missing));

    let notes = loader.primaries.each(|node| notes_of_search(node, &outcomes).unwrap_or_default());
    for note in distinct(notes.concat()) {
        observer.warn(&with_hint(&note));
    }
    Ok(outcomes)
}

/// Lists the presets of the wanted kind that the primaries hold under `prefix`, apart from the nine nightly ones.
fn other_presets(primaries: &mut Primaries, wanted: &Wanted, prefix: &str) -> Vec<Preset> {
    let nightly = Preset::nightly_keys(None, prefix);
    let mut keys = distinct(primaries.index_keys().iter().map(|key| without_shard(key).into()));
    keys.retain(|key| !nightly.contains(key));
    let preset = |key: &String| {
        let parts = KeyParts::of(key).filter(|parts| parts.prefix == prefix)?;
        let kind = Kind::named(parts.kind).filter(|&kind| wanted.kind.is_none_or(|only| only == kind))?;
        Some(Preset { kind, name: parts.name.into() })
    };
    keys.iter().filter_map(preset).collect()
}

/// Fails if a day's load would replace the shards of an index by a whole index. The other primaries must not drop their
/// shards before the owner has loaded the file, but `RECO.LOADALL` gives no way to let each index's owner go first.
fn require_no_shards_at_risk(loader: &mut Loader, indexes: &[Description]) -> Result<()> {
    if !loader.has_owners(indexes) || loader.makes_copies() {
        return Ok(());
    }
    let keys = indexes.iter().map(|index| index.key.as_str());
    let sharded: Vec<_> = keys.filter(|key| shards::exist(&mut loader.primaries, key)).collect();
    ensure!(
        sharded.is_empty(),
        "a failed load of the whole day would lose the shards of {}; this once, load each file by name, \
         or leave out --server-side. Nothing was changed",
        sharded.join(", ")
    );
    Ok(())
}

/// Returns the one path of a load, or fails if the server could not read the load's files by itself.
pub fn path_on_server(paths: &[PathBuf]) -> Result<&str> {
    let [path] = paths else {
        bail!("--server-side takes one file or directory; put the parts in a directory");
    };
    ensure!(
        path != Path::new(STANDARD_INPUT),
        "the server cannot read standard input; leave out --server-side"
    );
    path.to_str().with_context(|| format!("{path:?} is not UTF-8"))
}

/// Fetches a node's notes on the day's files that `RECO.LOADALL` has passed over.
///
/// They are in the report of the job that searched for the files, which the server keeps only if it has such notes.
/// The reply does not give that job's number. It is the one before the first load's, unless another client started a
/// job in between, and then the notes are missed.
fn notes_of_search(node: &mut Node, outcomes: &[Outcome]) -> Option<Vec<String>> {
    let own_parts = outcomes.iter().flat_map(|outcome| &outcome.parts).filter(|part| part.node == node.name);
    let first_load = own_parts.filter_map(|part| part.report.job).min()?;
    let search = node.job(Some(first_load - 1)).ok()?;
    search.report.index.is_empty().then_some(search.report.lines.errors)
}
