//! Starts a load on the right primaries, in the right order, and waits for its jobs.

use super::requests::Request;
use super::shards;
use super::trial::Trial;
use crate::caller::Observer;
use crate::change::outcome::{NodeReport, Outcome};
use crate::client::Client;
use crate::datasets::names::without_shard;
use crate::datasets::{Copies, Spread, Survey};
use crate::messages::distinct;
use crate::servers::{Node, Primaries};
use anyhow::{Result, bail};
use reco_core::index::Description;
use reco_protocol::options::LoadOptions;
use reco_protocol::reports::{Report, Status};
use reco_protocol::target::Target;
use std::collections::BTreeSet;

/// The coordinator of loads over all the primaries. It does not know how a file reaches a node; a [`Start`] does.
pub struct Loader<'a> {
    pub client: &'a Client<'a>,
    pub primaries: Primaries,
}

/// A function that starts one or more loads on a node, with the given options, and returns the first report of each.
/// It may be called several times for one node: for a dry run and then the real load, or once for each copy.
pub type Start<'a> = dyn Fn(&mut Node, &LoadOptions) -> Result<Vec<Report>> + Sync + 'a;

/// A function that waits until a load has ended, and returns its outcome.
pub type Ending<'a> = Box<dyn FnOnce() -> Outcome + Send + 'a>;

/// The last reports of the loads that one call of a [`Start`] has started.
struct NodeReports {
    node: String,
    reports: Vec<Report>,
}

impl<'a> Loader<'a> {
    pub fn connect(client: &'a Client) -> Result<Self> {
        Ok(Self { client, primaries: Primaries::find_writable(&client.connection)? })
    }

    /// Whether each index is loaded as several copies.
    pub fn makes_copies(&self) -> bool {
        self.client.scope.copies.is_some()
    }

    /// Whether an index may have several parts, so that its file may have to be sent more than once.
    pub fn may_have_parts(&self) -> bool {
        self.primaries.is_cluster || self.makes_copies()
    }

    /// Whether this is a cluster in which each of the indexes goes whole to the primary that owns its key, and
    /// not as a shard to every primary.
    pub fn has_owners(&self, indexes: &[Description]) -> bool {
        self.primaries.is_cluster && indexes.iter().all(Description::stays_whole)
    }

    fn spread(&self) -> Spread {
        Spread::new(&self.primaries, &self.client.scope)
    }

    /// Rewrites a request that leaves its row prefix, TTL and the like to the index's current version, so that it
    /// states them. A single server keeps those choices by itself, but a new primary or a missing copy has no
    /// current version to take them from.
    pub fn spell_out_current_choices(&mut self, request: &mut Request) {
        if !self.may_have_parts() || !request.target.keeps_current_choices() {
            return;
        }
        // If no primary answers, the load itself will fail with that error.
        let Ok(survey) = Survey::take(&mut self.primaries, &self.client.scope) else { return };
        let index = survey.get(&request.description().key);
        let newest = index.and_then(|index| index.loaded_infos().max_by_key(|info| info.published_at));
        if let Some(current) = newest.and_then(|info| info.current_choices()) {
            (request.target, request.options) = request.target.spelled_out(&request.options, current);
        }
    }

    /// Loads the `targets` by calling `start` on the nodes, after a dry run if their shards need one. Returns an
    /// outcome for each target, and then for any other index that `start` turns out to load.
    pub fn load(&mut self, targets: &[Target], options: &LoadOptions, start: &Start) -> Vec<Outcome> {
        // The cluster may have changed while a pipe was read, or while earlier files were loaded.
        self.primaries.refresh();
        let indexes: Vec<_> = targets.iter().map(|target| target.description(options)).collect();
        if let Some(copies) = &self.client.scope.copies {
            let keys: Vec<_> = indexes.into_iter().map(|index| index.key).collect();
            let existing = self.primaries.index_keys().into_iter().collect();
            return self.load_copies(copies, &keys, &existing, options, start);
        }
        if !self.primaries.is_cluster || self.has_owners(&indexes) {
            return self.run(&indexes, options, start);
        }
        let survey = Survey::take(&mut self.primaries, &self.client.scope).ok();
        let trial = Trial { targets, options, survey: survey.as_ref() };
        // One shard may change more than the index as a whole, so only the trial applies `MAXCHANGE`.
        let for_shards = LoadOptions { max_change: None, ..options.clone() };
        if options.dry_run || trial.is_needed() {
            let mut outcomes =
                self.run(&indexes, &LoadOptions { dry_run: true, ..for_shards.clone() }, start);
            let forbids_loading = trial.judge(&mut outcomes);
            if forbids_loading && !options.dry_run && outcomes.len() > 1 {
                self.client
                    .observer
                    .warn("none of the day's files was loaded; load the checked ones by name");
            }
            if forbids_loading || options.dry_run {
                return outcomes;
            }
        }
        self.run(&indexes, &for_shards, start)
    }

    /// Starts to load one index, and returns a function that waits for the outcome on connections of its own.
    ///
    /// Reading a file takes the server's other threads, and writing its row keys takes the main thread. So on a single
    /// server with memory to spare, this returns as soon as the file has passed its checks, and the caller can send the
    /// next one meanwhile. Otherwise, and under `RATE`, it returns only when the load has ended.
    pub fn begin(&mut self, target: &Target, options: &LoadOptions, start: &Start) -> Ending<'a> {
        if self.may_have_parts() || options.rate.is_some() || !self.primaries.nodes[0].has_memory_to_spare() {
            let outcome = self.load(std::slice::from_ref(target), options, start).remove(0);
            return Box::new(|| outcome);
        }
        let (keys, observer, spread) =
            ([target.description(options).key], self.client.observer, self.spread());
        let node = &mut self.primaries.nodes[0];
        let reports = start_on(node, &keys, options, start);
        if !node.await_checks(&reports[0], &mut *observer.task(keys[0].clone())) {
            let outcome = by_index(&keys, &[follow(node, reports, observer)], &spread).remove(0);
            node.hang_up();
            return Box::new(|| outcome);
        }
        node.hang_up();
        let mut node = node.twin();
        Box::new(move || by_index(&keys, &[follow(&mut node, reports, observer)], &spread).remove(0))
    }

    /// Loads a catalogue on the primary that has its key, or as all its copies. `existing` are those of its keys that
    /// exist.
    pub fn load_catalog(
        &mut self,
        key: &str,
        existing: &BTreeSet<String>,
        options: &LoadOptions,
        start: &Start,
    ) -> Outcome {
        self.primaries.refresh();
        let (keys, observer) = ([key.to_owned()], self.client.observer);
        if let Some(copies) = &self.client.scope.copies {
            return self.load_copies(copies, &keys, existing, options, start).remove(0);
        }
        let load_if_owner = |node: &mut Node| {
            let reports = node.owns(key).then(|| start_on(node, &keys, options, start))?;
            Some(follow(node, reports, observer))
        };
        let by_node: Vec<_> = self.primaries.each(load_if_owner).into_iter().flatten().collect();
        if by_node.is_empty() {
            return Outcome::unsent(Report::failed(key, format!("no primary serves the slot of {key}")));
        }
        by_index(&keys, &by_node, &Spread::Nodes(1)).remove(0)
    }

    /// Loads every copy under these `keys`. A copy that is not among the `existing` has nothing by which to judge the
    /// file, so it is loaded last, and only if none of the existing copies has refused the file.
    fn load_copies(
        &mut self,
        copies: &Copies,
        keys: &[String],
        existing: &BTreeSet<String>,
        options: &LoadOptions,
        start: &Start,
    ) -> Vec<Outcome> {
        let has = |tag: &str, key: &str| existing.contains(&format!("{tag}{key}"));
        // An index that has no copy at all is new, and makes no tag wait.
        let known: Vec<_> = keys.iter().filter(|key| copies.tags().iter().any(|tag| has(tag, key))).collect();
        let (judging, waiting): (Vec<_>, Vec<_>) =
            copies.tags().iter().partition(|tag| known.iter().all(|key| has(tag, key)));

        let mut by_copy = self.load_under(&judging, keys, options, start);
        let is_refused =
            by_copy.iter().flat_map(|copy| &copy.reports).any(|report| report.status == Status::Refused);
        let held_back = |_: &mut Node, _: &LoadOptions| {
            bail!("this missing copy was left out, since the others refused a file")
        };
        let start_waiting: &Start = if is_refused { &held_back } else { start };
        by_copy.extend(self.load_under(&waiting, keys, options, start_waiting));
        by_index(keys, &by_copy, &self.spread())
    }

    /// Loads the copies that have these `tags`, of the indexes that have these `keys`. Each primary loads its own
    /// copies one after another.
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
                    let reports = start_on(node, &keys, &options, start);
                    by_copy.push(follow(node, reports, self.client.observer));
                }
            }
            by_copy
        };
        self.primaries.each(load_on).into_iter().flatten().collect()
    }

    /// Loads the indexes whole or as shards, on all the primaries, without a dry run before.
    fn run(&mut self, indexes: &[Description], options: &LoadOptions, start: &Start) -> Vec<Outcome> {
        let observer = self.client.observer;
        let keys: Vec<_> = indexes.iter().map(|index| index.key.clone()).collect();
        let mut lent_shards = Vec::new();
        if self.primaries.is_cluster && !options.dry_run && !options.is_patch {
            lent_shards = keys.iter().map(|key| shards::lend(&mut self.primaries, key, observer)).collect();
        }

        let has_owners = self.has_owners(indexes);
        let mut load_where = |is_due: &(dyn Fn(&Node) -> bool + Sync)| -> Vec<NodeReports> {
            let load_if_due = |node: &mut Node| {
                let reports = is_due(node).then(|| start_on(node, &keys, options, start))?;
                Some(follow(node, reports, observer))
            };
            self.primaries.each(load_if_due).into_iter().flatten().collect()
        };
        let by_node = match &keys[..] {
            // The load makes the other primaries drop their shards and row keys. So they get it only once the whole
            // index is safely on its owner.
            [key] if has_owners => {
                let mut by_node = load_where(&|node| node.owns(key));
                if by_node.iter().all(|owner| owner.reports[0].has_succeeded()) {
                    by_node.extend(load_where(&|node| !node.owns(key)));
                }
                by_node
            }
            _ => load_where(&|_| true),
        };

        let outcomes = by_index(&keys, &by_node, &self.spread());
        for (outcome, lent) in outcomes.iter().zip(&lent_shards) {
            let has_changed_nothing =
                outcome.reports().all(|report| report.job.is_none() || report.status == Status::Refused);
            if has_changed_nothing {
                shards::take_back(&mut self.primaries, lent);
            }
        }
        outcomes
    }
}

/// Starts the loads on one node, and returns their first reports. If they cannot be started, each of the index `keys`
/// gets a report of that failure.
fn start_on(node: &mut Node, keys: &[String], options: &LoadOptions, start: &Start) -> Vec<Report> {
    start(node, options)
        .unwrap_or_else(|error| keys.iter().map(|key| Report::failed(key, format!("{error:#}"))).collect())
}

/// Waits for the jobs of these first reports.
fn follow(node: &mut Node, mut reports: Vec<Report>, observer: &dyn Observer) -> NodeReports {
    node.follow(&mut reports, |node, report| observer.task(node.about(without_shard(&report.index))));
    NodeReports { node: node.name.clone(), reports }
}

/// Regroups the nodes' reports as an outcome for each of the index `keys`, and then for any other index that a node
/// has reported. A node that has no report for an index counts as having lacked its file.
fn by_index(keys: &[String], by_node: &[NodeReports], spread: &Spread) -> Vec<Outcome> {
    let key_of = |report: &Report| match spread.index_of(&report.index) {
        // An index key may itself end in a hash tag, and must then not be taken for the key of a shard.
        Some(key) if spread.copies().is_some() || !keys.contains(&report.index) => key.into(),
        _ => report.index.clone(),
    };
    let outcome = |key: String| {
        let on_node = |NodeReports { node, reports }: &NodeReports| {
            let missing = Report { status: Status::Missing, index: key.clone(), ..Report::default() };
            let report = reports.iter().find(|report| key_of(report) == key).cloned().unwrap_or(missing);
            NodeReport { node: node.clone(), report }
        };
        Outcome::of(&key, by_node.iter().map(on_node).collect(), spread)
    };
    let reported = by_node.iter().flat_map(|node| &node.reports).map(key_of);
    distinct(keys.iter().cloned().chain(reported)).into_iter().map(outcome).collect()
}
