//! Finds a shopper's key and the copy of the shop that serves them, and reads their history.

use super::browser::Browser;
use crate::connection::reply;
use crate::datasets::{Dataset, DatasetKind, ShopKey, unlisted};
use anyhow::{Result, bail};
use reco_base::slot::hash_tag;
use redis::cmd;
use serde::Deserialize;
use std::collections::BTreeMap;

/// The name of the data type of shoppers, as `SCAN … TYPE` takes it.
const SHOPPER_TYPE: &str = "recobuyer";
/// The search for examples of shoppers ends after this many calls of `SCAN`, which each look at about this many keys.
const SCANS: usize = 4;
const KEYS_A_SCAN: usize = 250;

/// What `RECO.INFO` says of a shopper.
#[derive(Debug, Deserialize)]
pub struct Shopper {
    /// The items of each event, newest first.
    pub history: BTreeMap<String, Vec<String>>,
    /// In Unix milliseconds.
    pub last_event_at: Option<i64>,
    /// How many impressions count towards a rest.
    pub impressions: u64,
    pub resting: Vec<Rest>,
    pub experiments: Vec<Trial>,
}

/// An item that a shopper has ignored too often.
#[derive(Debug, Deserialize)]
pub struct Rest {
    pub id: String,
    /// In Unix milliseconds.
    pub since: i64,
}

/// A shopper's part in one experiment.
#[derive(Debug, Deserialize)]
pub struct Trial {
    pub name: String,
    pub arm: String,
    /// 1 if the shopper has converted, and otherwise 0.
    pub converted: u8,
}

/// Someone whose pages are to be looked at.
pub struct Visitor {
    /// The shop, or the copy of it that serves them.
    pub shop: ShopKey,
    /// Their key, with any hash tag.
    pub key: String,
    /// What the key holds, or `None` for a new shopper.
    pub shopper: Option<Shopper>,
}

impl Browser {
    /// Finds the shopper with this name, which may leave out the shop's hash tag. Without a name, it gives a new
    /// shopper. Fails if the key holds something else.
    pub fn visitor(&mut self, shop: &Dataset, name: Option<&str>) -> Result<Visitor> {
        let Some(name) = name else {
            let shop = self.shop(shop)?;
            return Ok(Visitor { key: shop.nobody(), shop, shopper: None });
        };
        let places = self.places_of_shopper(shop, name);
        for (copy, key) in &places {
            let shopper = match unlisted::describe(key, &mut self.primaries)?.map(|part| part.info.kind()) {
                None => continue,
                Some(DatasetKind::Shopper) => {
                    reply::json(self.ask(key, cmd("RECO.INFO").arg(key).arg("JSON"))?)?
                }
                Some(kind) => bail!("{key:?} is no shopper, but this {}", kind.name()),
            };
            return Ok(Visitor {
                shop: ShopKey::read(copy, &mut self.primaries)?,
                key: key.clone(),
                shopper,
            });
        }
        let Some((copy, key)) = places.into_iter().next() else {
            bail!("{name:?} has another hash tag than the shop; leave the tag out");
        };
        Ok(Visitor { shop: ShopKey::read(copy, &mut self.primaries)?, key, shopper: None })
    }

    /// Lists the keys that a shopper's name may stand for, each after the key of the copy that would serve them.
    fn places_of_shopper<'d>(&self, shop: &'d Dataset, name: &str) -> Vec<(&'d str, String)> {
        let mut places = Vec::new();
        for copy in shop.parts.iter().map(|part| part.key.as_str()) {
            let key = reco_core::shop::key_in_shop(copy.as_bytes(), name.as_bytes());
            if hash_tag(&key) == hash_tag(copy.as_bytes()) {
                places.push((copy, String::from_utf8_lossy(&key).into_owned()));
            }
        }
        // Outside a cluster, a shopper need not have the shop's tag.
        if !self.primaries.is_cluster && places.iter().all(|(_, key)| key != name) {
            places.push((&shop.parts[0].key, name.into()));
        }
        places
    }

    /// Gives the keys of up to `count` shoppers, from a look at a thousand of the keys on the shop's node. It may find
    /// none among many other keys, and finds none for a user who may not run `SCAN`.
    pub fn some_shoppers(&mut self, shop: &ShopKey, count: usize) -> Vec<String> {
        let (mut cursor, mut found) = ("0".to_owned(), Vec::new());
        for _ in 0..SCANS {
            let mut scan = cmd("SCAN");
            scan.arg(&cursor).arg("COUNT").arg(KEYS_A_SCAN).arg("TYPE").arg(SHOPPER_TYPE);
            let Ok((next, keys)) = self.ask(&shop.key, &scan).and_then(reply::plain::<(String, Vec<String>)>)
            else {
                break;
            };
            let is_of_this_shop = |key: &String| hash_tag(key.as_bytes()) == hash_tag(shop.key.as_bytes());
            found.extend(keys.into_iter().filter(is_of_this_shop));
            cursor = next;
            if cursor == "0" || found.len() >= count {
                break;
            }
        }
        found.sort_unstable();
        found.dedup();
        found.truncate(count);
        // `SCAN` also names the keys that the user may not read.
        found.retain(|key| unlisted::describe(key, &mut self.primaries).is_ok());
        found
    }
}
