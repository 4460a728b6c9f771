//! Makes the catalogue a data type. It needs no upkeep.

use super::expected::value_of;
use super::model::{CreatedByWrites, Creation, Hooks, Listed, Model, TypeOf};
use reco_base::error::Result;
use reco_core::catalog::{Catalog, Table};
use reco_server::{Key, TypeHandle};
use std::ffi::CStr;
use std::sync::Weak;

/// The data type of keys that hold a catalogue.
pub type CatalogType = TypeOf<Catalog>;

impl Model for Catalog {
    const NAME: &CStr = c"recoitems";
    const DESCRIPTION: &str = "a catalogue";

    fn handle() -> &'static TypeHandle<CatalogType> {
        static HANDLE: TypeHandle<CatalogType> = TypeHandle::unregistered();
        &HANDLE
    }
}

impl Hooks for Catalog {
    fn listed_identity(&self) -> Option<(Listed, Weak<()>)> {
        Some((Listed::Catalog, self.identity()))
    }
}

impl CreatedByWrites for Catalog {
    const CREATION: Creation = Creation::ByReplay;

    fn blank(_is_replayed: bool) -> Self {
        Self::default()
    }
}

/// Returns the live table of the key's catalogue, or `None` if the key is missing or its first load is still under way.
/// Fails if the key holds another type, with an error that it is not what is `expected`.
pub fn live_table<'a>(key: &'a Key, expected: &str) -> Result<Option<&'a Table>> {
    Ok(value_of::<CatalogType>(key, expected)?.map(|catalog| &catalog.live).filter(|table| !table.is_blank()))
}
