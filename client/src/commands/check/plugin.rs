//! Prints a check as a plugin of Nagios or Icinga does.

use crate::output;
use reco_client::datasets::DatasetKind;
use reco_client::inspect::check::{Checked, Level, Subject};
use reco_client::messages::grouped;

/// Prints the overall severity, such as `WARNING`, and the worst finding on the first line, and then a line for each
/// other finding. If all is well, the first line says what was checked.
pub fn print(checked: &Checked) {
    let lines = lines_of_findings(checked);
    let summary = match &lines[..] {
        [] => inventory(&checked.subjects),
        [(_, only)] => only.clone(),
        [(_, worst), rest @ ..] => format!("{worst} (and {} more)", rest.len()),
    };
    output::say(&format!("RECO {} - {summary}", checked.level().name().to_uppercase()));
    for (level, text) in lines.iter().skip(1) {
        output::say(&format!("{}: {text}", level.name()));
    }
}

/// Words the findings, worst first. Findings that read the same for several keys share one line.
fn lines_of_findings(checked: &Checked) -> Vec<(Level, String)> {
    let findings = checked.findings.iter();
    let pairs =
        findings.map(|finding| (finding.key.as_deref(), (finding.level, finding.problem.to_string())));
    let mut lines = Vec::new();
    for (keys, (level, message)) in grouped(pairs) {
        let keys: Vec<_> = keys.into_iter().flatten().collect();
        let text = if keys.is_empty() { message } else { format!("{}: {message}", keys.join(", ")) };
        // A monitoring system would read whatever follows a `|` as performance data.
        lines.push((level, text.replace('|', "\u{a6}")));
    }
    lines
}

/// Counts what was checked, as in `2 indexes, 14 rows, 1 board`.
fn inventory(subjects: &[Subject]) -> String {
    let counted =
        |count: usize, one: &str, many: &str| format!("{count} {}", if count == 1 { one } else { many });
    let mut parts = Vec::new();
    let rows_by_index: Vec<_> = subjects.iter().filter_map(Subject::rows).collect();
    if !rows_by_index.is_empty() {
        parts.push(counted(rows_by_index.len(), "index", "indexes"));
        parts.push(format!("{} rows", rows_by_index.iter().sum::<u64>()));
    }
    for (kind, one, many) in [
        (DatasetKind::Board, "board", "boards"),
        (DatasetKind::Network, "network", "networks"),
        (DatasetKind::Shop, "shop", "shops"),
        (DatasetKind::Shopper, "shopper", "shoppers"),
    ] {
        let datasets = subjects.iter().filter_map(|subject| subject.dataset.as_ref());
        let count = datasets.filter(|dataset| dataset.kind() == kind).count();
        if count > 0 {
            parts.push(counted(count, one, many));
        }
    }
    parts.join(", ")
}
