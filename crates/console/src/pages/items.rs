//! The page that lists a catalogue's items, and finds them by id or by name.

use crate::background::Wanted;
use crate::html::words::{count, counted};
use crate::html::{View, forms, heading, notice};
use crate::link::{Link, path};
use crate::visit::Visit;
use anyhow::Result;
use maud::{Markup, html};
use reco_client::browse::{Catalog, Names};
use std::time::Duration;

const ITEMS_A_PAGE: usize = 48;

pub fn items(visit: &mut Visit) -> Result<View> {
    let (shops, keys) = (visit.browser.shops(), visit.catalog_keys());
    let catalog = match (visit.catalog_of_items(&shops)?, keys.first()) {
        (Some(catalog), _) => Some(catalog),
        (None, Some(first)) => visit.catalog(first)?,
        (None, None) => None,
    };
    let Some(catalog) = catalog else { return Ok(without_a_catalog(&visit.here)) };

    let here = visit.here.with("catalog", &catalog.dataset.key);
    let found = match here.typed("q") {
        Some(query) => search(visit, &catalog, query, &here)?,
        None => browse(visit, &catalog, &here)?,
    };
    let choice =
        |key: &String| (here.only(&["q"]).with("catalog", key), key.clone(), *key == catalog.dataset.key);
    let size = html! { span .note { (counted(catalog.dataset.rows(), "item", "items")) } };
    let body = html! {
        (heading("catalogue", &catalog.dataset.key, size))
        @if keys.len() > 1 { (forms::tabs("Catalogues", keys.iter().map(choice))) }
        @for field in &catalog.looks.missing {
            (notice::warning(&format!("This catalogue has no field {field:?}, which an option of reco ui names.")))
        }
        (forms::form(&here.only(&["catalog"]), forms::text("Id, or a part of the name", "q", &here, ""), "Find"))
        (found)
        @if catalog.looks.name.is_empty() && catalog.dataset.rows() > 0 {
            p .note {
                "No field is called as names usually are. "
                "Choose one with " code { "reco ui --name-field FIELD" } "."
            }
        }
    };
    Ok(View { title: "Items".into(), body })
}

fn without_a_catalog(here: &Link) -> View {
    let here = here.with("id", here.typed("q").unwrap_or(""));
    let body = html! {
        (heading("", "Items", html! {}))
        (forms::form(&Link::to(path::ITEM), forms::text("Id", "id", &here, ""), "Find"))
        (notice::empty(
            "There is no catalogue, so items have only their ids.",
            "Load your product file to see names and pictures everywhere, and to search by name.",
            Some("reco catalog products.csv --catalog products"),
        ))
    };
    View { title: "Items".into(), body }
}

fn browse(visit: &mut Visit, catalog: &Catalog, here: &Link) -> Result<Markup> {
    let cursor = here.typed("cursor");
    let (ids, next) = visit.browser.ids(catalog, cursor.unwrap_or("0"), ITEMS_A_PAGE)?;
    let cards = visit.cards(Some(catalog.clone()), ids.iter().map(String::as_str))?;
    Ok(html! {
        @if catalog.dataset.rows() == 0 {
            (notice::empty(
                "This catalogue has no items.",
                "Load your product file into it.",
                Some("reco catalog FILE --catalog KEY"),
            ))
        }
        (cards.grid(&ids))
        (forms::pager(
            cursor.map(|_| (here.without(&["cursor"]), "First")),
            next.map(|next| (here.with("cursor", next), "Next")),
        ))
    })
}

fn search(visit: &mut Visit, catalog: &Catalog, query: &str, here: &Link) -> Result<Markup> {
    let skip = here.number("skip")?.unwrap_or(0);
    let (dataset, whole) = (&catalog.dataset, catalog.clone());
    let state = format!("{:?} {} {:?}", dataset.published_at(), dataset.rows(), catalog.looks.name);
    let wanted = Wanted { name: dataset.key.clone(), state, least_reuse: Duration::ZERO };
    let names = visit.site.names.get(wanted, visit.site.client(), move |client| Names::read(client, &whole));
    let matches = names.value().map(|names| names.search(query, skip, ITEMS_A_PAGE));

    let ids = matches.iter().flat_map(|matches| &matches.ids).map(String::as_str);
    let cards = visit.cards(Some(catalog.clone()), ids.chain([query]))?;
    let is_an_id = cards.items.contains_key(query);
    let by_name = |_: &Names| {
        let Some(matches) = &matches else { return html! {} };
        let others: Vec<_> = matches.ids.iter().filter(|id| *id != query).collect();
        html! {
            @if !others.is_empty() {
                p .note { (count(matches.total)) " found" }
                (cards.grid(others))
            } @else if !is_an_id {
                (notice::empty(
                    "No item has that in its name or its id.",
                    "Try fewer words, or a shorter part of one.",
                    None,
                ))
                p {
                    a href=(cards.in_same_catalog(Link::to(path::ITEM).with("id", query))) {
                        "Look for it as an id in the indexes"
                    }
                }
            }
            (forms::pager_by_number(here, skip, ITEMS_A_PAGE, skip + ITEMS_A_PAGE < matches.total))
        }
    };
    Ok(html! {
        @if is_an_id && skip == 0 { p .note { "The item with this id" } (cards.grid([&query.to_owned()])) }
        (notice::awaited("found", "Reading the names in", &names, by_name))
    })
}
