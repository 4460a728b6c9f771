//! What `RECO.JOBS` says of each index: loads that failed and were not made good, and work in hand.

use crate::names::without_shard;
use crate::server::{Failure, Node, Primaries, Refusal, merge};
use crate::spread::Spread;
use crate::survey::Survey;
use reco_protocol::reports::{JobReport, Status};
use std::collections::{BTreeMap, BTreeSet};

pub struct History<'a> {
    spread: &'a Spread,
    /// By the index's key, which is empty for a `LOADALL` that found no files.
    failures: BTreeMap<String, Vec<Failure>>,
    busy: BTreeSet<String>,
    /// From the nodes that answer but do not list their jobs.
    pub errors: Vec<String>,
}

fn index_of(job: &JobReport) -> &str {
    without_shard(&job.report.index)
}

fn is_load(job: &JobReport) -> bool {
    job.command.starts_with("RECO.LOAD") && job.dry_run == 0
}

/// Whether the `later` job leaves nothing to do about the `failed` load.
fn makes_good(later: &JobReport, failed: &JobReport) -> bool {
    let is_same_index = index_of(later) == index_of(failed);
    match later.report.status {
        Status::Loaded | Status::Elsewhere => {
            is_load(later) && (is_same_index || index_of(failed).is_empty())
        }
        Status::Dropped => is_same_index,
        // A repair finishes a load that was interrupted after its switch.
        Status::Repaired => {
            is_same_index
                && failed.report.status == Status::Interrupted
                && later.report.version == failed.report.version
        }
        _ => false,
    }
}

impl<'a> History<'a> {
    pub fn read(primaries: &mut Primaries, survey: &'a Survey) -> Self {
        let answers = primaries.each(Node::jobs);
        let mut history = Self {
            spread: &survey.spread,
            failures: BTreeMap::new(),
            busy: BTreeSet::new(),
            errors: Vec::new(),
        };
        let mut errors = Vec::new();
        for (node, answer) in primaries.nodes.iter().zip(answers) {
            match answer {
                Ok(jobs) => history.add(node, &jobs),
                Err(_) if !survey.has_heard(&node.name) => {}
                Err(error) => {
                    errors.push((node.name.clone(), format!("cannot look for failed loads: {error:#}")))
                }
            }
        }
        history.errors = merge(errors, primaries.nodes.len());
        history
    }

    /// `None` if the load is of no concern to this check.
    fn subject_of<'j>(&self, node: &Node, job: &'j JobReport) -> Option<&'j str> {
        let key = &job.report.index;
        if key.is_empty() {
            return Some("");
        }
        // A node that has given a copy away will never load it again.
        let has_moved = self.spread.copies().is_some() && !node.owns(key);
        if has_moved { None } else { self.spread.index_of(key) }
    }

    fn add(&mut self, node: &Node, jobs: &[JobReport]) {
        let changes = jobs.iter().filter(|job| !job.is_done() && job.command != "RECO.VERIFY");
        self.busy.extend(changes.filter_map(|job| self.spread.index_of(&job.report.index)).map(String::from));
        let mut seen = BTreeSet::new();
        for (place, job) in jobs.iter().enumerate().rev().filter(|(_, job)| is_load(job)) {
            if let Some(error) = &job.report.error
                && let Some(index) = self.subject_of(node, job)
                && seen.insert(index_of(job))
                && !jobs[place + 1..].iter().any(|later| makes_good(later, job))
            {
                let failure =
                    (self.spread.place(&node.name, &job.report.index), Refusal(error.clone()).to_string());
                self.failures.entry(index.into()).or_default().push(failure);
            }
        }
    }

    pub fn is_busy(&self, key: &str) -> bool {
        self.busy.contains(key)
    }

    pub fn failed_indexes(&self) -> impl Iterator<Item = &str> {
        self.failures.keys().map(String::as_str).filter(|key| !key.is_empty())
    }

    /// The index's latest failure on each node.
    pub fn failed_loads(&self, key: &str) -> Vec<String> {
        self.spread.merge(self.failures.get(key).cloned().unwrap_or_default())
    }

    pub fn failed_searches(&self) -> Vec<String> {
        self.failed_loads("")
    }
}
