//! Has every primary read the files under its own `reco.data-dir`.

use super::loader::Loader;
use super::requests::Request;
use super::shards;
use crate::input::STANDARD_INPUT;
use crate::names::without_shard;
use crate::outcome::Outcome;
use crate::output;
use crate::server::{Node, reply, with_hint};
use anyhow::{Context, Result, bail, ensure};
use reco_core::index::Description;
use reco_protocol::options::{LoadOptions, keyword};
use reco_protocol::presets::{KeyParts, Kind, Preset, Wanted};
use reco_protocol::reports::Status;
use reco_protocol::target::Target;
use std::path::Path;

impl Loader<'_> {
    pub(super) fn load_on_server(&mut self, requests: &[Request]) -> Result<Vec<Outcome>> {
        let paths: Vec<_> = requests.iter().map(path_on_server).collect::<Result<_>>()?;
        let mut outcomes = Vec::new();
        for (request, path) in requests.iter().zip(paths) {
            outcomes.extend(self.load(
                std::slice::from_ref(&request.target),
                &request.options,
                &|node, options| {
                    let reply = node.call(redis::Cmd::new().arg(request.target.words(path, options)))?;
                    Ok(vec![reply::map(reply)?])
                },
            ));
        }
        Ok(outcomes)
    }

    pub(super) fn load_day_on_server(
        &mut self,
        directory: &Path,
        date: &str,
        wanted: &Wanted,
        options: &LoadOptions,
    ) -> Result<Vec<Outcome>> {
        let mut presets = Preset::nightly(wanted.kind);
        let usual = presets.len();
        if wanted.all && self.primaries.is_cluster && self.common.copies.is_none() {
            // Their shards need the same care as those of the nine, if the day has their files.
            presets.extend(self.other_presets(wanted, &options.prefix));
        }
        let targets: Vec<_> = presets.into_iter().map(Target::Preset).collect();
        let indexes: Vec<_> = targets.iter().map(|target| target.description(options)).collect();
        shards::require_no_covered_key(&mut self.primaries, &indexes)?;
        self.require_no_shards_at_risk(&indexes)?;

        let progress = self.progress;
        let mut outcomes = self.load(&targets, options, &|node, options| {
            let mut command = redis::cmd("RECO.LOADALL");
            command.arg(directory.as_os_str().as_encoded_bytes()).arg(keyword::DATE).arg(date);
            command.arg(wanted.kind.map(|kind| (keyword::KIND, kind.name())));
            command.arg(wanted.all.then_some(keyword::ALL)).arg(options.words());
            // The search for the files is a job with no key.
            let mut task = progress.task(node.about("the directory"));
            reply::maps(node.run_job(&command, "", &mut task)?)
        });
        let others = outcomes.split_off(usual);
        outcomes.extend(others.into_iter().filter(|other| other.total.status != Status::Missing));

        let notes = self.primaries.each(|node| notes_of_search(node, &outcomes).unwrap_or_default());
        for note in output::distinct(notes.concat()) {
            progress.warn(&with_hint(&note));
        }
        Ok(outcomes)
    }

    /// The indexes that are named as the nine are, and are not among them.
    fn other_presets(&mut self, wanted: &Wanted, prefix: &str) -> Vec<Preset> {
        let nine = Preset::nightly_keys(None, prefix);
        let mut keys =
            output::distinct(self.primaries.index_keys().iter().map(|key| without_shard(key).into()));
        keys.retain(|key| !nine.contains(key));
        let preset = |key: &String| {
            let parts = KeyParts::of(key).filter(|parts| parts.prefix == prefix)?;
            let kind = Kind::named(parts.kind).filter(|&kind| wanted.kind.is_none_or(|only| only == kind))?;
            Some(Preset { kind, name: parts.name.into() })
        };
        keys.iter().filter_map(preset).collect()
    }

    /// `RECO.LOADALL` starts all of a node's loads at once, so no owner can go first.
    fn require_no_shards_at_risk(&mut self, indexes: &[Description]) -> Result<()> {
        if !self.has_owners(indexes) || self.common.copies.is_some() {
            return Ok(());
        }
        let keys = indexes.iter().map(|index| index.key.as_str());
        let sharded: Vec<_> = keys.filter(|key| shards::exist(&mut self.primaries, key)).collect();
        ensure!(
            sharded.is_empty(),
            "a failed load of the whole day would lose the shards of {}; this once, load each file by name, \
             or leave out --server-side. Nothing was changed",
            sharded.join(", ")
        );
        Ok(())
    }
}

fn path_on_server(request: &Request) -> Result<&str> {
    let [path] = &request.paths[..] else {
        bail!("--server-side takes one file or directory for an index; put the parts in a directory");
    };
    ensure!(
        path != Path::new(STANDARD_INPUT),
        "the server cannot read standard input; leave out --server-side"
    );
    path.to_str().with_context(|| format!("{path:?} is not UTF-8"))
}

/// The job that looked for the day's files tells which it passed over, and is kept only if it did. Its
/// loads follow it at once, unless another client starts a job meanwhile.
fn notes_of_search(node: &mut Node, outcomes: &[Outcome]) -> Option<Vec<String>> {
    let reports = outcomes.iter().flat_map(|outcome| &outcome.reports).filter(|(name, _)| *name == node.name);
    let first_load = reports.filter_map(|(_, report)| report.job).min()?;
    let search = node.job(Some(first_load - 1)).ok()?;
    search.report.index.is_empty().then_some(search.report.lines.errors)
}
