//! Prints what was read from a file of events, for `reco learn` and `reco eval`.

use crate::output;
use reco_client::events::EventsSummary;
use serde::Serialize;
use serde_json::json;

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

/// Prints one line on what was read from the file that is called `name`.
pub fn print_summary(name: &str, summary: &EventsSummary) {
    let EventsSummary { events, sessions, items, columns, bad_lines, .. } = summary;
    let left_out = match bad_lines {
        0 => String::new(),
        1 => "; 1 bad line left out".into(),
        count => format!("; {count} bad lines left out"),
    };
    let columns = columns.join(",");
    output::say(&format!(
        "{name}: {events} events, {sessions} sessions, {items} items, from columns {columns}{left_out}"
    ));
}
