//! Works out which index a user means by a name.

use anyhow::{Result, bail};
use reco_core::index::without_shard_tag;
use reco_protocol::presets::{KeyParts, Preset};
use std::collections::BTreeSet;

/// The word that stands for all the nightly presets in a list of expected indexes.
pub const ALL_PRESETS: &str = "all";

/// Whether an index key has this prefix. A preset's key shows where its prefix ends, so its prefix must be
/// exactly this one. Any other key need only start with it.
pub fn has_prefix(key: &str, prefix: &str) -> bool {
    KeyParts::of(key).map_or(key.starts_with(prefix), |parts| parts.prefix == prefix)
}

/// Returns the index key within a shard's key, as `reco:i2i:swing` within `reco:i2i:swing{7}`. A key that does
/// not end in such a tag is returned as it is.
pub fn without_shard(key: &str) -> &str {
    &key[..without_shard_tag(key.as_bytes()).len()]
}

/// Whether `given` is a short name for the key. The short names for a key that ends in `reco:i2i:swing` are
/// `swing`, `i2i:swing` and `i2i_swing`. Where a preset's file spells its name differently from its key, both
/// spellings count.
pub fn is_short_for(given: &str, key: &str) -> bool {
    let Some(KeyParts { prefix, kind, name }) = KeyParts::of(key) else { return false };
    let preset = Preset::nightly(None).into_iter().find(|preset| preset.index_key(prefix) == key);
    let is_name = |given: &str| given == name || preset.as_ref().is_some_and(|preset| preset.name == given);
    let after_kind = given.strip_prefix(kind).and_then(|rest| rest.strip_prefix([':', '_']));
    is_name(given) || after_kind.is_some_and(is_name)
}

/// Finds among `keys` the one that a user means by `given`. It first tries `given` with `prefix` in front, then
/// `given` as it is, and then `given` as a short name. Fails if a short name fits several keys.
pub fn resolve<'a>(
    given: &str,
    prefix: &str,
    keys: impl IntoIterator<Item = &'a str>,
) -> Result<Option<&'a str>> {
    let keys: BTreeSet<_> = keys.into_iter().collect();
    if let Some(&key) = keys.get(format!("{prefix}{given}").as_str()).or(keys.get(given)) {
        return Ok(Some(key));
    }
    let mut fitting: Vec<_> = keys.into_iter().filter(|key| is_short_for(given, key)).collect();
    if fitting.len() > 1 {
        bail!("{given:?} could be {}; give the whole key", fitting.join(" or "));
    }
    Ok(fitting.pop())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_name_must_fit_one_key() {
        let keys = ["reco:i2i:hot", "reco:interest:hot", "a:reco:i2i:w2v"];
        assert_eq!(resolve("interest_hot", "", keys).unwrap(), Some(keys[1]));
        assert_eq!(resolve("i2i:session_w2v", "", keys).unwrap(), Some(keys[2]));
        assert_eq!(resolve("reco:i2i:w2v", "", keys).unwrap(), None);
        assert_eq!(resolve("x", "", ["reco:later:x"]).unwrap(), Some("reco:later:x"));
        assert_eq!(resolve("x", "a:", ["x", "a:x"]).unwrap(), Some("a:x"));
        assert!(resolve("hot", "", keys).is_err());
    }
}
