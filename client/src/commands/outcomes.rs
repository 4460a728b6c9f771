//! Prints what a load or a rollback did to each index.

use crate::output;
use reco_client::change::Outcome;
use reco_client::messages::{units, with_hint};
use reco_protocol::reports::{Report, Status};
use std::process::ExitCode;

/// Prints the outcomes and then the errors, and returns the exit code.
pub fn conclude(outcomes: &[Outcome], errors: &[String], as_json: bool) -> ExitCode {
    if as_json {
        output::json_result(outcomes, errors);
    } else {
        print_table(outcomes);
        for outcome in outcomes {
            print_quoted_lines(&outcome.total);
        }
    }
    output::conclude(errors)
}

/// Prints a row for each index. The last six columns appear only if some index has something to show in them.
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
        any(|total| total.affected.is_some()).then_some(">PATCHED"),
        any(|total| total.has_succeeded() && total.lines.duplicates > 0).then_some(">DUPLICATES"),
        any(|total| total.has_succeeded() && total.lines.skipped > 0).then_some(">SKIPPED"),
        any(|total| total.changed.is_some()).then_some(">CHANGED"),
        any(|total| total.has_succeeded() && total.lines.padding > 0).then_some(">PADDING"),
        any(|total| !total.columns.is_empty()).then_some("COLUMNS"),
    ];
    output::table_of_some(headings, outcomes.iter().map(as_row));
}

fn as_row(outcome: &Outcome) -> [String; 15] {
    let total = &outcome.total;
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
        total.affected.map_or("-".into(), |rows| if_done(rows.to_string())),
        if_done(total.lines.duplicates.to_string()),
        if_done(total.lines.skipped.to_string()),
        total.changed.map_or("-".into(), |percent| format!("{percent:.1}%")),
        if_done(total.lines.padding.to_string()),
        if_done(total.columns.join(",")),
    ]
}

/// Prints the lines of a file that its report quotes. The bad lines come first, and any after them are comments that
/// would read as rows.
pub fn print_quoted_lines(report: &Report) {
    for (position, line) in (0..).zip(&report.lines.errors) {
        let kind = if position < report.lines.bad { "bad " } else { "" };
        output::say(&format!("{}: {kind}{}", report.index, with_hint(line)));
    }
}
