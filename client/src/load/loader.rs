//! Starts loads on every primary, and waits for them.

use super::requests::Request;
use super::shards;
use super::trial::Trial;
use crate::common::Common;
use crate::copies::Copies;
use crate::outcome::Outcome;
use crate::output::{self, Progress};
use crate::server::{Node, Primaries};
use crate::spread::Spread;
use crate::survey::Survey;
use anyhow::{Result, bail};
use reco_core::index::Description;
use reco_protocol::options::LoadOptions;
use reco_protocol::reports::{Report, Status};
use reco_protocol::target::Target;
use std::collections::BTreeSet;

pub struct Loader<'a> {
    pub primaries: Primaries,
    pub common: &'a Common,
    pub progress: &'a Progress,
}

/// Queues loads on one node with these options, and gives their first reports.
pub type Start<'a> = dyn Fn(&mut Node, &LoadOptions) -> Result<Vec<Report>> + Sync + 'a;
/// A node's name, and its reports.
type NodeReports = (String, Vec<Report>);

impl Loader<'_> {
    /// Whether each index goes whole to the primary that owns its key, in place of a shard to each.
    pub fn has_owners(&self, indexes: &[Description]) -> bool {
        self.primaries.is_cluster && indexes.iter().all(Description::stays_whole)
    }

    fn spread(&self) -> Spread {
        Spread::new(&self.primaries, self.common.copies.as_ref())
    }

    /// A server keeps the current version's choices by itself. But a new primary or a missing copy has no current
    /// version, so there the load must name them.
    pub fn spell_out_current_choices(&mut self, request: &mut Request) {
        let has_parts = self.primaries.is_cluster || self.common.copies.is_some();
        if !has_parts || !request.target.keeps_current_choices() {
            return;
        }
        // If no primary answers, the load says so.
        let Ok(survey) = Survey::take(&mut self.primaries, self.common) else { return };
        let index = survey.get(&request.description().key);
        let newest = index.and_then(|index| index.infos().max_by_key(|info| info.published_at));
        if let Some(current) = newest.and_then(|info| info.current_choices()) {
            (request.target, request.options) = request.target.spelled_out(&request.options, current);
        }
    }

    /// Gives an outcome for each target, and then for any other index that `start` turns out to load.
    pub fn load(&mut self, targets: &[Target], options: &LoadOptions, start: &Start) -> Vec<Outcome> {
        // A pipe, or the files before this one, can have taken any time.
        self.primaries.refresh();
        let indexes: Vec<_> = targets.iter().map(|target| target.description(options)).collect();
        if let Some(copies) = &self.common.copies {
            return self.load_copies(copies, &indexes, options, start);
        }
        if !self.primaries.is_cluster || self.has_owners(&indexes) {
            return self.run(&indexes, options, start);
        }
        let survey = Survey::take(&mut self.primaries, self.common).ok();
        let trial = Trial { targets, options, survey: survey.as_ref() };
        let for_shards = LoadOptions { max_change: None, ..options.clone() };
        if options.dry_run || trial.is_needed() {
            let mut outcomes =
                self.run(&indexes, &LoadOptions { dry_run: true, ..for_shards.clone() }, start);
            let forbids_loading = trial.judge(&mut outcomes);
            if forbids_loading && !options.dry_run && outcomes.len() > 1 {
                self.progress.warn("none of the day's files was loaded; load the checked ones by name");
            }
            if forbids_loading || options.dry_run {
                return outcomes;
            }
        }
        self.run(&indexes, &for_shards, start)
    }

    /// Each primary loads its own copies, one after another. A missing copy has no current version by which to
    /// judge the file, so it waits for the verdict of the others.
    fn load_copies(
        &mut self,
        copies: &Copies,
        indexes: &[Description],
        options: &LoadOptions,
        start: &Start,
    ) -> Vec<Outcome> {
        let keys: Vec<_> = indexes.iter().map(|index| index.key.clone()).collect();
        let existing: BTreeSet<_> = self.primaries.index_keys().into_iter().collect();
        let has = |tag: &str, key: &str| existing.contains(&format!("{tag}{key}"));
        let known: Vec<_> = keys.iter().filter(|key| copies.tags().iter().any(|tag| has(tag, key))).collect();
        let (judging, waiting): (Vec<_>, Vec<_>) =
            copies.tags().iter().partition(|tag| known.iter().all(|key| has(tag, key)));

        let mut by_copy = self.load_under(&judging, &keys, options, start);
        let is_refused =
            by_copy.iter().flat_map(|(_, reports)| reports).any(|report| report.status == Status::Refused);
        let held_back = |_: &mut Node, _: &LoadOptions| {
            bail!("this missing copy was left out, since the others refused a file")
        };
        let start_waiting: &Start = if is_refused { &held_back } else { start };
        by_copy.extend(self.load_under(&waiting, &keys, options, start_waiting));
        by_index(&keys, &by_copy, &self.spread())
    }

    fn load_under(
        &mut self,
        tags: &[&String],
        keys: &[String],
        options: &LoadOptions,
        start: &Start,
    ) -> Vec<NodeReports> {
        let load_on = |node: &mut Node| {
            let mut by_copy = Vec::new();
            for tag in tags {
                if node.owns(tag) {
                    let keys: Vec<_> = keys.iter().map(|key| format!("{tag}{key}")).collect();
                    let options =
                        LoadOptions { prefix: format!("{tag}{}", options.prefix), ..options.clone() };
                    let reports = load_and_follow(node, &keys, &options, start, self.progress);
                    by_copy.push((node.name.clone(), reports));
                }
            }
            by_copy
        };
        self.primaries.each(load_on).concat()
    }

    fn run(&mut self, indexes: &[Description], options: &LoadOptions, start: &Start) -> Vec<Outcome> {
        let keys: Vec<_> = indexes.iter().map(|index| index.key.clone()).collect();
        let mut shard_copies = Vec::new();
        if self.primaries.is_cluster && !options.dry_run {
            shard_copies =
                keys.iter().map(|key| shards::spread(&mut self.primaries, key, self.progress)).collect();
        }

        let has_owners = self.has_owners(indexes);
        let load_on = |node: &mut Node| {
            (node.name.clone(), load_and_follow(node, &keys, options, start, self.progress))
        };
        let mut load_where = |is_due: &(dyn Fn(&Node) -> bool + Sync)| -> Vec<NodeReports> {
            self.primaries.each(|node| is_due(node).then(|| load_on(node))).into_iter().flatten().collect()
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

        let outcomes = by_index(&keys, &by_node, &self.spread());
        for (outcome, copies) in outcomes.iter().zip(&shard_copies) {
            if outcome
                .reports
                .iter()
                .all(|(_, report)| report.job.is_none() || report.status == Status::Refused)
            {
                shards::withdraw(&mut self.primaries, copies);
            }
        }
        outcomes
    }
}

/// If the loads cannot be started, each of `keys` has failed.
fn load_and_follow(
    node: &mut Node,
    keys: &[String],
    options: &LoadOptions,
    start: &Start,
    progress: &Progress,
) -> Vec<Report> {
    let mut reports = start(node, options)
        .unwrap_or_else(|error| keys.iter().map(|key| Report::failed(key, format!("{error:#}"))).collect());
    node.follow(&mut reports, progress);
    reports
}

fn by_index(keys: &[String], by_node: &[NodeReports], spread: &Spread) -> Vec<Outcome> {
    let key_of = |report: &Report| match spread.index_of(&report.index) {
        // A key may end in a hash tag of its own, as a shard's does.
        Some(key) if spread.copies().is_some() || !keys.contains(&report.index) => key.into(),
        _ => report.index.clone(),
    };
    let reported = by_node.iter().flat_map(|(_, reports)| reports).map(key_of);
    let outcome = |key: String| {
        let on_node = |(node, reports): &NodeReports| {
            let missing = Report { status: Status::Missing, index: key.clone(), ..Report::default() };
            (node.clone(), reports.iter().find(|report| key_of(report) == key).cloned().unwrap_or(missing))
        };
        Outcome::of(&key, by_node.iter().map(on_node).collect(), spread)
    };
    output::distinct(keys.iter().cloned().chain(reported)).into_iter().map(outcome).collect()
}
