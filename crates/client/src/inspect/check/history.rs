//! Reads the servers' jobs, to learn which loads have failed and which indexes are being changed.

use crate::connection::Refusal;
use crate::datasets::names::without_shard;
use crate::datasets::{Spread, Survey};
use crate::messages::{Failure, merge};
use crate::servers::{Node, Primaries};
use reco_protocol::reports::{JobKind, JobReport, Status};
use std::collections::{BTreeMap, BTreeSet};

/// What the jobs that the primaries remember say of the indexes.
pub struct JobHistory<'a> {
    spread: &'a Spread,
    /// By the key of an index, the last load of each of its parts, where that failed and nothing has made up for it.
    failed_loads: BTreeMap<String, Vec<Failure>>,
    /// Each node's last `RECO.LOADALL` that found no files, where no load has succeeded since.
    failed_searches: Vec<Failure>,
    /// The keys of the indexes that have an unfinished job other than a verification.
    busy: BTreeSet<String>,
    /// The errors of the nodes that answered the survey, but do not list their jobs.
    pub errors: Vec<String>,
}

/// The key that a job works on, without the tag of a shard. The tag of a copy stays.
fn index_of(job: &JobReport) -> &str {
    without_shard(&job.report.index)
}

/// Whether a job is a load, a patch or a search for files, and not a dry run.
fn is_load(job: &JobReport) -> bool {
    matches!(job.kind(), JobKind::Load | JobKind::Patch) && !job.is_dry_run()
}

/// Whether a job is the search for a day's files with which `RECO.LOADALL` starts. Only that job has no key.
fn is_search(job: &JobReport) -> bool {
    job.report.index.is_empty()
}

/// Whether the `later` job leaves nothing to be done about the `failed` load or search.
fn makes_up_for(later: &JobReport, failed: &JobReport) -> bool {
    let is_same_index = index_of(later) == index_of(failed);
    match later.report.status {
        // A patch is no substitute for a full load.
        _ if later.kind() == JobKind::Patch && failed.kind() != JobKind::Patch => false,
        Status::Loaded | Status::Elsewhere => is_load(later) && (is_same_index || is_search(failed)),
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

impl<'a> JobHistory<'a> {
    pub fn read(primaries: &mut Primaries, survey: &'a Survey) -> Self {
        let answers = primaries.each(Node::jobs);
        let mut history = Self {
            spread: &survey.spread,
            failed_loads: BTreeMap::new(),
            failed_searches: Vec::new(),
            busy: BTreeSet::new(),
            errors: Vec::new(),
        };
        let mut failures = Vec::new();
        for (node, answer) in primaries.nodes.iter().zip(answers) {
            match answer {
                Ok(jobs) => history.add(node, &jobs),
                // The survey already has an error for this node.
                Err(_) if !survey.has_heard(&node.name) => {}
                Err(error) => {
                    let text = format!("cannot look for failed loads: {error:#}");
                    failures.push(Failure { place: node.name.clone(), text });
                }
            }
        }
        history.errors = merge(failures, primaries.nodes.len());
        history
    }

    /// Takes in the jobs of one node, which must be sorted with the oldest first.
    fn add(&mut self, node: &Node, jobs: &[JobReport]) {
        let changes = jobs.iter().filter(|job| !job.is_done() && job.kind() != JobKind::Verification);
        self.busy.extend(changes.filter_map(|job| self.spread.index_of(&job.report.index)).map(String::from));

        // Only the newest failed load and the newest failed patch of each key count.
        let mut seen = BTreeSet::new();
        for (position, job) in jobs.iter().enumerate().rev().filter(|(_, job)| is_load(job)) {
            let Some(error) = &job.report.error else { continue };
            let key = &job.report.index;
            // A node that has given a copy away will never load it again, so its failure could never be cleared.
            let has_moved = self.spread.copies().is_some() && !is_search(job) && !node.owns(key);
            if has_moved || !seen.insert((index_of(job), job.kind() == JobKind::Patch)) {
                continue;
            }
            if jobs[position + 1..].iter().any(|later| makes_up_for(later, job)) {
                continue;
            }
            let failure = Failure {
                place: self.spread.place(&node.name, key),
                text: Refusal(error.clone()).to_string(),
            };
            if is_search(job) {
                self.failed_searches.push(failure);
            } else if let Some(index) = self.spread.index_of(key) {
                self.failed_loads.entry(index.into()).or_default().push(failure);
            }
        }
    }

    /// Whether the index with this key has an unfinished job other than a verification.
    pub fn is_busy(&self, key: &str) -> bool {
        self.busy.contains(key)
    }

    /// The keys of the indexes whose last load has failed on some node.
    pub fn failed_indexes(&self) -> impl Iterator<Item = &str> {
        self.failed_loads.keys().map(String::as_str)
    }

    /// One line for each distinct error of the last load of the index with this key.
    pub fn failed_loads(&self, key: &str) -> Vec<String> {
        self.spread.merge(self.failed_loads.get(key).cloned().unwrap_or_default())
    }

    /// One line for each distinct error of a `RECO.LOADALL` that found no files.
    pub fn failed_searches(&self) -> Vec<String> {
        self.spread.merge(self.failed_searches.clone())
    }
}
