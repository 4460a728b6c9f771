//! Warns of loads that have succeeded, and yet deserve a look.

use crate::change::outcome::Outcome;
use crate::client::Client;
use reco_protocol::options::LoadOptions;
use reco_protocol::presets::date_in;
use std::collections::BTreeSet;

/// Tells the client's observer of anything odd about a successful load. `label` is the one that the load asked for, if any.
pub fn give(client: &Client, outcome: &Outcome, label: Option<&str>, options: &LoadOptions) {
    if !outcome.total.has_succeeded() {
        return;
    }
    let is_order_given = options.sort || options.ascending || options.keep_order || options.top.is_some();
    if outcome.total.lines.unsorted > 0 && !is_order_given {
        client.observer.warn(&format!(
            "{}: the scores do not fall along {} of its lists, which are served in the file's order; add --sort to put the \
             largest first, or --keep-order if that order is meant",
            outcome.total.index, outcome.total.lines.unsorted
        ));
    }
    if let Some(warning) =
        label.filter(|_| !options.is_patch).and_then(|label| about_stale_file(outcome, label))
    {
        client.observer.warn(&warning);
    }
    if client.scope.copies.is_some()
        && let Some(warning) = about_labels_of_copies(outcome)
    {
        client.observer.warn(&warning);
    }
}

/// Words a warning if the file has the same content as the version that was current, or an earlier date.
fn about_stale_file(outcome: &Outcome, label: &str) -> Option<String> {
    // A new primary had no current version, so its report says nothing here.
    let report = outcome.reports().find(|report| report.previous.is_some())?;
    let (index, previous) = (&outcome.total.index, report.previous.as_ref()?);
    if label == previous {
        return None;
    }
    // Content that is current already keeps its label, whichever one the load asks for.
    if report.version == report.previous {
        return Some(format!("{index}: {label} has the same content as the live version, {previous}"));
    }
    let is_older = date_in(label)? < date_in(previous)?;
    is_older.then(|| format!("{index}: {label} is older than the version that was live, {previous}"))
}

/// Words a warning if the copies have given the new version different labels. That happens when some of them already
/// had another file under the label, and so had to add a suffix.
fn about_labels_of_copies(outcome: &Outcome) -> Option<String> {
    let labels: BTreeSet<_> = outcome.reports().filter_map(|report| report.version.as_deref()).collect();
    if labels.len() < 2 {
        return None;
    }
    let (index, labels) = (&outcome.total.index, Vec::from_iter(labels).join(" and "));
    Some(format!("{index}: its copies call this version {labels}, so do not read it with VERSION"))
}
