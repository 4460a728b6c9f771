//! Tries a shop's pages as a new shopper would get them, and looks at the keys that they read.

use super::finding::{Level, Problem};
use crate::connection::{Refusal, RefusalKind, reply};
use crate::datasets::shop::ShopKey;
use crate::datasets::{Dataset, unlisted};
use crate::servers::Primaries;
use anyhow::Result;
use reco_core::list::{End, JsonList, RankedList, go_on_if};
use reco_core::shop::{Reading, Recipe};
use redis::cmd;
use std::collections::{BTreeMap, BTreeSet};

/// How many rows of an index, and how many ids in all, are looked up in the catalogue.
const SAMPLED_ROWS: usize = 200;
const SAMPLED_IDS: usize = 1000;

/// Finds what is wrong with each copy of a shop. A problem that several copies have is listed once.
pub fn examine_shop(dataset: &Dataset, previews: bool, primaries: &mut Primaries) -> Vec<(Level, Problem)> {
    let (mut found, mut definitions) = (Vec::new(), Vec::new());
    for part in &dataset.parts {
        let examined = ShopKey::read(&part.key, primaries).and_then(|shop| {
            definitions.push(serde_json::from_str::<serde_json::Value>(&shop.definition.json)?);
            try_pages(&shop, previews, primaries, &mut found)?;
            look_at_sources(&shop, primaries, &mut found)
        });
        if let Err(error) = examined {
            found.push((Level::Warning, Problem::Unverified(format!("{error:#}"))));
        }
    }
    if definitions.iter().any(|definition| *definition != definitions[0]) {
        found.push((Level::Critical, Problem::DefinitionsDiffer));
    }
    let mut seen = BTreeSet::new();
    found.retain(|(_, problem)| seen.insert(problem.to_string()));
    found
}

/// Whether the recipe should give a new shopper something. One that only lists the shopper's own history cannot.
fn serves_a_new_shopper(recipe: &Recipe) -> bool {
    !recipe.needs_items && recipe.parameters.is_empty() && recipe.source_keys().next().is_some()
}

/// Whether the reply to a page in JSON, or to its preview, shows that the page is empty.
fn is_empty(page: &serde_json::Value) -> bool {
    match page.as_array() {
        Some(items) => items.is_empty(),
        // A preview that was cut short may have missed items which a shopper would get.
        None => page["cut_short"] == 0 && page["items"].as_array().is_some_and(Vec::is_empty),
    }
}

fn try_pages(
    shop: &ShopKey,
    previews: bool,
    primaries: &mut Primaries,
    found: &mut Vec<(Level, Problem)>,
) -> Result<()> {
    for page in &shop.definition.pages {
        for (arm, _) in page.recipes.iter().enumerate().filter(|(_, recipe)| serves_a_new_shopper(recipe)) {
            let mut call = shop.page_for_nobody(&page.name, page.arm_name(arm));
            // With `HISTORY`, the server does not count the page among those that shoppers got.
            call.arg("HISTORY").arg(&shop.definition.events[0]).arg(0).arg("JSON");
            call.arg(previews.then_some("PREVIEW"));
            let (name, arm) = (page.name.clone(), page.arm_name(arm).map(String::from));
            match primaries.call_at(shop.key.as_bytes(), &call)?.reply.and_then(reply::json) {
                Ok(reply) if is_empty(&reply) => {
                    found.push((Level::Critical, Problem::EmptyPage { page: name, arm }))
                }
                Ok(_) => {}
                Err(error) if Refusal::kind_of(&error) == Some(RefusalKind::TooDearToPreview) => {}
                // What the monitor may not read says nothing about the page.
                Err(error) if Refusal::kind_of(&error) == Some(RefusalKind::NoPermission) => {
                    return Err(error);
                }
                Err(error) => found
                    .push((Level::Critical, Problem::FailedPage { page: name, error: format!("{error:#}") })),
            }
        }
    }
    Ok(())
}

fn exists(key: &str, primaries: &mut Primaries) -> Result<bool> {
    match unlisted::describe(key, primaries) {
        Err(error) if Refusal::kind_of(&error) == Some(RefusalKind::WrongType) => Ok(true),
        described => Ok(described?.is_some()),
    }
}

/// Gives some of the distinct ids that a source lists. `has_rows` tells an index from a single list.
fn sample_of(key: &str, has_rows: bool, primaries: &mut Primaries) -> Result<Vec<Vec<u8>>> {
    let mut ask = |call: &redis::Cmd| primaries.call_at(key.as_bytes(), call)?.reply;
    let rows = if has_rows {
        let page = ask(cmd("RECO.SCAN").arg(key).arg(0).arg("COUNT").arg(SAMPLED_ROWS))?;
        let (_cursor, rows): (String, Vec<(String, String)>) = reply::plain(page)?;
        rows.into_iter().map(|(_id, row)| row).collect()
    } else {
        vec![reply::plain::<String>(ask(cmd("RECO.TOPN").arg(key).arg(SAMPLED_IDS).arg("JSON"))?)?]
    };
    let mut ids = BTreeSet::new();
    for (number, row) in rows.iter().enumerate() {
        let room_so_far = SAMPLED_IDS * (number + 1) / rows.len();
        JsonList(row.as_bytes()).scan(End::Top, 0, &mut |entry| {
            ids.insert(entry.id.into_owned());
            go_on_if(ids.len() < room_so_far)
        })?;
    }
    Ok(ids.into_iter().collect())
}

fn look_at_sources(
    shop: &ShopKey,
    primaries: &mut Primaries,
    found: &mut Vec<(Level, Problem)>,
) -> Result<()> {
    let catalog = shop.definition.catalog.as_ref().map(|key| shop.name_of(key));
    let has_catalog = catalog.as_ref().map_or(Ok(false), |key| exists(key, primaries))?;
    if let Some(key) = catalog.clone().filter(|_| !has_catalog) {
        found.push((Level::Warning, Problem::MissingCatalog(key)));
    }
    let sources: BTreeMap<_, _> = shop.definition.recipes().flat_map(Recipe::source_keys).collect();
    for (key, reading) in sources {
        let key = shop.name_of(key);
        if Some(&key) == catalog.as_ref() {
            continue;
        }
        if !exists(&key, primaries)? {
            found.push((Level::Warning, Problem::MissingSource(key)));
        } else if has_catalog && reading != Reading::Catalog {
            let ids = sample_of(&key, reading == Reading::Rows, primaries)?;
            let known = shop.knows(&ids, primaries)?;
            let strangers: Vec<_> = ids.iter().zip(known).filter(|(_, is_known)| !is_known).collect();
            if 2 * strangers.len() > ids.len() {
                let (percent, example) =
                    (100 * strangers.len() / ids.len(), String::from_utf8_lossy(strangers[0].0).into());
                found.push((Level::Warning, Problem::UnknownIds { source: key, percent, example }));
            }
        }
    }
    Ok(())
}
