//! Reads a catalogue's items by their ids, or a page at a time.

use super::browser::Browser;
use super::looks::{FieldChoices, Looks, text_of};
use crate::connection::reply;
use crate::datasets::{Dataset, PartInfo};
use anyhow::Result;
use reco_protocol::reports::FieldTypes;
use redis::cmd;
use serde_json::{Map, Value};
use std::collections::{BTreeSet, HashMap};

/// How many items are asked for at a time. Each may have long descriptions.
const ITEMS_A_CALL: usize = 100;

/// A catalogue, with the fields by which its items are shown.
#[derive(Clone)]
pub struct Catalog {
    pub dataset: Dataset,
    pub fields: FieldTypes,
    pub looks: Looks,
}

/// One item of a catalogue.
#[derive(Debug)]
pub struct Item {
    pub name: Option<String>,
    /// An `http` or `https` URL.
    pub picture: Option<String>,
    /// Each field that the item has, with its value as text, in the catalogue's order.
    pub attributes: Vec<(String, String)>,
}

/// Some of a catalogue's items, by their ids.
pub type Items = HashMap<String, Item>;

impl Catalog {
    /// Gives `None` if the dataset is of another kind.
    pub fn of(dataset: Dataset, choices: &FieldChoices) -> Option<Self> {
        let PartInfo::Catalog(info) = &dataset.parts[0].info else { return None };
        Some(Self { fields: info.fields.clone(), looks: Looks::of(&info.fields, choices), dataset })
    }

    fn item(&self, json: &str) -> Result<Item> {
        let values: Map<String, Value> = serde_json::from_str(json)?;
        let attribute = |(field, _): &(String, String)| Some((field.clone(), text_of(values.get(field)?)));
        Ok(Item {
            name: self.looks.name_in(&values),
            picture: self.looks.picture_in(&values),
            attributes: self.fields.0.iter().filter_map(attribute).collect(),
        })
    }
}

impl Browser {
    /// Reads the items with these ids. An id that the catalogue lacks is left out.
    pub fn items<'i>(&mut self, catalog: &Catalog, ids: impl IntoIterator<Item = &'i str>) -> Result<Items> {
        let key = &catalog.dataset.parts[0].key;
        let (ids, mut items) = (Vec::from_iter(BTreeSet::from_iter(ids)), Items::new());
        for ids in ids.chunks(ITEMS_A_CALL) {
            let found: Vec<Option<String>> =
                reply::plain(self.ask(key, cmd("RECO.CATALOG.GET").arg(key).arg(ids))?)?;
            for (&id, json) in ids.iter().zip(found) {
                if let Some(json) = json {
                    items.insert(id.into(), catalog.item(&json)?);
                }
            }
        }
        Ok(items)
    }

    /// Lists up to `count` of the catalogue's ids from a cursor on, which starts as `0`. Also gives the next cursor,
    /// if there are more.
    pub fn ids(
        &mut self,
        catalog: &Catalog,
        cursor: &str,
        count: usize,
    ) -> Result<(Vec<String>, Option<String>)> {
        let key = &catalog.dataset.parts[0].key;
        let page = self.ask(key, cmd("RECO.SCAN").arg(key).arg(cursor).arg("COUNT").arg(count))?;
        let (next, items): (String, Vec<(String, String)>) = reply::plain(page)?;
        Ok((items.into_iter().map(|(id, _)| id).collect(), (next != "0").then_some(next)))
    }
}
