//! Adds up the reports of a load, a rollback or a block over all the shards or copies of an index.

use crate::datasets::Spread;
use crate::datasets::jobs::PartResult;
use crate::messages::Failure;
use reco_core::index::Change;
use reco_protocol::reports::{Report, Status};
use serde::Serialize;

/// What a load, a rollback or a block did to one index.
#[derive(Debug, Serialize)]
pub struct Outcome {
    /// The report for the index as a whole. Its status is `Partial` if only some of the parts succeeded, and its
    /// `error` has the errors of all the parts.
    #[serde(flatten)]
    pub total: Report,
    /// The report of each primary or, for an index in copies, of each copy. The list is empty if the file was missing,
    /// or could not be made ready to send.
    #[serde(rename = "nodes")]
    pub parts: Vec<NodeReport>,
}

/// The report of one job, with the node that ran it.
#[derive(Debug, Serialize)]
pub struct NodeReport {
    pub node: String,
    #[serde(flatten)]
    pub report: Report,
}

impl NodeReport {
    /// Makes a report of the job on each part, also where the job has failed.
    pub(super) fn of_results(results: Vec<PartResult<Report>>) -> Vec<Self> {
        let of_part = |(part, result): PartResult<Report>| Self {
            node: part.node.clone(),
            report: result.unwrap_or_else(|error| Report::failed(&part.key, error)),
        };
        results.into_iter().map(of_part).collect()
    }
}

impl Outcome {
    /// Puts together the reports of the parts of the index that has the key `index`.
    pub(super) fn of(index: &str, parts: Vec<NodeReport>, spread: &Spread) -> Self {
        let reports = || parts.iter().map(|part| &part.report);
        let sum = |field: fn(&Report) -> u64| spread.total(reports().map(field));
        let best = most_telling(&parts);
        let (status, errors) = status_and_errors(index, &parts, &best, spread);
        let total = Report {
            job: if parts.len() == 1 { best.job } else { None },
            status,
            index: index.into(),
            rows: sum(|report| report.rows),
            entries: sum(|report| report.entries),
            written: sum(|report| report.written),
            removed: sum(|report| report.removed),
            changed: changed_over_all(&parts),
            foreign: None,
            affected: affected_over_all(&parts, &best, spread),
            millis: reports().map(|report| report.millis).max().unwrap_or(0),
            error: if errors.is_empty() { None } else { Some(errors.join("; ")) },
            ..best
        };
        Self { total, parts }
    }

    /// Makes the outcome of a file that was sent to no node.
    pub(super) fn unsent(total: Report) -> Self {
        Self { total, parts: Vec::new() }
    }

    /// Adds an error about parts that the work has not reached.
    pub(super) fn note_missed(&mut self, error: String) {
        if self.total.has_succeeded() {
            self.total.status = Status::Partial;
        }
        self.total.error = Some(match &self.total.error {
            Some(earlier) => format!("{earlier}; {error}"),
            None => error,
        });
    }

    pub(super) fn reports(&self) -> impl Iterator<Item = &Report> {
        self.parts.iter().map(|part| &part.report)
    }

    /// Whether no node has started a job for the index.
    pub(super) fn has_no_job(&self) -> bool {
        self.reports().all(|report| report.job.is_none())
    }
}

/// Picks the report that got furthest. Each node reads the whole file, so that report's label and counts of lines hold
/// for the whole index.
fn most_telling(parts: &[NodeReport]) -> Report {
    let rank = |report: &&Report| match report.status {
        _ if report.has_succeeded() => 0,
        Status::Failed => 2,
        Status::Missing | Status::Elsewhere => 3,
        _ => 1,
    };
    parts.iter().map(|part| &part.report).min_by_key(rank).cloned().unwrap_or_default()
}

/// Works out the status of the whole index, and all its errors. `best` is the [`most_telling`] of the reports.
fn status_and_errors(
    index: &str,
    parts: &[NodeReport],
    best: &Report,
    spread: &Spread,
) -> (Status, Vec<String>) {
    let failure =
        |part: &NodeReport, text| Failure { place: spread.place(&part.node, &part.report.index), text };
    let mut errors =
        spread.merge(parts.iter().filter_map(|part| Some(failure(part, part.report.error.clone()?))));
    if !best.has_succeeded() {
        if errors.is_empty() && parts.iter().any(|part| part.report.status == Status::Elsewhere) {
            return (Status::Failed, vec![format!("the primary that should hold {index} did not load it")]);
        }
        return (best.status, errors);
    }

    let without_file = parts.iter().filter(|part| part.report.status == Status::Missing);
    errors.extend(spread.merge(without_file.map(|part| failure(part, format!("no file for {index}")))));
    let in_shards = spread.total(parts.iter().map(|part| part.report.rows));
    let in_file = best.rows + best.foreign.unwrap_or(0);
    let has_made_a_version = matches!(best.status, Status::Loaded | Status::Checked);
    if errors.is_empty() && has_made_a_version && spread.copies().is_none() && in_shards != in_file {
        errors.push(format!(
            "the shards of {index} have {in_shards} rows, and its file has {in_file}; if slots have moved \
             meanwhile, load it again"
        ));
    }
    if errors.is_empty() {
        return (best.status, errors);
    }
    if spread.copies().is_some() {
        let reached = parts.iter().filter(|part| part.report.has_succeeded()).count();
        errors.push(format!("only {reached} of the {} copies of {index} took it", parts.len()));
    }
    (Status::Partial, errors)
}

/// Works out the count `affected` of a whole index. Each shard has its own rows, but blocks the same ids as the others.
fn affected_over_all(parts: &[NodeReport], best: &Report, spread: &Spread) -> Option<u64> {
    let counts = parts.iter().filter_map(|part| part.report.affected);
    match best.status {
        Status::Blocked | Status::Unblocked => counts.max(),
        _ => best.affected.map(|_| spread.total(counts)),
    }
}

/// Works out the percentage `changed` of a whole index. Each part's percentage is weighed by the number of ids that
/// the part compared.
fn changed_over_all(parts: &[NodeReport]) -> Option<f64> {
    let mut total = Change::default();
    for NodeReport { report, .. } in parts {
        if let Some(percent) = report.changed {
            let lost = percent / 100.0 * report.compared as f64;
            total = total.plus(Change { compared: report.compared, lost: lost.round() as u64 });
        }
    }
    total.percent()
}
