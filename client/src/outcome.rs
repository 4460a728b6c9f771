//! What a load or a rollback did to each index, over all primaries, and the closing table.

use crate::output::{self, units};
use crate::server::with_hint;
use crate::spread::Spread;
use reco_core::index::Change;
use reco_protocol::reports::{Report, Status};
use serde_json::{Value, json};
use std::process::ExitCode;

pub struct Outcome {
    /// By node, and under `--copies` one for each copy. Empty if the file was missing, or could not be sent to any.
    pub reports: Vec<(String, Report)>,
    pub total: Report,
}

impl Outcome {
    pub fn of(index: &str, reports: Vec<(String, Report)>, spread: &Spread) -> Self {
        let all = || reports.iter().map(|(_, report)| report);
        let sum = |field: fn(&Report) -> u64| spread.total(all().map(field));
        // Each node reads the whole file, so any that did its work has the file's counts of lines.
        let rank = |report: &&Report| match report.status {
            _ if report.has_succeeded() => 0,
            Status::Failed => 2,
            Status::Missing | Status::Elsewhere => 3,
            _ => 1,
        };
        let mut total = all().min_by_key(rank).cloned().unwrap_or_default();
        let failures = reports
            .iter()
            .filter_map(|(node, report)| Some((spread.place(node, &report.index), report.error.clone()?)));
        let mut errors = spread.merge(failures);
        if total.has_succeeded() {
            let without_file = reports.iter().filter(|(_, report)| report.status == Status::Missing);
            let failures = without_file
                .map(|(node, report)| (spread.place(node, &report.index), format!("no file for {index}")));
            errors.extend(spread.merge(failures));
            let (rows, of_file) = (sum(|report| report.rows), total.rows + total.foreign.unwrap_or(0));
            if errors.is_empty() && spread.copies().is_none() && rows != of_file {
                errors.push(format!(
                    "the shards of {index} have {rows} rows, and its file has {of_file}; if slots have moved \
                     meanwhile, load it again"
                ));
            }
            if !errors.is_empty() {
                total.status = Status::Partial;
                if spread.copies().is_some() {
                    let reached = all().filter(|report| report.has_succeeded()).count();
                    errors.push(format!("only {reached} of the {} copies of {index} took it", reports.len()));
                }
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
            changed: changed_over_all(all()),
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

    fn as_row(&self) -> [String; 12] {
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
            if_done(total.lines.duplicates.to_string()),
            if_done(total.lines.skipped.to_string()),
            total.changed.map_or("-".into(), |percent| format!("{percent:.1}%")),
        ]
    }
}

/// Each shard's figure counts by the ids that it is a share of.
fn changed_over_all<'a>(reports: impl Iterator<Item = &'a Report>) -> Option<f64> {
    let change = |report: &Report| {
        let lost = report.changed? / 100.0 * report.compared as f64;
        Some(Change { compared: report.compared, lost: lost.round() as u64 })
    };
    reports.filter_map(change).fold(Change::default(), Change::plus).percent()
}

/// The last three columns are there only if they have something to say.
fn print_table(outcomes: &[Outcome]) {
    let any = |has: fn(&Report) -> bool| outcomes.iter().any(|outcome| has(&outcome.total));
    let headings = [
        Some("INDEX"),
        Some("STATUS"),
        Some("VERSION"),
        Some(">ROWS"),
        Some(">BAD"),
        Some(">WRITTEN"),
        Some(">REMOVED"),
        Some(">TTL"),
        Some(">TIME"),
        any(|total| total.has_succeeded() && total.lines.duplicates > 0).then_some(">DUPLICATES"),
        any(|total| total.has_succeeded() && total.lines.skipped > 0).then_some(">SKIPPED"),
        any(|total| total.changed.is_some()).then_some(">CHANGED"),
    ];
    output::table_of_some(headings, outcomes.iter().map(Outcome::as_row));
}

/// Prints the outcomes, then their errors and `more_errors`.
pub fn conclude(outcomes: &[Outcome], more_errors: Vec<String>, as_json: bool) -> ExitCode {
    let errors = outcomes.iter().filter_map(|outcome| outcome.total.error.clone());
    let errors = output::distinct(errors.chain(more_errors));
    if as_json {
        output::json_result(outcomes.iter().map(Outcome::as_json).collect::<Vec<_>>(), &errors);
    } else {
        print_table(outcomes);
        for Outcome { total, .. } in outcomes {
            // Comments that would read as rows come after the bad lines.
            for (place, line) in (0..).zip(&total.lines.errors) {
                let kind = if place < total.lines.bad { "bad " } else { "" };
                output::say(&format!("{}: {kind}{}", total.index, with_hint(line)));
            }
        }
    }
    output::conclude(&errors)
}
