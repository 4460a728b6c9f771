//! Reads a shop's definition from the servers, and looks ids up in its catalogue.

use super::scope::Scope;
use crate::connection::reply;
use crate::servers::Primaries;
use anyhow::{Context, Result, anyhow};
use reco_core::shop::{Definition, Recipe, key_in_shop};
use redis::cmd;
use std::collections::BTreeSet;

/// One shop, or one copy of a shop, with its definition.
pub struct ShopKey {
    pub key: String,
    pub definition: Definition,
}

/// Gives the JSON of the definition under this key, or `None` if the key does not exist.
pub fn definition_text(key: &str, primaries: &mut Primaries) -> Result<Option<String>> {
    reply::plain(primaries.call_at(key.as_bytes(), cmd("RECO.SHOP.GET").arg(key))?.reply?)
}

impl ShopKey {
    /// Fails if the key holds no shop.
    pub fn read(key: &str, primaries: &mut Primaries) -> Result<Self> {
        let json = definition_text(key, primaries)?;
        let json = json.ok_or_else(|| anyhow!("there is no shop {key:?}; define it with `reco shop set`"))?;
        let definition = Definition::parse(json.as_bytes())
            .with_context(|| format!("the shop {key:?} needs a newer client"))?;
        Ok(Self { key: key.into(), definition })
    }

    /// Reads each copy of the shop that a user calls `name`. There is at least one.
    pub fn read_all(name: &str, primaries: &mut Primaries, scope: &Scope) -> Result<Vec<Self>> {
        scope.part_keys_of(name).iter().map(|key| Self::read(key, primaries)).collect()
    }

    /// The name on the servers of a key that the definition names.
    pub fn name_of(&self, key: impl AsRef<[u8]>) -> String {
        String::from_utf8_lossy(&key_in_shop(self.key.as_bytes(), key.as_ref())).into()
    }

    /// The names on the servers of all the keys that the shop teaches, counts in, or has as a source.
    pub fn named_keys(&self) -> BTreeSet<String> {
        let targets = self.definition.targets().map(|(key, _)| self.name_of(key));
        let sources = self.definition.recipes().flat_map(Recipe::source_keys);
        targets.chain(sources.map(|(key, _)| self.name_of(key))).collect()
    }

    /// The name of a shopper who has no key. It starts with the shop's, so it has the same hash tag.
    pub fn nobody(&self) -> String {
        format!("{}:no-such-shopper", self.key)
    }

    /// Starts a `RECO.PAGE` for [`Self::nobody`].
    pub fn page_for_nobody(&self, page: &str, arm: Option<&str>) -> redis::Cmd {
        let mut call = cmd("RECO.PAGE");
        call.arg(&self.key).arg(page).arg(self.nobody());
        if let Some(arm) = arm {
            call.arg("ARM").arg(arm);
        }
        call
    }

    /// Tells for each id whether the shop's catalogue has it. Without a catalogue in the definition, all count as
    /// known.
    pub fn knows(&self, ids: &[impl AsRef<[u8]>], primaries: &mut Primaries) -> Result<Vec<bool>> {
        const IDS_A_CALL: usize = 500;
        let Some(catalog) = &self.definition.catalog else { return Ok(vec![true; ids.len()]) };
        let (catalog, mut known) = (self.name_of(catalog), Vec::with_capacity(ids.len()));
        for ids in ids.chunks(IDS_A_CALL) {
            let ids: Vec<_> = ids.iter().map(AsRef::as_ref).collect();
            let answer =
                primaries.call_at(catalog.as_bytes(), cmd("RECO.CATALOG.GET").arg(&catalog).arg(ids))?;
            known.extend(reply::plain::<Vec<Option<String>>>(answer.reply?)?.iter().map(Option::is_some));
        }
        Ok(known)
    }
}
