//! Makes the live index a data type. It needs no upkeep.

use super::model::{CreatedByWrites, Creation, Hooks, Listed, Model, TypeOf};
use reco_core::live::{LiveIndex, Settings};
use reco_server::TypeHandle;
use std::ffi::CStr;
use std::sync::Weak;

/// The data type of keys that hold a live index, which learns from events.
pub type LiveType = TypeOf<LiveIndex>;

impl Model for LiveIndex {
    const NAME: &CStr = c"recolive1";
    const DESCRIPTION: &str = "a live index";

    fn handle() -> &'static TypeHandle<LiveType> {
        static HANDLE: TypeHandle<LiveType> = TypeHandle::unregistered();
        &HANDLE
    }
}

impl Hooks for LiveIndex {
    fn listed_identity(&self) -> Option<(Listed, Weak<()>)> {
        Some((Listed::LiveIndex, self.identity()))
    }
}

impl CreatedByWrites for LiveIndex {
    const CREATION: Creation = Creation::AsRecords;

    fn blank(_is_replayed: bool) -> Self {
        Self::new(Settings::default())
    }
}
