//! `RECO.SHOP.SET`, which checks a definition against the keys that it names, and stores it.

use super::keys::name_in_shop;
use super::targets::{board_in, create_board, create_index, index_in};
use crate::commands::recommend::with_open_query;
use crate::commands::write::{Outcome, Replication, Write};
use crate::keys::{KeyWord, add_filter_word, allowed_work};
use crate::types::{ShopType, live_table, value_of};
use reco_base::error::{Result, fail, quoted};
use reco_base::slot::{hash_tag, slot_of};
use reco_core::list::Filters;
use reco_core::shop::{Definition, Recipe, Shop, at_place};
use reco_server::{Access, Call, Flag, OwnedText, Text};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Fails unless the caller may read every key that the definition reads, and write every key that it writes.
fn admit_all_keys(call: &Call, shop: &Text, definition: &Definition) -> Result<()> {
    let catalog = definition.catalog.iter().map(|key| (key.as_bytes(), "catalog", Access::Read));
    let targets = definition.targets().map(|(key, place)| (key.as_bytes(), place, Access::Write));
    let of_recipes = definition
        .recipes()
        .flat_map(|recipe| recipe.keys.iter().map(|key| (&key[..], &recipe.setting.place[..], Access::Read)));
    let in_cluster = call.is(Flag::Cluster);
    let mut used = BTreeMap::new();
    for (key, place, access) in catalog.chain(targets).chain(of_recipes) {
        let name = name_in_shop(shop, key);
        if name.bytes() == shop.bytes() {
            fail!("{place}: {} is the shop's own key", quoted(key));
        }
        if in_cluster && slot_of(name.bytes()) != slot_of(shop.bytes()) {
            if hash_tag(shop.bytes()).is_none() {
                fail!(
                    CrossSlot,
                    "in a cluster, a shop's key needs a hash tag for its other keys to take, as in {{eu}}shop"
                );
            }
            fail!(CrossSlot, "{place}: the key {} has another hash tag than the shop", quoted(key));
        }
        used.insert((name.bytes().to_vec(), access == Access::Write), (name, access));
    }
    let written = definition.targets().map(|(key, place)| (name_in_shop(shop, key), place));
    require_distinct(
        definition.catalog.iter().map(|key| (name_in_shop(shop, key), "catalog")).chain(written),
    )?;
    call.admit_keys(&used.values().map(|(name, access)| (&**name, *access)).collect::<Vec<_>>(), false)
}

/// Fails if two settings name the same key, which would have to hold two types or count each event twice.
fn require_distinct<'a>(keys: impl Iterator<Item = (OwnedText, &'a str)>) -> Result<()> {
    let mut places = BTreeMap::new();
    for (key, place) in keys {
        if let Some(other) = places.insert(key.bytes().to_vec(), place) {
            fail!("{place}: this key is also that of {other}");
        }
    }
    Ok(())
}

/// Opens all that a call of this recipe would open, so that it fails for a key of the wrong type or an unknown field.
fn check_recipe(call: &Call, shop: &Text, recipe: &Recipe) -> Result<()> {
    let keys: Vec<_> = recipe.keys.iter().map(|key| name_in_shop(shop, key)).collect();
    recipe.with_empty_blanks(&keys, |query| {
        for (at, (word, _)) in query.filters.keys().iter().enumerate() {
            if let Some(never) = recipe.never_at(at) {
                require_filter_type(call, word).map_err(at_place(&never.place))?;
            }
        }
        let checked = with_open_query(call, query, None, allowed_work(), |open| {
            Ok(open.attributes.fields().map_or(Ok(()), |fields| recipe.check_expressions(fields)))
        });
        checked.map_err(at_place(&recipe.setting.place))?
    })
}

/// Fails if the key is of a type that `NOTIN` does not take.
fn require_filter_type(call: &Call, word: &impl KeyWord) -> Result<()> {
    let work = allowed_work();
    add_filter_word(&mut Filters::new(&work), call, word, false)
}

/// `RECO.SHOP.SET shop json`
pub fn set(call: &mut Call) -> Result<()> {
    let (name, json) = call.parse(|args| Ok((args.key("shop", Access::Write)?, args.bytes("json")?)))?;
    let definition = Arc::new(Definition::parse(json)?);
    let exists = match value_of::<ShopType>(&call.inspect(name), "a shop")? {
        Some(shop) => shop.require_acceptable(&definition).map(|()| true)?,
        None => false,
    };
    admit_all_keys(call, name, &definition)?;

    if let Some(catalog) = &definition.catalog {
        live_table(&call.read(&name_in_shop(name, catalog)), "a catalogue").map_err(at_place("catalog"))?;
    }
    let (mut missing_indexes, mut missing_boards) = (Vec::new(), Vec::new());
    for learner in &definition.learners {
        let (key, in_its_place) = (name_in_shop(name, &learner.key), at_place(&learner.place));
        match index_in(&call.inspect(&key)).map_err(&in_its_place)? {
            Some(index) => learner.require_as_defined(index).map_err(in_its_place)?,
            None => missing_indexes.push((key.retain(), learner)),
        }
    }
    for counter in &definition.counters {
        let (key, in_its_place) = (name_in_shop(name, &counter.key), at_place(&counter.place));
        match board_in(&call.inspect(&key)).map_err(&in_its_place)? {
            Some(board) => counter.require_as_defined(board).map_err(in_its_place)?,
            None => missing_boards.push((key.retain(), counter)),
        }
    }
    definition.recipes().try_for_each(|recipe| check_recipe(call, name, recipe))?;

    missing_indexes.iter().try_for_each(|(key, learner)| create_index(call, key, learner))?;
    missing_boards.iter().try_for_each(|(key, counter)| create_board(call, key, counter))?;
    let (write, now) = (Write::new(name, c"reco.shop.set"), reco_server::unix_millis());
    if exists {
        write.to_existing(call, |shop: &mut Shop| {
            shop.redefine(definition.clone(), now)?;
            Ok(Outcome::changed((), Replication::Record(shop.definition_record(now))))
        })?;
    } else {
        write.create(call, Shop::new(definition.clone(), now))?;
    }
    call.reply(())
}
