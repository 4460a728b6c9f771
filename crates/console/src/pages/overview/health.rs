//! Runs the check of `reco check`, and shows its findings.

use crate::background::{Outcome, Wanted};
use crate::html::words::counted;
use crate::html::{Tone, badge, notice};
use crate::link::Link;
use crate::visit::Visit;
use maud::{Markup, html};
use reco_client::browse::{Browser, Job};
use reco_client::datasets::{Dataset, DatasetKind, ShopKey};
use reco_client::inspect::check::{self, CheckOptions, Checked, Finding, Level};
use reco_client::messages::grouped;
use reco_protocol::reports::Status;
use std::time::Duration;

/// How long a page that is left open goes without a new check, if nothing has been loaded or repaired meanwhile.
const REUSE_ON_AN_OPEN_PAGE: Duration = Duration::from_secs(300);

/// Describes all that makes a check out of date at once.
fn state_of(browser: &Browser, jobs: &[Job], shops: &[ShopKey]) -> String {
    let of_dataset = |dataset: &Dataset| format!("{} {}", dataset.key, dataset.state().name());
    let datasets: Vec<_> = browser.datasets().iter().map(of_dataset).collect();
    // The check's own verifications end as `checked`.
    let changes = jobs.iter().filter(|job| job.state.is_done() && job.state.report.status != Status::Checked);
    let mut changes: Vec<_> = changes.map(|job| (&job.node, job.state.report.job)).collect();
    changes.sort_unstable();
    let definitions: Vec<_> = shops.iter().map(|shop| &shop.definition.json).collect();
    format!("{datasets:?} {changes:?} {definitions:?} {:?}", browser.errors())
}

/// Checks all the datasets. Until the row keys have been verified for the first time, it gives the other findings.
pub fn check(visit: &Visit, jobs: &[Job], shops: &[ShopKey], boards: &[Dataset]) -> Outcome<Checked> {
    // A check finds the loaded indexes itself. It would expect a catalogue to be loaded every night, which many
    // are not.
    let is_further =
        |dataset: &&Dataset| !matches!(dataset.kind(), DatasetKind::LoadedIndex | DatasetKind::Catalog);
    let further: Vec<_> = visit.browser.datasets().iter().chain(boards).filter(is_further).cloned().collect();
    let state = state_of(&visit.browser, jobs, shops);
    let least_reuse = if visit.is_refresh { REUSE_ON_AN_OPEN_PAGE } else { Duration::ZERO };
    let run = |name: &str, skips_verification| {
        let options = CheckOptions {
            further: further.clone(),
            skips_verification,
            previews_pages: true,
            ..CheckOptions::default()
        };
        let wanted = Wanted { name: name.into(), state: state.clone(), least_reuse };
        visit.site.checks.get(wanted, visit.site.client(), move |client| {
            let checked = check::run(client, &options);
            // A check that found no server is an error, so that it is soon tried again.
            match checked.findings.first().filter(|_| checked.nodes.is_empty()) {
                Some(finding) => anyhow::bail!("{}", finding.problem),
                None => Ok(checked),
            }
        })
    };
    let verified = run("verified", false);
    if verified.result.is_some() {
        return verified;
    }
    Outcome { progress: verified.progress, ..run("unverified", true) }
}

fn real_findings(checked: &Checked) -> impl Iterator<Item = &Finding> {
    checked.findings.iter().filter(|finding| !finding.problem.is_for_lack_of_permission())
}

/// The level of the most serious finding about a dataset.
pub fn level_of(checked: &Checked, key: &str) -> Level {
    let own = real_findings(checked).filter(|finding| finding.key.as_deref() == Some(key));
    own.map(|finding| finding.level).max().unwrap_or(Level::Ok)
}

pub fn findings(outcome: &Outcome<Checked>, browser: &Browser) -> Markup {
    notice::awaited("health", "Verifying", outcome, |checked| {
        let problems =
            real_findings(checked).map(|finding| (finding.key.as_ref(), (finding.level, &finding.problem)));
        let problems = grouped(problems);
        let verified: u64 =
            checked.subjects.iter().filter_map(|subject| subject.audit).map(|audit| audit.rows).sum();
        html! {
            ul .findings {
                @for (keys, (level, problem)) in &problems {
                    li {
                        (badge(if *level == Level::Warning { Tone::Warning } else { Tone::Bad }, level.name()))
                        p {
                            @for (at, key) in keys.iter().flatten().enumerate() {
                                @match browser.listed(key) {
                                    Some(dataset) => a .key href=(Link::to_dataset(dataset)) { (key) },
                                    None => span .key { (key) },
                                }
                                @if at + 1 < keys.len() { ", " } @else { ": " }
                            }
                            (problem)
                        }
                    }
                }
                @if problems.is_empty() {
                    li {
                        (badge(Tone::Good, "ok"))
                        p {
                            "The check has found nothing wrong"
                            @if verified > 0 { ", and has verified " (counted(verified, "row key", "row keys")) } "."
                        }
                    }
                }
            }
            @if real_findings(checked).count() < checked.findings.len() {
                p .note {
                    "The console's user may not verify everything. To have the row keys compared with their indexes, "
                    "allow it " code { "+reco.verify" } "."
                }
            }
        }
    })
}
