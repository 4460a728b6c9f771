//! Charts, as SVG whose widths are percentages. So a chart fits any screen, and its text keeps its size.

use super::tables::{cell, table};
use super::words::{count, score, share};
use maud::{Markup, html};
use reco_client::inspect::profile::{Bin, Histogram};

/// The heights in a chart of columns, in pixels from its top: the tallest column's top, the axis, and the labels.
const TOP: f64 = 20.0;
const AXIS: f64 = 140.0;
const LABELS: f64 = 158.0;
/// The most labels under a chart, so that they do not touch on a phone.
const MOST_LABELS: usize = 5;
/// A chart with fewer columns than this leaves the rest of its width empty.
const FEWEST_SLOTS: usize = 5;

/// One column of a chart.
pub struct Column {
    /// The text under it, which only some columns get room for.
    pub label: String,
    pub value: f64,
    /// All that there is to say of it, as its tooltip.
    pub tip: String,
}

fn percent(fraction: f64) -> String {
    format!("{:.2}%", 100.0 * fraction)
}

/// Draws columns. `greatest` spells the greatest value, and `description` is for those who cannot see the chart.
pub fn columns(columns: &[Column], description: &str, greatest: impl Fn(f64) -> String) -> Markup {
    let most = columns.iter().map(|column| column.value).fold(0.0, f64::max);
    let slot = 1.0 / columns.len().max(FEWEST_SLOTS) as f64;
    let label_every = columns.len().div_ceil(MOST_LABELS);
    html! {
        svg .chart width="100%" height=(LABELS + 6.0) role="img" aria-label=(description) {
            line .grid x1="0" x2="100%" y1=(TOP) y2=(TOP) {}
            text x="0" y=(TOP - 6.0) { (greatest(most)) }
            @for (at, column) in columns.iter().enumerate() {
                @let left = at as f64 * slot;
                // The least value above 0 must still be visible.
                @let height = if column.value > 0.0 { (column.value / most * (AXIS - TOP)).max(1.5) } else { 0.0 };
                g {
                    title { (column.tip) }
                    rect .slot x=(percent(left)) width=(percent(slot)) y=(TOP) height=(AXIS - TOP) {}
                    rect .column x=(percent(left)) width=(percent(0.88 * slot)) rx="2"
                        y=(format!("{:.1}", AXIS - height)) height=(format!("{height:.1}")) {}
                }
                @if at % label_every == 0 && left < 0.88 {
                    line .axis x1=(percent(left)) x2=(percent(left)) y1=(AXIS) y2=(AXIS + 5.0) {}
                    text x=(percent(left)) y=(LABELS) { (column.label) }
                }
            }
            line .axis x1="0" x2="100%" y1=(AXIS) y2=(AXIS) {}
        }
    }
}

/// Draws a histogram, with its numbers in a table below. `measure` is what the bins divide, and `things` what they
/// count, as in `Entries` and `rows`.
pub fn histogram(histogram: &Histogram, measure: &str, things: &str) -> Markup {
    let total = histogram.bins.iter().map(|bin| bin.count).sum();
    let range_of = |&Bin { from, to, .. }: &Bin| match histogram.is_of_counts {
        true if to == from + 1.0 => count(from),
        true => format!("{} to {}", count(from), count(to - 1.0)),
        false => format!("{} to under {}", score(from), score(to)),
    };
    let column = |bin: &Bin| Column {
        label: score(bin.from),
        value: bin.count as f64,
        tip: format!("{measure} {}: {} of the {things}", range_of(bin), count(bin.count)),
    };
    let drawn: Vec<_> = histogram.bins.iter().map(column).collect();
    let row = |bin: &Bin| [range_of(bin), count(bin.count), share(bin.count, total)].map(cell);
    html! {
        (columns(
            &drawn,
            &format!("{things} by {}", measure.to_lowercase()),
            |most| format!("{} {things}", count(most)),
        ))
        p .note { (measure) @if histogram.has_growing_bins { ", in growing steps" } }
        details {
            summary { "The numbers" }
            (table([measure, &format!(">{things}"), ">Share"], histogram.bins.iter().map(row)))
        }
    }
}

/// A bar that is filled by a part of a whole, under a sentence that starts with its percentage.
pub fn meter(part: usize, whole: usize, sentence: &str) -> Markup {
    html! {
        div .meter {
            p {
                strong { (share(part as u64, whole as u64)) }
                " " (sentence) span .note { " " (count(part)) " of " (count(whole)) }
            }
            svg .chart width="100%" height="8" aria-hidden="true" {
                rect .track width="100%" height="8" rx="4" {}
                rect .column width=(percent(part as f64 / whole.max(1) as f64)) height="8" rx="4" {}
            }
        }
    }
}

/// Draws an interval with a dot at its estimate, on a scale from 0 to `end`.
pub fn interval([low, high]: [f64; 2], estimate: Option<f64>, end: f64) -> Markup {
    // The margins keep a dot at either end whole.
    let at = |value: f64| percent(0.03 + 0.94 * value / end);
    html! {
        svg .chart.interval width="100%" height="16" aria-hidden="true" {
            line .grid x1=(at(0.0)) x2=(at(end)) y1="8" y2="8" {}
            line .range x1=(at(low)) x2=(at(high)) y1="8" y2="8" {}
            @if let Some(estimate) = estimate { circle .column cx=(at(estimate)) cy="8" r="5" {} }
        }
    }
}
