//! The four data types.

use super::agenda::book_upkeep;
use super::catalog::{note_departure, note_index, note_network_departure};
use reco_base::error::Result;
use reco_base::record::Stored;
use reco_core::board::Board;
use reco_core::feed::Network;
use reco_core::index::Index;
use reco_core::live::LiveIndex;
use reco_server::{Context, DataType, TypeHandle};
use std::ffi::CStr;
use std::time::Instant;

pub fn register_types(context: &Context) -> Result<()> {
    context.register_type::<IndexType>()?;
    context.register_type::<LiveType>()?;
    context.register_type::<BoardType>()?;
    context.register_type::<NetworkType>()
}

pub struct BoardType;

impl DataType for BoardType {
    type Value = Board;
    const NAME: &CStr = c"recoboard";

    fn handle() -> &'static TypeHandle<Self> {
        static HANDLE: TypeHandle<BoardType> = TypeHandle::unregistered();
        &HANDLE
    }
}

pub struct NetworkType;

impl DataType for NetworkType {
    type Value = Network;
    const NAME: &CStr = c"recofeed1";

    fn handle() -> &'static TypeHandle<Self> {
        static HANDLE: TypeHandle<NetworkType> = TypeHandle::unregistered();
        &HANDLE
    }

    fn found_under(network: &Network, key: &[u8]) {
        book_upkeep(key, network);
    }

    fn left(network: &Network, key: &[u8]) {
        note_network_departure(key, network);
    }

    fn took_records(network: &mut Network, key: &[u8]) {
        if network.is_small() {
            network.reclaim_all();
        }
        book_upkeep(key, network);
    }

    /// So that `DEL`, a TTL or a flush holds the server no longer than `UNLINK` does.
    fn free(network: Box<Network>) {
        /// About a millisecond's worth.
        const MOST_FREED_IN_PLACE: usize = 20_000;
        if network.allocations() > MOST_FREED_IN_PLACE {
            reco_server::free_large(network);
        }
    }
}

pub struct LiveType;

impl DataType for LiveType {
    type Value = LiveIndex;
    const NAME: &CStr = c"recolive1";

    fn handle() -> &'static TypeHandle<Self> {
        static HANDLE: TypeHandle<LiveType> = TypeHandle::unregistered();
        &HANDLE
    }
}

pub struct IndexType;

impl DataType for IndexType {
    type Value = Index;
    const NAME: &CStr = c"recoindex";

    fn handle() -> &'static TypeHandle<Self> {
        static HANDLE: TypeHandle<IndexType> = TypeHandle::unregistered();
        &HANDLE
    }

    fn found_under(index: &Index, key: &[u8]) {
        note_index(key, index);
    }

    fn left(index: &Index, key: &[u8]) {
        note_departure(key, index);
    }

    fn took_records(index: &mut Index, _key: &[u8]) {
        index.note_heard(Instant::now());
    }
}
