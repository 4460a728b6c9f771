//! A live index's settings.

use crate::decay::Moment;
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

pub const KEEP_RANGE: RangeInclusive<usize> = 1..=10_000;
/// A pair has 27 bits for an item's number, and up to a quarter of the numbers wait to be used again.
pub const MAX_ROWS_RANGE: RangeInclusive<usize> = 2..=100_000_000;
/// A replica must forget the same ids as its primary, so this is part of the stored format.
const MOST_KEPT_OUT: usize = 100_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Settings {
    /// The most pairs in a row.
    pub keep: usize,
    pub half_life_millis: Option<i64>,
    pub max_rows: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { keep: 100, half_life_millis: None, max_rows: 10_000_000 }
    }
}

impl Settings {
    pub(super) fn are_valid(&self) -> bool {
        KEEP_RANGE.contains(&self.keep)
            && MAX_ROWS_RANGE.contains(&self.max_rows)
            && self.half_life_millis.is_none_or(|millis| millis > 0)
    }

    /// How many removed ids are remembered.
    pub(super) fn most_kept_out(&self) -> usize {
        self.max_rows.min(MOST_KEPT_OUT)
    }

    #[inline]
    pub(super) fn moment(&self, unix_millis: i64) -> Moment {
        match self.half_life_millis {
            Some(half_life) => Moment::reproducible(unix_millis, half_life),
            None => Moment::TIMELESS,
        }
    }
}
