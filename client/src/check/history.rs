//! What `RECO.JOBS` says of each index: loads that failed and were not made good, and work in hand.

use crate::names::without_shard;
use crate::server::{Job, Node, Primaries, Refusal};
use crate::survey::Survey;
use std::collections::BTreeSet;

#[derive(Default)]
pub struct History {
    /// The index's key, empty for a `LOADALL` that found no files, and the error.
    failures: Vec<(String, String)>,
    busy: BTreeSet<String>,
    /// From the nodes that answer but do not list their jobs.
    pub errors: Vec<String>,
}

fn index_of(job: &Job) -> &str {
    without_shard(&job.report.index)
}

fn is_load(job: &Job) -> bool {
    job.command.starts_with("RECO.LOAD") && job.dry_run == 0
}

/// Whether the `later` job leaves nothing to do about the `failed` load.
fn makes_good(later: &Job, failed: &Job) -> bool {
    let is_same_index = index_of(later) == index_of(failed);
    match later.report.status.as_str() {
        "loaded" | "elsewhere" => is_load(later) && (is_same_index || index_of(failed).is_empty()),
        "dropped" => is_same_index,
        // A repair finishes a load that was interrupted after its switch.
        "repaired" => {
            is_same_index
                && failed.report.status == "interrupted"
                && later.report.version == failed.report.version
        }
        _ => false,
    }
}

impl History {
    pub fn read(primaries: &mut Primaries, survey: &Survey) -> Self {
        let answers = primaries.each(Node::jobs);
        let mut history = Self::default();
        for (node, answer) in primaries.nodes.iter().zip(answers) {
            match answer {
                Ok(jobs) => history.add(node, &jobs),
                Err(_) if !survey.has_heard(&node.name) => {}
                Err(error) => {
                    history.errors.push(format!("cannot look for failed loads: {}", node.blame(&error)))
                }
            }
        }
        history
    }

    fn add(&mut self, node: &Node, jobs: &[Job]) {
        let changes = jobs.iter().filter(|job| !job.is_done() && job.command != "RECO.VERIFY");
        self.busy.extend(changes.map(|job| index_of(job).to_string()));
        let mut seen = BTreeSet::new();
        for (place, job) in jobs.iter().enumerate().rev().filter(|(_, job)| is_load(job)) {
            if let Some(error) = &job.report.error
                && seen.insert(index_of(job))
                && !jobs[place + 1..].iter().any(|later| makes_good(later, job))
            {
                self.failures.push((index_of(job).into(), node.blame(&Refusal(error.clone()).into())));
            }
        }
    }

    pub fn is_busy(&self, key: &str) -> bool {
        self.busy.contains(key)
    }

    pub fn failed_indexes(&self) -> impl Iterator<Item = &str> {
        self.failures.iter().map(|(key, _)| key.as_str()).filter(|key| !key.is_empty())
    }

    /// The index's latest failure on each node.
    pub fn failed_loads(&self, key: &str) -> Vec<String> {
        self.failures.iter().filter(|(failed, _)| failed == key).map(|(_, error)| error.clone()).collect()
    }

    pub fn failed_searches(&self) -> Vec<String> {
        self.failed_loads("")
    }
}
