//! The keys that the user names, each of which must exist.

use super::unlisted::Unlisted;
use crate::common::Common;
use crate::names;
use crate::server::{Misuse, Primaries};
use crate::survey::Survey;
use anyhow::Result;
use reco_protocol::presets::Preset;
use std::collections::BTreeMap;

/// What is known of a named key besides what the survey says.
#[derive(Default)]
pub struct Named {
    pub unlisted: Option<Unlisted>,
    /// Why the key could not be looked at.
    pub error: Option<String>,
}

/// By key. `arguments` are the names to check alone, and `expected` those of `--expect`.
pub fn find_named(
    arguments: &[String],
    expected: &[String],
    survey: &Survey,
    primaries: &mut Primaries,
    common: &Common,
) -> Result<BTreeMap<String, Named>> {
    let prefix = common.prefix.as_deref().unwrap_or_default();
    let nightly = Preset::nightly_keys(None, prefix);
    let mut named = BTreeMap::new();
    let all_names =
        expected.iter().map(|name| (name, true)).chain(arguments.iter().map(|name| (name, false)));
    for (name, is_of_expect) in all_names {
        if is_of_expect && name == "all" {
            named.extend(nightly.iter().map(|key| (key.clone(), Named::default())));
            continue;
        }
        // In `--expect`, neither a trial's index nor a board called `hot` can stand in for the real index.
        let loaded = survey.keys().filter(|key| !is_of_expect || names::has_prefix(key, prefix));
        let loaded = names::resolve(name, prefix, loaded).map_err(Misuse::of)?;
        let preset = names::resolve(name, "", nightly.iter().map(String::as_str)).map_err(Misuse::of)?;
        if let Some(key) = loaded.or(preset.filter(|_| is_of_expect)) {
            named.insert(key.into(), Named::default());
            continue;
        }
        let (key, found) = match (Unlisted::find(name, primaries, common), preset) {
            (Ok(unlisted @ Some(_)), _) => (format!("{prefix}{name}"), Named { unlisted, error: None }),
            (Err(error), None) => (name.clone(), Named { unlisted: None, error: Some(format!("{error:#}")) }),
            (_, preset) => (preset.unwrap_or(name).into(), Named::default()),
        };
        named.insert(key, found);
    }
    Ok(named)
}
