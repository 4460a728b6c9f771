//! Loads that succeed, and yet suggest that a model has not run.

use reco_ingest::presets::date_in;
use reco_ingest::reports::Report;

/// `label` is the one that the load asked for. Content that is live already keeps its own.
pub fn about(report: &Report, label: &str) -> Option<String> {
    let (index, previous) = (&report.index, report.previous.as_ref()?);
    if !report.has_succeeded() || label == previous {
        return None;
    }
    if report.version == report.previous {
        return Some(format!("{index}: {label} has the same content as the live version, {previous}"));
    }
    let is_older = date_in(label)? < date_in(previous)?;
    is_older.then(|| format!("{index}: {label} is older than the version that was live, {previous}"))
}
