//! What a load or a rollback did to each index, over all primaries, and the closing table.

use crate::output::{self, units};
use crate::server::{merge, with_hint};
use reco_ingest::reports::{Report, Status};
use serde_json::{Value, json};
use std::process::ExitCode;

pub struct Outcome {
    /// By node. Empty if the file was missing, or could not be sent to any.
    pub reports: Vec<(String, Report)>,
    pub total: Report,
}

impl Outcome {
    pub fn of(index: &str, reports: Vec<(String, Report)>, node_count: usize) -> Self {
        let all = || reports.iter().map(|(_, report)| report);
        let sum = |field: fn(&Report) -> u64| all().map(field).sum();
        // Each node reads the whole file, so any that did its work has the file's counts of lines.
        let rank = |report: &&Report| match report.status {
            _ if report.has_succeeded() => 0,
            Status::Failed => 2,
            Status::Missing | Status::Elsewhere => 3,
            _ => 1,
        };
        let mut total = all().min_by_key(rank).cloned().unwrap_or_default();
        let failures =
            reports.iter().filter_map(|(node, report)| Some((node.clone(), report.error.clone()?)));
        let mut errors = merge(failures, node_count);
        if total.has_succeeded() {
            let without_file = reports.iter().filter(|(_, report)| report.status == Status::Missing);
            let failures = without_file.map(|(node, _)| (node.clone(), format!("no file for {index}")));
            errors.extend(merge(failures, node_count));
            if !errors.is_empty() {
                total.status = Status::Partial;
            }
        } else if errors.is_empty() && all().any(|report| report.status == Status::Elsewhere) {
            total.status = Status::Failed;
            errors.push(format!("the primary that should hold {index} did not load it"));
        }
        total = Report {
            job: if reports.len() == 1 { total.job } else { None },
            index: index.into(),
            rows: sum(|report| report.rows),
            entries: sum(|report| report.entries),
            written: sum(|report| report.written),
            removed: sum(|report| report.removed),
            foreign: None,
            millis: all().map(|report| report.millis).max().unwrap_or(0),
            error: if errors.is_empty() { None } else { Some(errors.join("; ")) },
            ..total
        };
        Self { reports, total }
    }

    /// For a file that no node saw.
    pub fn unsent(total: Report) -> Self {
        Self { reports: Vec::new(), total }
    }

    pub fn has_no_job(&self) -> bool {
        self.reports.iter().all(|(_, report)| report.job.is_none())
    }

    fn as_json(&self) -> Value {
        let with_node = |(node, report): &(String, Report)| {
            let mut report = json!(report);
            report["node"] = json!(node);
            report
        };
        let mut total = json!(self.total);
        total["nodes"] = self.reports.iter().map(with_node).collect();
        total
    }

    fn as_row(&self) -> [String; 9] {
        let total = &self.total;
        let if_done = |text: String| match total.status {
            Status::Loaded | Status::Checked | Status::Partial | Status::Interrupted => text,
            _ => "-".into(),
        };
        [
            total.index.clone(),
            total.status.name().into(),
            total.version.clone().unwrap_or("-".into()),
            if_done(total.rows.to_string()),
            if total.lines.bad > 0 { total.lines.bad.to_string() } else { if_done("0".into()) },
            if_done(total.written.to_string()),
            if_done(total.removed.to_string()),
            if_done(if total.ttl == 0 { "none".into() } else { units::duration(total.ttl) }),
            if_done(format!("{:.1}s", total.millis as f64 / 1000.0)),
        ]
    }
}

/// Prints the outcomes, then their errors and `more_errors`.
pub fn conclude(outcomes: &[Outcome], more_errors: Vec<String>, as_json: bool) -> ExitCode {
    let errors = outcomes.iter().filter_map(|outcome| outcome.total.error.clone());
    let errors = output::distinct(errors.chain(more_errors));
    if as_json {
        output::json_result(outcomes.iter().map(Outcome::as_json).collect::<Vec<_>>(), &errors);
    } else {
        let headings =
            ["INDEX", "STATUS", "VERSION", ">ROWS", ">BAD", ">WRITTEN", ">REMOVED", ">TTL", ">TIME"];
        output::table(headings, outcomes.iter().map(Outcome::as_row));
        for Outcome { total, .. } in outcomes {
            for line in &total.lines.errors {
                output::say(&format!("{}: bad {}", total.index, with_hint(line)));
            }
        }
    }
    output::conclude(&errors)
}
