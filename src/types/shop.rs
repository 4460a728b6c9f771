//! Makes the shop and the shopper data types. Neither needs upkeep.

use super::model::{CreatedByWrites, Creation, Hooks, Listed, Model, TypeOf};
use reco_core::shop::{Shop, Shopper};
use reco_server::TypeHandle;
use std::ffi::CStr;
use std::sync::Weak;

/// The data type of keys that hold a shop's definition and counts.
pub type ShopType = TypeOf<Shop>;

/// The data type of keys that hold one shopper's history.
pub type ShopperType = TypeOf<Shopper>;

impl Model for Shop {
    const NAME: &CStr = c"recoshop1";
    const DESCRIPTION: &str = "a shop";

    fn handle() -> &'static TypeHandle<ShopType> {
        static HANDLE: TypeHandle<ShopType> = TypeHandle::unregistered();
        &HANDLE
    }

    /// Every page reads the shop's key, so telling caches of each impression would empty all of them all the time.
    fn is_announced(record: &[u8]) -> bool {
        !Self::is_a_tally(record)
    }
}

impl Hooks for Shop {
    fn listed_identity(&self) -> Option<(Listed, Weak<()>)> {
        Some((Listed::Shop, self.identity()))
    }
}

impl Model for Shopper {
    const NAME: &CStr = c"recobuyer";
    const DESCRIPTION: &str = "a shopper";

    fn handle() -> &'static TypeHandle<ShopperType> {
        static HANDLE: TypeHandle<ShopperType> = TypeHandle::unregistered();
        &HANDLE
    }
}

impl Hooks for Shopper {}

impl CreatedByWrites for Shopper {
    const CREATION: Creation = Creation::ByReplay;

    fn blank(_is_replayed: bool) -> Self {
        Self::default()
    }
}
