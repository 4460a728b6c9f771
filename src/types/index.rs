//! Makes the index that is loaded from files a data type. Only jobs write to it, and its hooks keep track of which keys
//! hold one.

use super::model::{Hooks, Listed, Model, TypeOf};
use super::splits::{note_if_shard, note_if_shard_leaves};
use reco_core::index::Index;
use reco_server::TypeHandle;
use std::ffi::CStr;
use std::sync::Weak;
use std::time::Instant;

/// The data type of keys that hold an index that is loaded from files, or one shard of it.
pub type IndexType = TypeOf<Index>;

impl Model for Index {
    const NAME: &CStr = c"recoindex";
    const DESCRIPTION: &str = "an index";

    fn handle() -> &'static TypeHandle<IndexType> {
        static HANDLE: TypeHandle<IndexType> = TypeHandle::unregistered();
        &HANDLE
    }
}

impl Hooks for Index {
    fn found_under(&self, key: &[u8]) {
        note_if_shard(key, self);
    }

    fn left(&self, key: &[u8]) {
        note_if_shard_leaves(key, self);
    }

    /// Notes the time. On a replica, a recent record shows that the primary is still at work on the index.
    fn took_records(&mut self) {
        self.note_heard(Instant::now());
    }

    fn listed_identity(&self) -> Option<(Listed, Weak<()>)> {
        Some((Listed::LoadedIndex, self.identity()))
    }
}
