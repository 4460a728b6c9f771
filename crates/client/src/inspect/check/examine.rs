//! Runs a check: gathers the facts about each key, and has them judged.

use super::expected::{Lookup, find_named};
use super::finding::{Finding, Level, Problem};
use super::history::JobHistory;
use super::networks::examine_network;
use super::shops::examine_shop;
use super::subject::Subject;
use super::verdict::Thresholds;
use crate::caller::require_not_cancelled;
use crate::client::Client;
use crate::connection::Misuse;
use crate::datasets::jobs::{AuditMode, Audited, audit};
use crate::datasets::{Dataset, DatasetKind, Scope, Survey, split_networks, unlisted};
use crate::servers::Primaries;
use anyhow::Result;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// What to check, and by which limits. The default checks and verifies all the loaded indexes.
#[derive(Clone, Debug, Default)]
pub struct CheckOptions {
    /// The keys or short names to check, which must exist, and may be of any kind of dataset. If there are none, all
    /// the loaded indexes and split networks are checked.
    pub keys: Vec<String>,
    /// Further keys or short names that must exist. The word `all` stands for the nine nightly presets.
    pub expected: Vec<String>,
    /// Further datasets to check, which the caller has found already.
    pub further: Vec<Dataset>,
    /// Do not compare the row keys with their index, for which the servers read every one of them.
    pub skips_verification: bool,
    /// Only preview the shops' pages, which holds the server less. A page that is too dear for that is not judged.
    pub previews_pages: bool,
    pub thresholds: Thresholds,
}

/// The result of a check.
#[derive(Debug, Default)]
pub struct Checked {
    /// The primaries that were asked. The list is empty if the check could not be made at all.
    pub nodes: Vec<CheckedNode>,
    /// The keys that were looked at, sorted.
    pub subjects: Vec<Subject>,
    /// All that is wrong, with the most serious first.
    pub findings: Vec<Finding>,
}

/// A primary that a check has asked.
#[derive(Debug)]
pub struct CheckedNode {
    pub name: String,
    pub has_answered: bool,
}

impl Checked {
    /// The level of the most serious finding, or `Ok` if there is none.
    pub fn level(&self) -> Level {
        self.findings.iter().map(|finding| finding.level).max().unwrap_or(Level::Ok)
    }

    /// The level of the most serious finding about the dataset with this key, or `Ok` if there is none.
    pub fn level_of(&self, key: &str) -> Level {
        let own = self.findings.iter().filter(|finding| finding.key.as_deref() == Some(key));
        own.map(|finding| finding.level).max().unwrap_or(Level::Ok)
    }
}

/// Checks the servers. If that cannot be done at all, the result has a single finding that says why.
pub fn run(client: &Client, options: &CheckOptions) -> Checked {
    try_to_check(client, options).unwrap_or_else(|error| {
        let level = if error.is::<Misuse>() { Level::Unknown } else { Level::Critical };
        let finding = Finding::general(level, Problem::NotChecked(format!("{error:#}")));
        Checked { findings: vec![finding], ..Checked::default() }
    })
}

fn try_to_check(client: &Client, options: &CheckOptions) -> Result<Checked> {
    let mut primaries = Primaries::find(&client.connection)?;
    loop {
        let checked = examine(client, options, &mut primaries)?;
        // A slot that moves during a verification makes the verification fail, so such a check is made again.
        if checked.level() == Level::Ok || !primaries.catch_up() {
            return Ok(checked);
        }
    }
}

fn examine(client: &Client, options: &CheckOptions, primaries: &mut Primaries) -> Result<Checked> {
    let survey = Survey::take(primaries, &client.scope)?;
    let history = JobHistory::read(primaries, &survey);
    let mut named = find_named(&options.keys, &options.expected, &survey, primaries, &client.scope)?;
    named.extend(options.further.iter().map(|dataset| (dataset.key.clone(), Lookup::Found(dataset.clone()))));

    let mut findings = Vec::new();
    for error in survey.errors() {
        findings.push(Finding::general(Level::Critical, Problem::SilentPrimaries(error)));
    }
    for error in &history.errors {
        findings.push(Finding::general(Level::Warning, Problem::JobsUnknown(error.clone())));
    }
    let mut keys: BTreeSet<_> = named.keys().cloned().collect();
    let networks = split_networks(primaries, &client.scope);
    if options.keys.is_empty() {
        keys.extend(networks.iter().cloned());
        let failed = history.failed_indexes().filter(|key| client.scope.includes(key));
        keys.extend(survey.keys().chain(failed).map(String::from));
        for error in history.failed_searches() {
            findings.push(Finding::general(Level::Warning, Problem::FailedSearch(error)));
        }
        if keys.is_empty() {
            findings.push(Finding::general(Level::Warning, Problem::NoIndexes));
        }
    }

    let mut subjects = Vec::new();
    for key in keys {
        require_not_cancelled(client.cancellation)?;
        let lookup = named.remove(&key);
        let is_expected = lookup.is_some();
        let (unlisted, lookup_error) = match lookup {
            Some(Lookup::Found(dataset)) => (Some(dataset), None),
            Some(Lookup::Failed(error)) => (None, Some(error)),
            Some(Lookup::LeftToSurvey) | None => (None, None),
        };
        let mut dataset = survey.get(&key).cloned().or(unlisted);
        if networks.contains(&key) {
            let whole_key = Scope::default();
            dataset = unlisted::find(&key, primaries, &whole_key).ok().flatten();
            let problems = examine_network(&key, primaries).into_iter();
            findings.extend(problems.map(|(level, problem)| Finding {
                level,
                key: Some(key.clone()),
                problem,
            }));
        }
        let is_busy = history.is_busy(&key);
        let audited = match &dataset {
            // The verification of a busy index would wait behind its job.
            Some(index) if !options.skips_verification && !is_busy && can_be_verified(index) => {
                audit(index, AuditMode::Verify, primaries, client.observer)
            }
            _ => Audited::default(),
        };
        if let Some(shop) = dataset.as_ref().filter(|dataset| dataset.kind() == DatasetKind::Shop) {
            let problems = examine_shop(shop, options.previews_pages, primaries).into_iter();
            findings.extend(problems.map(|(level, problem)| Finding {
                level,
                key: Some(key.clone()),
                problem,
            }));
        }
        let failed_loads = history.failed_loads(&key);
        let Audited { total: audit, errors: audit_errors } = audited;
        subjects.push(Subject {
            key,
            dataset,
            is_expected,
            lookup_error,
            is_busy,
            failed_loads,
            audit,
            audit_errors,
        });
    }

    findings.extend(subjects.iter().flat_map(|subject| options.thresholds.judge(subject)));
    findings.sort_by_key(|finding| Reverse(finding.level));
    let names = primaries.nodes.iter().map(|node| node.name.clone());
    let nodes = names.map(|name| CheckedNode { has_answered: survey.has_heard(&name), name }).collect();
    Ok(Checked { nodes, subjects, findings })
}

/// Whether a dataset has row keys that the servers can compare with it. An outdated shard cannot be compared, since
/// its rows are not those of the slots that its node has.
fn can_be_verified(dataset: &Dataset) -> bool {
    dataset.loaded_infos().any(|info| info.row_prefix.is_some()) && !dataset.is_outdated()
}
