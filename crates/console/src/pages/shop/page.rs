//! Shows one page of a shop as a shopper would get it, and beside it the page of a recipe that is being tried.

use super::choosing::chosen_shop;
use super::controls::{self, PARAMETER};
use super::explaining::{Explainer, Side};
use super::shopper;
use crate::html::{View, forms, heading, notice, section};
use crate::link::{Link, path};
use crate::visit::{Missing, Visit};
use anyhow::{Result, bail};
use maud::{Markup, html};
use reco_client::browse::{Browser, Catalog, PageRequest, Visitor};
use reco_client::messages::units::duration;
use reco_core::shop::{Definition, PageDefinition, Recipe};

/// How many shoppers are offered as examples.
const EXAMPLES: usize = 6;

pub fn shop(visit: &mut Visit) -> Result<View> {
    let dataset = match chosen_shop(visit, "Shops")? {
        Ok(shop) => shop,
        Err(choice) => return Ok(choice),
    };
    let (visitor, fault_of_shopper) = match visit.browser.visitor(&dataset, visit.here.typed("shopper")) {
        Ok(visitor) => (visitor, None),
        Err(error) => (visit.browser.visitor(&dataset, None)?, Some(format!("{error:#}"))),
    };
    let definition = &visitor.shop.definition;
    let page = chosen_page(definition, &visit.here)?;
    let catalog = visit.catalog_for(std::slice::from_ref(&visitor.shop))?;
    let mut here = visit.here.with("key", &dataset.key).with("page", &page.name);
    if here.typed("items").is_none()
        && page.recipes.iter().any(|recipe| recipe.needs_items)
        && let Some(id) = example_item(&visitor, catalog.as_ref(), &mut visit.browser)?
    {
        here = here.with_item(&id);
    }

    let items = here.items();
    let parameters = here.starting_with(PARAMETER);
    let request =
        PageRequest { page, items: &items, parameters: &parameters, arm: here.typed("arm"), recipe: None };
    let stored = Side::ask(&mut visit.browser, &visitor, &request, here.typed("why"));
    let recipe = &page.recipes
        [stored.arm().or(request.arm).and_then(|arm| page.require_arm(arm.as_bytes()).ok()).unwrap_or(0)];
    let is_edited = |text: &&str| !text.lines().eq(recipe.setting.text.trim().lines());
    let tried_text = here.typed("recipe").filter(is_edited);
    let tried = tried_text.map(|text| {
        Side::ask(
            &mut visit.browser,
            &visitor,
            &PageRequest { recipe: Some(text), ..request },
            here.typed("why"),
        )
    });

    let sides = [Some(&stored), tried.as_ref()].into_iter().flatten();
    let ids =
        sides.flat_map(Side::ids).chain(items.iter().map(String::as_str)).chain(shopper::ids_in(&visitor));
    let cards = visit.cards(catalog, ids)?;
    let examples = visit.browser.some_shoppers(&visitor.shop, EXAMPLES);
    let boards = visit.browser.boards_of(std::slice::from_ref(&visitor.shop))?;
    let blocking = visit.browser.indexes_blocking(here.typed("why").unwrap_or(""))?;
    let explainer = Explainer {
        cards: &cards,
        browser: &visit.browser,
        boards: &boards,
        here: &here,
        blocking: &blocking,
    };

    let tab = |other: &PageDefinition| {
        (
            here.only(&["key", "shopper", "catalog"]).with("page", &other.name),
            other.name.clone(),
            other.name == page.name,
        )
    };
    let results = html! { a href=(Link::to_key(path::RESULTS, &dataset.key)) { "See its results" } };
    let body = html! {
        (heading("shop", &dataset.key, results))
        (forms::tabs("Pages", definition.pages.iter().map(tab)))
        (controls::request(definition, page, tried_text, &here, &examples))
        @if let Some(cause) = &fault_of_shopper { (notice::error(&format!("{cause}; this is a new shopper's page"))) }
        @else if here.typed("shopper").is_some() && visitor.shopper.is_none() {
            (notice::warning(&format!("There is no shopper {:?}, so this is a new shopper's page.", visitor.key)))
        }
        @if !items.is_empty() { div .beside-items { span .note { "Beside" } (cards.chips(&items)) } }
        div .sides {
            section #stored {
                h2 {
                    "What the shopper gets"
                    @if let Some(arm) = stored.arm() { " " span .note { "in the arm " (arm) } }
                }
                @if tried.is_some() { pre .recipe { code { (recipe.setting.text) } } }
                (explainer.side(&stored, None))
            }
            @if let Some((text, tried)) = tried_text.zip(tried.as_ref()) {
                section #tried {
                    h2 { "With the edited recipe " span .note { "not stored" } }
                    pre .recipe { code { (text) } }
                    (explainer.side(tried, Some(&stored)))
                }
            }
        }
        div .sides {
            (section("The recipe", html! { (controls::editor(recipe, tried_text, &here)) (rules(page, recipe)) }))
            (section("The shopper", shopper::history(&visitor, &cards)))
        }
        details { summary { "The shop's whole definition" } pre { code { (pretty(&definition.json)) } } }
    };
    Ok(View { title: format!("{} in {}", page.name, dataset.key), body })
}

fn chosen_page<'d>(definition: &'d Definition, here: &Link) -> Result<&'d PageDefinition> {
    let name = here.typed("page").or(definition.pages.first().map(|page| page.name.as_str())).unwrap_or("");
    match definition.require_page(name.as_bytes()) {
        Ok(page) => Ok(page),
        Err(error) => {
            bail!(Missing { cause: error.message, advice: "The shop's definition may have changed." })
        }
    }
}

/// An item for a page that needs one, so that it shows something at once: one that the shopper knows, or the
/// catalogue's first.
fn example_item(
    visitor: &Visitor,
    catalog: Option<&Catalog>,
    browser: &mut Browser,
) -> Result<Option<String>> {
    let history = visitor.shopper.as_ref().map(|shopper| &shopper.history);
    let known = visitor.shop.definition.events.iter().find_map(|event| history?.get(event)?.first());
    match (known, catalog) {
        (None, Some(catalog)) => Ok(browser.ids(catalog, "0", 1)?.0.pop()),
        _ => Ok(known.cloned()),
    }
}

fn rules(page: &PageDefinition, recipe: &Recipe) -> Markup {
    let settings = recipe.filters.iter().chain(&recipe.never);
    html! {
        dl .attributes.rules {
            @for setting in settings { div { dt { (setting.place) } dd { code { (setting.text) } } } }
            @if let Some(rule) = page.rest_rule() {
                div {
                    dt { "max_shown" }
                    dd { (rule.max_shown) ", and then a rest of " (duration(rule.rest_millis.unsigned_abs() / 1000)) }
                }
            }
        }
    }
}

fn pretty(json: &str) -> String {
    serde_json::from_str::<serde_json::Value>(json).map_or_else(|_| json.into(), |value| format!("{value:#}"))
}
