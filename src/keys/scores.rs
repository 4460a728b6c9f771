//! Opens a key whose members and scores go into a new board, for `RECO.BOARD.STORE` and for `FROM`.

use super::sorted_set::SortedSet;
use crate::types::{BoardType, wrong_type};
use reco_base::error::Result;
use reco_core::board::Scores;
use reco_server::{KeyType, SharedKey};

/// An open key that holds a board or a sorted set, or is missing and so has no members.
pub struct ScoresKey<'a>(SortedSet<'a>);

impl<'a> ScoresKey<'a> {
    /// Checks the type of an open key. `needed_by` is the command or option that the error names if the type is wrong.
    pub fn of(key: &'a SharedKey<'a>, needed_by: &str) -> Result<Self> {
        if !matches!(key.kind(), KeyType::SortedSet | KeyType::Missing) && key.value::<BoardType>().is_none()
        {
            return Err(wrong_type(key.name, &format!("a sorted set or a board, which {needed_by} needs")));
        }
        Ok(Self(SortedSet(key)))
    }

    pub fn scores(&self) -> Scores<'_> {
        let SortedSet(key) = self.0;
        key.value::<BoardType>().map_or(Scores::Plain(&self.0), Scores::Board)
    }
}
