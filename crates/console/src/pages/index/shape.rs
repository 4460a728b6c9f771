//! The charts of an index: its row lengths, its scores, and how much of the catalogue it reaches.

use super::frame::content_of;
use crate::background::{Outcome, Wanted};
use crate::html::charts::{histogram, meter};
use crate::html::tables::{cell, table};
use crate::html::words::{count, counted, score, share};
use crate::html::{Cards, notice};
use crate::visit::Visit;
use maud::{Markup, html};
use reco_client::browse::Catalog;
use reco_client::datasets::Dataset;
use reco_client::inspect::diff::{IdReach, Summary};
use reco_client::inspect::profile::{self, Profile};
use std::time::Duration;

pub fn profile(
    visit: &Visit,
    index: &Dataset,
    label: Option<&str>,
    catalog: Option<&Catalog>,
) -> Outcome<Profile> {
    let (index, label, catalog) =
        (index.clone(), label.map(String::from), catalog.map(|catalog| catalog.dataset.clone()));
    let wanted = Wanted {
        name: format!("{:?}", (&index.key, &label, catalog.as_ref().map(|catalog| &catalog.key))),
        state: format!("{} {:?}", content_of(&index), catalog.as_ref().map(Dataset::published_at)),
        least_reuse: Duration::ZERO,
    };
    let measure =
        move |client: &reco_client::Client| profile::run(client, &index, label.as_deref(), catalog.as_ref());
    visit.site.profiles.get(wanted, visit.site.client(), measure)
}

/// The ids that [`charts`] shows as items.
pub fn ids_in(outcome: &Outcome<Profile>) -> impl Iterator<Item = &str> {
    outcome
        .value()
        .into_iter()
        .flat_map(|profile| &profile.summary.in_most_rows)
        .map(|reach| reach.id.as_str())
}

/// The table of the few items that are in the most rows.
pub fn commonest(summary: &Summary, cards: &Cards) -> Markup {
    let row = |IdReach { id, rows }: &IdReach| {
        [cards.chip(id), cell(count(rows)), cell(share(*rows as u64, summary.rows as u64))]
    };
    table(["Item", ">Rows", ">Share"], summary.in_most_rows.iter().map(row))
}

pub fn range_of_scores(summary: &Summary) -> Option<String> {
    Some(format!("{} to {}", score(summary.lowest_score?), score(summary.highest_score?)))
}

fn coverage(profile: &Profile, index: &Dataset) -> Markup {
    let Some(coverage) = &profile.coverage else {
        return html! {
            p { "The rows hold " (counted(profile.summary.items, "distinct id", "distinct ids")) "." }
            p .note {
                "With a catalogue, this shows how many of your products they reach. "
                code { "reco catalog" } " loads one."
            }
        };
    };
    html! {
        (meter(coverage.recommended, coverage.items, "of the items are in some row"))
        @if !index.is_for_users() { (meter(coverage.with_a_row, coverage.items, "have a row of their own")) }
        @if coverage.unknown > 0 {
            @let examples = coverage.unknown_examples.join(", ");
            @let unknown = counted(coverage.unknown, "id", "ids");
            (notice::warning(&format!("The catalogue lacks {unknown} in the rows, such as {examples}.")))
        }
    }
}

pub fn charts(outcome: &Outcome<Profile>, index: &Dataset, cards: &Cards) -> Markup {
    notice::awaited("shape", "Reading", outcome, |profile| {
        let summary = &profile.summary;
        if summary.rows == 0 {
            return html! { p .note { "The charts will appear once there are rows." } };
        }
        html! {
            div .panels {
                figure .panel {
                    figcaption {
                        "Row lengths "
                        span .note { (score(summary.entries as f64 / summary.rows as f64)) " on average" }
                    }
                    (histogram(&profile.row_lengths, "Entries in a row", "rows"))
                }
                figure .panel {
                    figcaption { "Scores " span .note { (range_of_scores(summary).unwrap_or_default()) } }
                    @if profile.scores.bins.is_empty() { p .note { "The rows have no scores, only an order." } }
                    @else { (histogram(&profile.scores, "Score", "entries")) }
                }
                figure .panel {
                    figcaption { "How often items appear" }
                    (histogram(&profile.reach, "Rows that hold an item", "items"))
                }
            }
            div .panels {
                figure .panel { figcaption { "Reach of the catalogue" } (coverage(profile, index)) }
                figure .panel { figcaption { "In the most rows" } (commonest(summary, cards)) }
            }
        }
    })
}
