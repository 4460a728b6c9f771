//! A key whose scores go into a new board.

use super::sorted_set::SortedSet;
use crate::types::{BoardType, wrong_type};
use reco_base::error::Result;
use reco_core::board::Scores;
use reco_server::{KeyType, SharedKey};

/// A board, a sorted set, or a missing key, which has no members.
pub struct ScoresKey<'a>(SortedSet<'a>);

impl<'a> ScoresKey<'a> {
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
