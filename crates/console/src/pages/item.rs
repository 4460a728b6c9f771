//! The page of one item: its attributes, its row in each index, and its rank on the shops' boards.

use super::board::scores_of;
use super::items::items;
use crate::html::tables::{cell, table};
use crate::html::words::{NOTHING, count, shortened};
use crate::html::{Cards, View, forms, heading, notice, section};
use crate::link::{Link, path};
use crate::visit::Visit;
use anyhow::Result;
use maud::{Markup, html};
use reco_client::browse::{Browser, RowHead};
use reco_client::datasets::{Dataset, ShopKey};

/// How many entries of each row are shown.
const ENTRIES: usize = 12;
/// How many indexes one page shows.
const INDEXES_A_PAGE: usize = 20;
const LONGEST_VALUE: usize = 2000;

/// An index, with the item's row in it.
type IndexRow = (Dataset, Result<RowHead>);

pub fn item(visit: &mut Visit) -> Result<View> {
    let here = visit.here.clone();
    let Some(id) = here.exact("id").filter(|id| !id.is_empty()) else {
        visit.here = here.at(path::ITEMS);
        return items(visit);
    };
    let mut shops = visit.browser.shops();
    let catalog = visit.catalog_of_items(&shops)?;
    if let Some(catalog) = &catalog {
        let is_this = |key: String| catalog.dataset.parts.iter().any(|part| part.key == key);
        shops.retain(|shop| shop.definition.catalog.as_ref().is_none_or(|key| is_this(shop.name_of(key))));
    }

    // In an index for users, the row with this id is a shopper's.
    let is_of_items = |dataset: &&Dataset| dataset.kind().is_index() && !dataset.is_for_users();
    let indexes: Vec<_> =
        visit.browser.datasets().iter().filter(is_of_items).flat_map(Dataset::differing_copies).collect();
    let skip = here.number("skip")?.unwrap_or(0);
    let read = |index: &Dataset| (index.clone(), visit.browser.row(index, id, None, ENTRIES));
    let rows: Vec<_> = indexes.iter().skip(skip).take(INDEXES_A_PAGE).map(read).collect();
    let ids = rows.iter().flat_map(|(_, row)| row).flat_map(RowHead::ids);
    let cards = visit.cards(catalog, ids.chain([id]))?;

    let name = cards.name(id);
    let body = html! {
        (heading(&format!("item {}", shortened(id, 60)), &name, html! {}))
        (notice::blocked_in(&visit.browser.indexes_blocking(id)?))
        div .item {
            @if cards.items.contains_key(id) { (cards.picture(id)) }
            (attributes(id, &cards))
            div { (ranks(id, &shops, &mut visit.browser)?) (pages(id, &shops, &visit.browser)) }
        }
        (section("Its rows", html! {
            @if indexes.is_empty() {
                (notice::empty(
                    "There is no index of items.",
                    "Load a model's export, or let a shop learn one.",
                    Some("reco load similar.csv --index similar"),
                ))
            }
            (rows_of(id, &rows, &cards))
            (forms::pager_by_number(&here, skip, INDEXES_A_PAGE, skip + INDEXES_A_PAGE < indexes.len()))
        }))
        (visit.catalog_chooser(&cards))
    };
    Ok(View { title: name, body })
}

fn attributes(id: &str, cards: &Cards) -> Markup {
    match (cards.items.get(id), &cards.catalog) {
        (Some(item), _) => html! {
            dl .attributes.panel {
                @for (field, value) in &item.attributes {
                    div { dt { (field) } dd { (shortened(value, LONGEST_VALUE)) } }
                }
            }
        },
        (None, Some(catalog)) => notice::empty(
            &format!("The catalogue {} has no item with this id.", catalog.dataset.key),
            "No filter passes such an id, and its events teach nothing. Check the id, or load a newer product file.",
            None,
        ),
        (None, None) => notice::empty(
            "Without a catalogue, an item has no attributes.",
            "Load your product file to see its name, its picture and its fields.",
            Some("reco catalog products.csv --catalog products"),
        ),
    }
}

fn ranks(id: &str, shops: &[ShopKey], browser: &mut Browser) -> Result<Markup> {
    let mut rows = Vec::new();
    for dataset in browser.boards_of(shops)?.iter().flat_map(Dataset::differing_copies) {
        let board = browser.board(&dataset)?;
        let link = html! { a .key href=(Link::to_dataset(&dataset).with("member", id)) { (dataset.key) } };
        rows.push(match browser.around(&board, None, id, 0)?.pop() {
            Some(own) => [
                link,
                cell(format!("{} of {}", count(own.rank + 1), count(board.members))),
                cell(scores_of(&own)),
            ],
            None => [link, cell("not on it"), cell(NOTHING)],
        });
    }
    Ok(html! { @if !rows.is_empty() { (table(["Board", ">Rank", ">Score"], rows)) } })
}

/// The links to the shops' pages: beside the item where a page takes one, and otherwise with the question of `WHY`.
fn pages(id: &str, shops: &[ShopKey], browser: &Browser) -> Markup {
    let mut rows = Vec::new();
    for shop in shops {
        let key = browser.listed(&shop.key).map_or(&shop.key, |dataset| &dataset.key);
        for page in &shop.definition.pages {
            let link = Link::to_key(path::SHOP, key).with("page", &page.name);
            let (link, label) = match page.recipes.iter().any(|recipe| recipe.needs_items) {
                true => (link.with_item(id), "See it for this item"),
                false => (link.with("why", id), "Is this item on it?"),
            };
            let name = if shops.len() > 1 { format!("{key}: {}", page.name) } else { page.name.clone() };
            rows.push([cell(name), html! { a href=(link) { (label) } }]);
        }
    }
    html! { @if !rows.is_empty() { (table(["Page", "In the shop"], rows)) } }
}

fn rows_of(id: &str, rows: &[IndexRow], cards: &Cards) -> Markup {
    let link_to = |index: &Dataset| cards.in_same_catalog(Link::to_dataset(index));
    let is_missing = |(_, row): &&IndexRow| row.as_ref().is_ok_and(|row| row.entries.is_empty());
    let (missing, present): (Vec<_>, Vec<_>) = rows.iter().partition(is_missing);
    html! {
        @for (index, row) in present {
            h3 .of-row {
                a .key href=(link_to(index).with("row", id)) { (index.key) }
                span .note { (index.kind().name()) }
                @if row.as_ref().is_ok_and(|row| row.has_more) {
                    a .more href=(link_to(index).with("row", id)) { "The whole row" }
                }
            }
            @match row {
                Ok(row) => (cards.row(row, |_, _| html! {})),
                Err(error) => (notice::error(&format!("{error:#}"))),
            }
        }
        @if !missing.is_empty() {
            (forms::choices(
                "It has no row in",
                missing.iter().map(|(index, _)| (link_to(index), index.key.clone(), false)),
            ))
        }
    }
}
