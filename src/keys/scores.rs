//! Opens a key whose members and scores go into a new board, for `RECO.BOARD.STORE` and for `FROM`.

use super::sorted_set::SortedSet;
use crate::types::{BoardType, wrong_type};
use reco_base::error::Result;
use reco_core::board::{Scores, Shown};
use reco_server::{KeyType, SharedKey};

/// An open key that holds a board or a sorted set, or is missing and so has no members.
pub struct ScoresKey<'a> {
    sorted_set: SortedSet<'a>,
    board: Option<Shown<'a>>,
}

impl<'a> ScoresKey<'a> {
    /// Checks the type of an open key. `needed_by` is the command or option that the error names if the type is wrong.
    /// A periodic board is read as of `time`, in Unix milliseconds.
    pub fn of(key: &'a SharedKey<'a>, needed_by: &str, time: i64) -> Result<Self> {
        let board = key.value::<BoardType>().map(|board| board.as_of(time));
        if !matches!(key.kind(), KeyType::SortedSet | KeyType::Missing) && board.is_none() {
            return Err(wrong_type(key.name, &format!("a sorted set or a board, which {needed_by} needs")));
        }
        Ok(Self { sorted_set: SortedSet(key), board })
    }

    pub fn scores(&self) -> Scores<'_> {
        self.board.as_deref().map_or(Scores::Plain(&self.sorted_set), Scores::Board)
    }
}
