//! `reco load`.

#[path = "../../../src/ingest/decompress.rs"]
mod decompress;
mod files;
mod options;
mod payload;
mod shards;
mod upload;

pub use options::Options;

use crate::Common;
use crate::names::{self, Family};
use crate::outcome::{self, Outcome};
use crate::output::Progress;
use crate::server::{Node, Primaries, Report, reply};
use anyhow::{Context, Result, bail, ensure};
use options::{Settings, file_name};
use std::process::ExitCode;

struct Loader<'a> {
    families: &'a [Family],
    prefix: &'a str,
    settings: &'a Settings,
    /// The settings, as the load commands take them.
    words: Vec<String>,
    progress: Progress,
}

impl Loader<'_> {
    /// Whether each index goes whole to the primary that owns its key, in place of a shard to each.
    fn has_owners(&self, primaries: &Primaries) -> bool {
        primaries.is_cluster && (self.settings.no_keys || names::hash_tag(self.prefix).is_some())
    }

    /// Has `start` queue a job for each family on every primary, and waits for them all.
    fn load(
        &self,
        primaries: &mut Primaries,
        families: &[Family],
        start: impl Fn(&mut Node) -> Result<Vec<Report>> + Sync,
    ) -> Vec<Outcome> {
        let keys: Vec<_> = families.iter().map(|family| family.key(self.prefix)).collect();
        let needs_shards = primaries.is_cluster && !self.settings.dry_run;
        let spread = |key: &String| match needs_shards {
            true => shards::spread(primaries, key, &self.progress),
            false => Vec::new(),
        };
        let copies: Vec<_> = keys.iter().map(spread).collect();

        let has_owners = self.has_owners(primaries);
        let load_on = |node: &mut Node| {
            let started = start(node).and_then(|reports| {
                ensure!(
                    reports.len() == keys.len(),
                    "{} knows other nightly files than this client",
                    node.name
                );
                Ok(reports)
            });
            let mut reports = started.unwrap_or_else(|error| {
                keys.iter().map(|key| Report::failed(key, format!("{error:#}"))).collect()
            });
            node.follow(&mut reports, &self.progress);
            (node.name.clone(), reports)
        };
        let mut load_where = |is_due: &(dyn Fn(&Node) -> bool + Sync)| -> Vec<_> {
            primaries.each(|node| is_due(node).then(|| load_on(node))).into_iter().flatten().collect()
        };
        let by_node = match &keys[..] {
            // The others drop their shards and row keys, which must wait until the index has its home.
            [key] if has_owners => {
                let mut by_node = load_where(&|node| node.owns(key));
                if by_node.iter().all(|(_, reports)| reports[0].has_succeeded()) {
                    by_node.extend(load_where(&|node| !node.owns(key)));
                }
                by_node
            }
            _ => load_where(&|_| true),
        };

        let outcome = |(place, key): (usize, &String)| {
            let reports: Vec<_> =
                by_node.iter().map(|(node, all)| (node.clone(), all[place].clone())).collect();
            if reports.iter().all(|(_, report)| report.job.is_none() || report.status == "refused") {
                shards::withdraw(primaries, &copies[place]);
            }
            Outcome::of(key, reports, primaries.nodes.len())
        };
        keys.iter().enumerate().map(outcome).collect()
    }

    fn load_on_server(&self, primaries: &mut Primaries, options: &Options, date: &str) -> Vec<Outcome> {
        let mut command = redis::Cmd::new();
        if let Some(file) = &options.file {
            let Family { kind, name } = &self.families[0];
            command
                .arg(kind.load_command())
                .arg(file.as_os_str().as_encoded_bytes())
                .arg(name)
                .arg(&self.words);
            return self.load(primaries, self.families, |node| Ok(vec![reply::map(node.call(&command)?)?]));
        }
        command.arg("RECO.LOADALL").arg(options.directory().as_os_str().as_encoded_bytes());
        command.arg("DATE").arg(date).arg(&self.words);
        if let Some(kind) = options.only_kind() {
            command.arg("KIND").arg(kind.name());
        }
        self.load(primaries, self.families, |node| {
            // The search for the files is a job with no key.
            let mut task = self.progress.task(node.about("the directory"));
            reply::maps(node.run_job(&command, "", &mut task)?)
        })
    }
}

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
    let (families, date) = (options.families()?, options.date());
    let prefix = common.prefix.as_deref().unwrap_or_default();
    let keys: Vec<_> = families.iter().map(|family| family.key(prefix)).collect();
    let expected = expected(&options.expect, &keys)?;
    let mut primaries = Primaries::find_writable(&common.connection)?;

    let mut settings = options.settings.clone();
    if options.file.as_ref().is_some_and(|file| names::date_in(&file_name(file)).is_none()) {
        // Left to the primaries, each would take the label from its own clock.
        settings.version.get_or_insert_with(|| jiff::Timestamp::now().strftime("%Y%m%dT%H%M%SZ").to_string());
    }
    let (words, progress) = (settings.words(prefix), Progress::new(common));
    let loader = Loader { families: &families, prefix, settings: &settings, words, progress };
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
        None => loader.upload(&mut primaries, files::of_day(options.directory(), &date, &families)?),
    };

    if options.server_side && outcomes.iter().all(Outcome::has_no_job) {
        // The command itself failed, in the same words for each index.
        bail!("{}", outcomes[0].total.error.as_deref().unwrap_or("the server started no load"));
    }

    let is_missed = |total: &&Report| total.status == "missing" && expected.contains(&total.index.as_str());
    let missed = outcomes.iter().map(|outcome| &outcome.total).filter(is_missed);
    let missed = missed.map(|total| format!("{} is expected, but has no file for {date}", total.index));
    Ok(outcome::conclude(&outcomes, missed.collect(), common.json))
}
