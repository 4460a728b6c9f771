//! Sets a shop's definition from a file, and tells what that changes.

use crate::client::Client;
use crate::datasets::shop::definition_text;
use crate::input::{name_of, read_definition};
use crate::servers::Primaries;
use anyhow::{Result, anyhow};
use reco_core::shop::Definition;
use serde::Serialize;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The result of setting a definition.
#[derive(Debug)]
pub struct Defined {
    /// The shop, or each of its copies, that has taken the definition.
    pub shops: Vec<DefinedShop>,
    /// An error for each copy that has refused it.
    pub errors: Vec<String>,
}

/// What a definition has changed under one key, or in a dry run would change.
#[derive(Debug, Serialize)]
pub struct DefinedShop {
    pub shop: String,
    /// True if the key did not exist.
    pub created: bool,
    /// The settings that differ, sorted by place.
    pub changes: Vec<ChangedSetting>,
}

/// One setting that is added, removed or replaced.
#[derive(Debug, PartialEq, Serialize)]
pub struct ChangedSetting {
    /// The setting's place in the definition, such as `rules.max_shown`.
    pub setting: String,
    pub old: Option<Value>,
    pub new: Option<Value>,
}

/// Adds each setting that is not a table to `settings`, under its place.
fn flatten<'a>(place: String, value: &'a Value, settings: &mut BTreeMap<String, &'a Value>) {
    let Value::Object(table) = value else {
        settings.insert(place, value);
        return;
    };
    for (name, value) in table {
        flatten(if place.is_empty() { name.clone() } else { format!("{place}.{name}") }, value, settings);
    }
}

fn changes_between(old: Option<&Value>, new: &Value) -> Vec<ChangedSetting> {
    let [old, new] = [old, Some(new)].map(|definition| {
        let mut settings = BTreeMap::new();
        definition.into_iter().for_each(|definition| flatten(String::new(), definition, &mut settings));
        settings
    });
    let places: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    let change = |place: &String| ChangedSetting {
        setting: place.clone(),
        old: old.get(place).copied().cloned(),
        new: new.get(place).copied().cloned(),
    };
    places.into_iter().map(change).filter(|change| change.old != change.new).collect()
}

fn set_one(key: &str, new: &Value, is_dry_run: bool, primaries: &mut Primaries) -> Result<DefinedShop> {
    let old: Option<Value> =
        definition_text(key, primaries)?.map(|json| serde_json::from_str(&json)).transpose()?;
    if !is_dry_run {
        primaries.call_at(key.as_bytes(), redis::cmd("RECO.SHOP.SET").arg(key).arg(new.to_string()))?.reply?;
    }
    Ok(DefinedShop { shop: key.into(), created: old.is_none(), changes: changes_between(old.as_ref(), new) })
}

/// Gives the definition in a file to the shop that is called `name`, or to each of its copies. If the first copy
/// refuses it, the others are left as they are. A dry run checks all that does not depend on the servers' keys.
pub fn set(client: &Client, file: &Path, name: &str, is_dry_run: bool) -> Result<Defined> {
    let new = read_definition(file)?;
    Definition::parse(new.to_string().as_bytes())
        .map_err(|error| anyhow!("{}: {}", name_of(file), error.message))?;
    let find = if is_dry_run { Primaries::find } else { Primaries::find_writable };
    let mut primaries = find(&client.connection)?;
    let mut defined = Defined { shops: Vec::new(), errors: Vec::new() };
    for key in client.scope.part_keys_of(name) {
        match set_one(&key, &new, is_dry_run, &mut primaries).map_err(|error| error.context(key)) {
            Ok(shop) => defined.shops.push(shop),
            Err(error) if defined.shops.is_empty() => return Err(error),
            Err(error) => defined.errors.push(format!("{error:#}")),
        }
    }
    Ok(defined)
}
