//! The forms of a shop's page: whose page it is, what the application would pass, and the recipe to try.

use crate::html::forms;
use crate::link::Link;
use maud::{Markup, html};
use reco_core::shop::{Definition, PageDefinition, Recipe};
use std::collections::BTreeSet;

/// What the names of a recipe's parameters start with in a URL.
pub const PARAMETER: &str = "param.";

/// The form of all that goes into a call, with a field for whatever the stored recipes or the `tried` one can take.
pub fn request(
    definition: &Definition,
    page: &PageDefinition,
    tried: Option<&str>,
    here: &Link,
    shoppers: &[String],
) -> Markup {
    let tried = tried.and_then(|text| definition.unstored_recipe(text, page).ok());
    let recipes = || page.recipes.iter().chain(&tried);
    let takes_items = recipes().any(|recipe| recipe.setting.text.contains("@item"));
    let required = recipes().flat_map(|recipe| recipe.parameters.clone());
    let parameters: BTreeSet<_> =
        required.chain(here.starting_with(PARAMETER).into_iter().map(|(name, _)| name)).collect();
    let arms = page
        .experiment
        .iter()
        .flat_map(|design| &design.arms)
        .map(|arm| (arm.name.clone(), arm.name.clone()));
    let fields = html! {
        (forms::text("Shopper's key", "shopper", here, "a new shopper"))
        @if takes_items { (forms::text("Items, by id", "items", here, "101, 102")) }
        @for name in &parameters { (forms::text(&format!("${name}"), &format!("{PARAMETER}{name}"), here, "")) }
        @if page.experiment.is_some() {
            (forms::select(
                "Arm",
                "arm",
                here.typed("arm").unwrap_or(""),
                [(String::new(), "the shopper's own".into())].into_iter().chain(arms),
            ))
        }
        (forms::text("Why an item is on it, or not", "why", here, "the item's id"))
    };
    let choice = |key: &String| (here.with("shopper", key), key.clone(), here.typed("shopper") == Some(key));
    html! {
        (forms::form(&here.only(&["key", "page", "recipe", "catalog"]), fields, "Show"))
        @if !shoppers.is_empty() { (forms::choices("Some shoppers", shoppers.iter().map(choice))) }
    }
}

pub fn editor(stored: &Recipe, tried: Option<&str>, here: &Link) -> Markup {
    let unedited = here.without(&["recipe"]);
    let field = html! {
        label .wide {
            span { "Edit it, and try it beside " code { (stored.setting.place) } ". Nothing is stored." }
            textarea name="recipe" rows="4" autocapitalize="off" spellcheck="false" {
                (tried.unwrap_or(&stored.setting.text))
            }
        }
    };
    html! {
        (forms::form(&unedited, field, "Try"))
        @if tried.is_some() {
            p .note {
                "To keep it, put it into the definition and run " code { "reco shop set" } ". "
                a href=(unedited) { "Discard the edit" }
            }
        }
    }
}
