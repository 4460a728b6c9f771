//! Prints what was read from a file of events, for `reco learn` and `reco eval`.

use crate::output;
use reco_client::events::{EventsSummary, KindCount};
use serde::Serialize;
use serde_json::json;

/// The most kinds of event that are listed as text. JSON has them all.
const KINDS_PRINTED: usize = 30;

/// The JSON object that both commands print. `Fields` has the further fields of one command.
#[derive(Serialize)]
struct JsonReport<'a, Fields> {
    ok: bool,
    errors: &'a [String],
    #[serde(flatten)]
    summary: &'a EventsSummary,
    #[serde(flatten)]
    result: Fields,
}

/// Prints one JSON object with the fields of `summary` and those of `result`.
pub fn print_json(summary: &EventsSummary, result: impl Serialize, errors: &[String]) {
    output::json(&json!(JsonReport { ok: errors.is_empty(), errors, summary, result }));
}

/// Prints a line on what was read from the file that is called `name`, and one on its kinds of event if it has any.
pub fn print_summary(name: &str, summary: &EventsSummary) {
    let EventsSummary { events, sessions, items, kinds, without_item, bad_lines, .. } = summary;
    let mut line = format!(
        "{name}: {events} events, {sessions} sessions, {items} items, from columns {}",
        summary.columns.join(",")
    );
    if let Some(user) = &summary.user_column {
        line += &format!(", with the sessions of each {user} apart");
    }
    if *without_item > 0 {
        line += &format!("; {without_item} without an item left out");
    }
    match bad_lines {
        0 => {}
        1 => line += "; 1 bad line left out",
        count => line += &format!("; {count} bad lines left out"),
    }
    output::say(&line);

    if let Some(column) = &summary.kind_column {
        let mut counts: Vec<_> = kinds.iter().take(KINDS_PRINTED).map(describe).collect();
        if kinds.len() > KINDS_PRINTED {
            counts.push(format!("and {} more kinds", kinds.len() - KINDS_PRINTED));
        }
        output::say(&format!("{name}: by column {column}, {}", counts.join(", ")));
    }
}

fn describe(KindCount { kind, events, weight }: &KindCount) -> String {
    match weight {
        0.0 => format!("{events} {kind:?} left out"),
        1.0 => format!("{events} {kind:?}"),
        _ => format!("{events} {kind:?} with weight {weight}"),
    }
}
