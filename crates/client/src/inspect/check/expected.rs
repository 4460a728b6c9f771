//! Works out which keys a user means by the names given to a check. Each of those keys must exist.

use crate::connection::Misuse;
use crate::datasets::names::{self, ALL_PRESETS};
use crate::datasets::{Dataset, Scope, Survey, unlisted};
use crate::servers::Primaries;
use anyhow::Result;
use reco_protocol::presets::Preset;
use std::collections::BTreeMap;

/// What the search for a named key has found, beyond what the survey of the loaded indexes has.
pub enum Lookup {
    /// The key is that of a loaded index, which the survey has if it exists.
    LeftToSurvey,
    /// The key holds a live index, a board or a network.
    Found(Dataset),
    /// The key could not be looked at, for this reason.
    Failed(String),
}

/// Finds the key for each name in `chosen`, the keys to check alone, and in `expected`, the further keys that must
/// exist. Fails with a [`Misuse`] if a short name fits several indexes.
///
/// The two lists differ in what a short name such as `hot` may mean. In `expected`, it means the preset under exactly
/// the scope's prefix, so that neither a trial's index under another prefix nor a board called `hot` can stand in for
/// it. In `chosen`, it means whatever exists under that name.
pub fn find_named(
    chosen: &[String],
    expected: &[String],
    survey: &Survey,
    primaries: &mut Primaries,
    scope: &Scope,
) -> Result<BTreeMap<String, Lookup>> {
    let prefix = scope.prefix();
    let nightly = Preset::nightly_keys(None, prefix);
    let mut named = BTreeMap::new();
    let all_names = expected.iter().map(|name| (name, true)).chain(chosen.iter().map(|name| (name, false)));
    for (name, is_in_expected) in all_names {
        if is_in_expected && name == ALL_PRESETS {
            named.extend(nightly.iter().map(|key| (key.clone(), Lookup::LeftToSurvey)));
            continue;
        }
        let candidates = survey.keys().filter(|key| !is_in_expected || names::has_prefix(key, prefix));
        let loaded = names::resolve(name, prefix, candidates).map_err(Misuse::of)?;
        let preset = names::resolve(name, "", nightly.iter().map(String::as_str)).map_err(Misuse::of)?;
        if let Some(key) = loaded.or(preset.filter(|_| is_in_expected)) {
            named.insert(key.into(), Lookup::LeftToSurvey);
            continue;
        }
        let (key, lookup) = match (unlisted::find(name, primaries, scope), preset) {
            (Ok(Some(dataset)), _) => (dataset.key.clone(), Lookup::Found(dataset)),
            (Err(error), None) => (name.clone(), Lookup::Failed(format!("{error:#}"))),
            (_, preset) => (preset.unwrap_or(name).into(), Lookup::LeftToSurvey),
        };
        named.insert(key, lookup);
    }
    Ok(named)
}
