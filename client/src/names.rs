//! What users call indexes.

use anyhow::{Result, bail};
use reco_core::index::without_shard_tag;
use reco_protocol::presets::{KeyParts, Preset};
use std::collections::BTreeSet;

/// Only a preset's key shows where its prefix ends.
pub fn has_prefix(key: &str, prefix: &str) -> bool {
    KeyParts::of(key).map_or(key.starts_with(prefix), |parts| parts.prefix == prefix)
}

/// The index key in a shard's key, `reco:i2i:swing{7}`. Any other key is returned as it is.
pub fn without_shard(key: &str) -> &str {
    &key[..without_shard_tag(key.as_bytes()).len()]
}

/// Whether `given` is `swing`, `i2i:swing` or `i2i_swing` for a key that ends in `reco:i2i:swing`. The
/// name may be spelled as keys or as files have it.
pub fn is_short_for(given: &str, key: &str) -> bool {
    let Some(KeyParts { prefix, kind, name }) = KeyParts::of(key) else { return false };
    let preset = Preset::nightly(None).into_iter().find(|preset| preset.index_key(prefix) == key);
    let is_name = |given: &str| given == name || preset.as_ref().is_some_and(|preset| preset.name == given);
    let after_kind = given.strip_prefix(kind).and_then(|rest| rest.strip_prefix([':', '_']));
    is_name(given) || after_kind.is_some_and(is_name)
}

/// The key that a user means, if it is among `keys`. A whole key counts before a short name, and with
/// `prefix` in front before one without.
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
