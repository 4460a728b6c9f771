//! The page that compares the live version of an index with another, as a whole and in one row.

use super::frame::{content_of, name_of_row, top};
use super::shape::{commonest, range_of_scores};
use crate::background::Wanted;
use crate::html::tables::{cell, table};
use crate::html::words::{NOTHING, count};
use crate::html::{Cards, Tone, View, badge, facts, forms, notice, section};
use crate::link::Link;
use crate::visit::Visit;
use anyhow::Result;
use maud::{Markup, html};
use reco_client::browse::RowHead;
use reco_client::datasets::{Dataset, DatasetKind};
use reco_client::inspect::diff::{self, Against, Comparison, SomeRows, Summary};
use std::time::Duration;

/// How many entries of a row are compared.
const ENTRIES: usize = 30;

pub fn compare(visit: &mut Visit) -> Result<View> {
    let key = visit.key().unwrap_or_default();
    let (index, here) = (visit.require(&key, &[DatasetKind::LoadedIndex])?, visit.here.clone());
    let title = format!("Versions of {}", index.key);
    let (kept, live) = (index.kept_versions(), index.current_versions());
    let others: Vec<_> = kept.iter().filter(|label| !live.contains(&label.as_str())).collect();
    let previous = index.loaded_infos().find_map(|info| info.previous.as_deref());
    let Some(against) = here.typed("against").or(previous).or(others.first().map(|label| label.as_str()))
    else {
        let advice =
            "After the next load, this page shows what it has changed. To compare a file before you load it:";
        let only_one =
            notice::empty("This index has only one version.", advice, Some("reco diff INDEX FILE"));
        return Ok(View { title, body: html! { (top(visit, &index)) (only_one) } });
    };
    let here = here.with("against", against);

    let name = format!("{:?}", (&index.key, against));
    let wanted = Wanted { name, state: content_of(&index), least_reuse: Duration::ZERO };
    let (whole_key, label) = (index.key.clone(), against.to_owned());
    let comparison = visit.site.comparisons.get(wanted, visit.site.client(), move |client| {
        diff::run(client, &whole_key, Against::Version(&label))
    });
    // As in the comparison of the whole, the version that was loaded first comes first.
    let mut labels = [against, live.first().unwrap_or(&against)];
    labels.sort_by_key(|label| std::cmp::Reverse(kept.iter().position(|own| own == label)));
    let mut rows = Vec::new();
    if let Some(key) = here.typed("row") {
        for label in labels {
            rows.push(visit.browser.row(&index, key, Some(label), ENTRIES)?);
        }
    }

    let of_rows = rows.iter().flat_map(|row| row.ids().chain([row.key.as_str()]));
    let catalog = visit.catalog_for_dataset(&index)?;
    let cards = visit.cards(catalog, of_rows.chain(comparison.value().into_iter().flat_map(ids_in)))?;
    let fields = html! {
        (forms::select(
            "The live version against",
            "against",
            against,
            others.iter().map(|&label| (label.clone(), label.clone())),
        ))
        (forms::text("In the row of the id", "row", &here, "any id"))
    };
    let body = html! {
        (top(visit, &index))
        (forms::form(&here.only(&["key", "catalog"]), fields, "Compare"))
        @if let [old, new] = &rows[..] {
            section {
                h2 .of-row { "The row of " (name_of_row(&index, &cards, &old.key)) }
                div .sides {
                    (side(labels[0], &live, old, &cards, |_, id| standing_in_old(id, new)))
                    (side(labels[1], &live, new, &cards, |place, id| standing_in_new(place, id, old)))
                }
            }
        }
        (section(
            "Overall",
            notice::awaited("overall", "Reading", &comparison, |comparison| overall(comparison, &index, &cards, &here)),
        ))
        (visit.catalog_chooser(&cards))
    };
    Ok(View { title, body })
}

fn ids_in(comparison: &Comparison) -> impl Iterator<Item = &str> {
    let commonest = [&comparison.old, &comparison.new]
        .into_iter()
        .flat_map(|side| &side.in_most_rows)
        .map(|reach| &reach.id);
    let rows = comparison
        .changed_most
        .iter()
        .map(|row| &row.key)
        .chain(&comparison.added.examples)
        .chain(&comparison.removed.examples);
    commonest.chain(rows).map(String::as_str)
}

fn standing_in_old(id: &str, new: &RowHead) -> Markup {
    let absence = if new.has_more { "further down or gone" } else { "gone" };
    html! { @if !new.ids().any(|own| own == id) { (badge(Tone::Bad, absence)) } }
}

fn standing_in_new(place: usize, id: &str, old: &RowHead) -> Markup {
    match old.ids().position(|own| own == id) {
        None => badge(Tone::Good, if old.has_more { "new up here" } else { "new" }),
        Some(before) if before == place => html! {},
        Some(before) => badge(Tone::Plain, &format!("was {}", before + 1)),
    }
}

fn side(
    label: &str,
    live: &[&str],
    row: &RowHead,
    cards: &Cards,
    remark: impl Fn(usize, &str) -> Markup,
) -> Markup {
    html! {
        div {
            h3 { "Version " (label) " " @if live.contains(&label) { (badge(Tone::Good, "live")) } }
            @if row.entries.is_empty() { p .note { "This version has no such row." } }
            (cards.row(row, |place, entry| remark(place, &entry.id)))
        }
    }
}

fn overall(comparison: &Comparison, index: &Dataset, cards: &Cards, here: &Link) -> Markup {
    let Comparison { old, new, added, removed, changed, changed_most, .. } = comparison;
    let figure = |name: &str, of: fn(&Summary) -> String| [name.to_owned(), of(old), of(new)].map(cell);
    let figures = [
        figure("Rows", |side| count(side.rows)),
        figure("Entries", |side| count(side.entries)),
        figure("Distinct ids", |side| count(side.items)),
        figure("Scores", |side| range_of_scores(side).unwrap_or(NOTHING.into())),
        figure("Rows out of order", |side| count(side.unsorted)),
    ];
    let link_to_row = |key: &str| match index.is_for_users() {
        true => html! { a .key href=(here.with("row", key)) { (key) } },
        false => cards.chip_to(key, &here.with("row", key)),
    };
    let examples = |caption: &str, rows: &SomeRows| {
        html! {
            @if rows.rows > 0 {
                figure .panel {
                    figcaption {
                        (caption)
                        @if rows.rows > rows.examples.len() { span .note { " the first " (rows.examples.len()) } }
                    }
                    ul .chips { @for key in &rows.examples { li { (link_to_row(key)) } } }
                }
            }
        }
    };
    html! {
        (facts([
            ("Of the first ten places changed", changed.map(|percent| format!("{percent:.2}%"))),
            ("Rows added", Some(count(added.rows))),
            ("Rows removed", Some(count(removed.rows))),
        ]))
        div .panels {
            figure .panel {
                figcaption { "From " (old.name) " to " (new.name) }
                (table(["Figure", &format!(">{}", old.name), &format!(">{}", new.name)], figures))
            }
            figure .panel {
                figcaption { "The rows that changed most" }
                @if changed_most.is_empty() { p .note { "No row has lost an id from its first ten places." } }
                @else {
                    (table(
                        ["Row", ">Ids lost from the first ten"],
                        changed_most.iter().map(|row| [link_to_row(&row.key), cell(count(row.lost))]),
                    ))
                }
            }
        }
        div .panels {
            @for side in [old, new] {
                figure .panel { figcaption { "In the most rows of " (side.name) } (commonest(side, cards)) }
            }
        }
        div .panels { (examples("Added rows", added)) (examples("Removed rows", removed)) }
    }
}
