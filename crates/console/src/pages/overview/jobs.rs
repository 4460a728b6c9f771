//! Shows the jobs that are running, and the latest loads.

use crate::html::tables::{cell, table};
use crate::html::words::{NOTHING, count, counted};
use crate::html::{Tone, badge, notice, section};
use maud::{Markup, html};
use reco_client::browse::Job;
use reco_protocol::reports::{JobKind, Status};

/// The most finished loads, and the most unfinished jobs, that are shown.
const MOST_SHOWN: usize = 30;

fn subject_of(job: &Job) -> Markup {
    html! {
        span .key { @if job.key.is_empty() { "the day's files" } @else { (job.key) } }
        @if let Some(node) = &job.node { span .note { " on " (node) } }
    }
}

/// The section of unfinished jobs, or nothing if there are none.
pub fn running(jobs: &[Job]) -> Markup {
    let unfinished: Vec<_> = jobs.iter().rev().filter(|job| !job.state.is_done()).collect();
    let row = |job: &&Job| {
        let state = &job.state;
        let progress = html! {
            label .working {
                span {
                    (state.phase.name()) " " (state.progress) "%"
                    @if let Some(cause) = &state.waiting_for { ", waiting for " (cause) }
                }
                progress max="100" value=(state.progress) {}
            }
        };
        [subject_of(job), cell(&state.command), progress]
    };
    html! {
        @if !unfinished.is_empty() {
            (section("Running jobs", html! {
                (table(["Key", "Command", "Progress"], unfinished.iter().take(MOST_SHOWN).map(row)))
                @if unfinished.len() > MOST_SHOWN {
                    p .note { (count(unfinished.len() - MOST_SHOWN)) " more are waiting." }
                }
            }))
        }
    }
}

fn load(job: &Job) -> Markup {
    let report = &job.state.report;
    let tone = match report.status {
        Status::Loaded if report.lines.bad == 0 => Tone::Good,
        Status::Loaded | Status::Missing | Status::Cancelled => Tone::Warning,
        Status::Checked => Tone::Plain,
        _ => Tone::Bad,
    };
    let figures = [
        (job.state.kind() == JobKind::Patch).then(|| "patch".into()),
        job.state.is_dry_run().then(|| "dry run".into()),
        report.version.as_ref().map(|label| format!("version {label}")),
        (report.rows > 0).then(|| counted(report.rows, "row", "rows")),
        report.changed.map(|percent| format!("{percent:.1}% changed")),
        Some(format!("{:.1} s", report.millis as f64 / 1000.0)),
    ];
    let lines = match report.lines.bad {
        0 => counted(report.lines.errors.len(), "remark", "remarks"),
        bad => counted(bad, "bad line", "bad lines"),
    };
    html! {
        li {
            (badge(tone, report.status.name()))
            div {
                p {
                    (subject_of(job)) " "
                    span .note { (figures.into_iter().flatten().collect::<Vec<String>>().join(" · ")) }
                }
                @if let Some(cause) = &report.error { p .cause { (cause) } }
                @if !report.lines.errors.is_empty() {
                    details #{ "job-" (job.node.as_deref().unwrap_or(NOTHING)) "-" (report.job.unwrap_or(0)) } {
                        summary { (lines) }
                        ul .lines { @for line in &report.lines.errors { li { (line) } } }
                    }
                }
            }
        }
    }
}

pub fn recent_loads(jobs: &[Job]) -> Markup {
    let is_load = |job: &&Job| matches!(job.state.kind(), JobKind::Load | JobKind::Patch);
    let finished =
        jobs.iter().filter(|job| job.state.is_done() && job.state.report.status != Status::Elsewhere);
    let loads: Vec<_> = finished.filter(is_load).take(MOST_SHOWN).collect();
    if loads.is_empty() {
        let advice = "A server remembers its own last hundred, until it restarts. \
                      A replica has none, so look at its primary.";
        return notice::empty("No loads to show.", advice, None);
    }
    html! { ul .findings { @for job in loads { (load(job)) } } }
}
