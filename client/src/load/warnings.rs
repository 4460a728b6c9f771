//! Loads that succeed, and yet need a look.

use crate::outcome::Outcome;
use reco_protocol::presets::date_in;
use std::collections::BTreeSet;

/// `label` is the one that the load asked for. Content that is current already keeps its own.
pub fn about(outcome: &Outcome, label: &str) -> Option<String> {
    // A new primary had no version.
    let (_, report) = outcome.reports.iter().find(|(_, report)| report.previous.is_some())?;
    let (index, previous) = (&outcome.total.index, report.previous.as_ref()?);
    if !outcome.total.has_succeeded() || label == previous {
        return None;
    }
    if report.version == report.previous {
        return Some(format!("{index}: {label} has the same content as the live version, {previous}"));
    }
    let is_older = date_in(label)? < date_in(previous)?;
    is_older.then(|| format!("{index}: {label} is older than the version that was live, {previous}"))
}

/// A copy that missed an earlier file under this label has given the label to this one.
pub fn about_labels_of_copies(outcome: &Outcome) -> Option<String> {
    let labels: BTreeSet<_> =
        outcome.reports.iter().filter_map(|(_, report)| report.version.as_deref()).collect();
    if !outcome.total.has_succeeded() || labels.len() < 2 {
        return None;
    }
    let (index, labels) = (&outcome.total.index, Vec::from_iter(labels).join(" and "));
    Some(format!("{index}: its copies call this version {labels}, so do not read it with VERSION"))
}
