//! The page of one index, or the list of all.

use super::frame::{INDEX_KINDS, name_of_row, top};
use super::shape;
use crate::html::tables::{cell, table};
use crate::html::words::{count, counted};
use crate::html::{Cards, Tone, View, badge, facts, forms, heading, notice, section};
use crate::link::{Link, path};
use crate::pages::listing::{lines_of, listing};
use crate::visit::Visit;
use anyhow::Result;
use maud::{Markup, html};
use reco_client::browse::RowHead;
use reco_client::datasets::{Dataset, PartInfo};
use reco_client::messages::units::{duration, size};

/// How many rows are shown as examples, and how many entries of each.
const EXAMPLES: usize = 2;
const SHORT_ROW: usize = 6;
/// How many entries are shown of a row that was asked for.
const LONG_ROW: usize = 100;
const BLOCKED_A_PAGE: usize = 60;

pub fn index(visit: &mut Visit) -> Result<View> {
    let Some(key) = visit.key() else { return Ok(all_indexes(visit)) };
    let (whole, here) = (visit.require(&key, &INDEX_KINDS)?, visit.here.clone());
    let (index, copy_chooser) = visit.chosen_copy(&whole);
    let (catalog, label) = (visit.catalog_for_dataset(&whole)?, here.typed("version"));
    let rows = match here.typed("row") {
        Some(row) => vec![visit.browser.row(&index, row, label, LONG_ROW)?],
        None => visit.browser.some_rows(&index, label, EXAMPLES, SHORT_ROW)?,
    };
    let blocked = visit.browser.blocked(&index, here.exact("after").unwrap_or(""), BLOCKED_A_PAGE + 1)?;
    let profile = shape::profile(visit, &index, label, catalog.as_ref());

    let of_rows = rows.iter().flat_map(|row| row.ids().chain([row.key.as_str()]));
    let ids = of_rows.chain(blocked.iter().map(String::as_str)).chain(shape::ids_in(&profile));
    let cards = visit.cards(catalog, ids)?;
    let body = html! {
        (top(visit, &index))
        (copy_chooser)
        (facts_of(&index))
        @for fault in whole.faults() { (notice::error(&fault.to_string())) }
        @if let Some(label) = label.filter(|label| !index.current_versions().contains(label)) {
            (notice::warning(&format!("The rows and the charts are those of version {label}, which is not live.")))
        }
        (section("Rows", rows_of(&index, &rows, &cards, &here)))
        (section("Shape", shape::charts(&profile, &index, &cards)))
        @if index.kind().is_loaded() { (section("Versions", versions(&index, &here))) }
        section #blocked { h2 { "Blocked ids" } (blocked_ids(&index, &blocked, &cards, &here)) }
        (visit.catalog_chooser(&cards))
    };
    Ok(View { title: index.key, body })
}

fn all_indexes(visit: &mut Visit) -> View {
    let none = notice::empty(
        "There is no index yet.",
        "Load a model's export, or let a shop learn a live index from its events.",
        Some("reco load similar.csv --index similar"),
    );
    let body = html! { (heading("", "Indexes", html! {})) (listing(lines_of(&INDEX_KINDS, &mut visit.browser), none)) };
    View { title: "Indexes".into(), body }
}

fn facts_of(index: &Dataset) -> Markup {
    let loaded = index.loaded_infos().next();
    let live = if let PartInfo::LiveIndex(info) = &index.parts[0].info { Some(info) } else { None };
    facts([
        ("Live version", loaded.map(|_| index.current_versions().join(", "))),
        ("Rows", Some(count(index.rows()))),
        ("Memory", Some(size(index.bytes()))),
        ("Age", index.age().map(duration)),
        ("Expires in", index.ttl().map(duration)),
        (
            "Row keys",
            loaded.map(|info| info.row_prefix.as_ref().map_or("none".into(), |prefix| format!("{prefix}…"))),
        ),
        ("Keys on the servers", (index.parts.len() > 1).then(|| count(index.parts.len()))),
        ("Longest row", live.map(|info| count(info.keep))),
        ("Half-life", live.and_then(|info| info.halflife).map(|seconds| duration(seconds as u64))),
    ])
}

fn rows_of(index: &Dataset, rows: &[RowHead], cards: &Cards, here: &Link) -> Markup {
    let label = if index.is_for_users() { "The row of the user" } else { "The row of the id" };
    let field = forms::text(label, "row", here, rows.first().map_or("", |row| &row.key));
    html! {
        (forms::form(&here.without(&["row"]), field, "Show"))
        @for row in rows {
            @if row.entries.is_empty() {
                @let title = format!("This index has no row {:?}.", row.key);
                (notice::empty(&title, "Check the id, or leave it blank to see some rows that it has.", None))
            } @else {
                h3 .of-row {
                    (name_of_row(index, cards, &row.key))
                    @if here.typed("row").is_none() { a .more href=(here.with("row", &row.key)) { "The whole row" } }
                    @else if row.has_more { span .note { "the first " (LONG_ROW) } }
                }
                (cards.row(row, |_, _| html! {}))
            }
        }
        @if rows.is_empty() {
            (notice::empty(
                "There are no rows yet.",
                "A live index gets them as shoppers view one item after another.",
                None,
            ))
        }
    }
}

fn versions(index: &Dataset, here: &Link) -> Markup {
    let (live, here) = (index.current_versions(), here.only(&["key", "catalog", "row"]));
    let previous = index.loaded_infos().find_map(|info| info.previous.as_deref());
    let row = |label: &str| {
        let is_live = live.contains(&label);
        let state = match is_live {
            true => badge(Tone::Good, "live"),
            false if previous == Some(label) => cell("a rollback returns here"),
            false => cell("kept"),
        };
        let compare = here.at(path::COMPARE).with("against", label);
        [
            html! { a .key href=(here.with("version", label)) { (label) } },
            state,
            html! { @if !is_live { a href=(compare) { "Compare with the live version" } } },
        ]
    };
    table(["Version", "State", "Changes"], index.kept_versions().iter().map(|label| row(label)))
}

fn blocked_ids(index: &Dataset, ids: &[String], cards: &Cards, here: &Link) -> Markup {
    if index.blocked() == 0 {
        return notice::empty(
            "No id is blocked.",
            "To take an item out of every row of every index:",
            Some("reco block ID"),
        );
    }
    let first = here.exact("after").map(|_| (here.without(&["after"]), "First"));
    let next = (ids.len() > BLOCKED_A_PAGE).then(|| (here.with("after", &ids[BLOCKED_A_PAGE - 1]), "Next"));
    html! {
        p .note { "Every row leaves out " (counted(index.blocked(), "id", "ids")) "." }
        (cards.chips(ids.iter().take(BLOCKED_A_PAGE)))
        (forms::pager(first, next))
    }
}
