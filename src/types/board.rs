//! Makes the board, or leaderboard, a data type. It needs no upkeep.

use super::model::{CreatedByWrites, Creation, Hooks, Model, TypeOf};
use reco_core::board::{Board, Settings};
use reco_server::TypeHandle;
use std::ffi::CStr;

/// The data type of keys that hold a leaderboard.
pub type BoardType = TypeOf<Board>;

impl Model for Board {
    const NAME: &CStr = c"recoboard";
    const DESCRIPTION: &str = "a board";

    fn handle() -> &'static TypeHandle<BoardType> {
        static HANDLE: TypeHandle<BoardType> = TypeHandle::unregistered();
        &HANDLE
    }
}

impl Hooks for Board {}

impl CreatedByWrites for Board {
    const CREATION: Creation = Creation::ByReplay;

    fn blank(_is_replayed: bool) -> Self {
        Self::new(Settings::default()).expect("the default settings are valid")
    }
}
