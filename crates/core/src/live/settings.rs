//! The settings that a live index is created with, and their ranges.

use crate::decay::Moment;
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

/// The values that `KEEP` may have.
pub const KEEP_RANGE: RangeInclusive<usize> = 1..=10_000;
/// The values that `MAXROWS` may have. A pair has 27 bits for an item's number, and up to a quarter of the numbers may
/// be waiting to be used again after removals.
pub const MAX_ROWS_RANGE: RangeInclusive<usize> = 2..=100_000_000;
/// The most removed ids that any index keeps out. A replica must forget the same ids as its primary, so this number is
/// part of the stored format.
const MOST_KEPT_OUT: usize = 100_000;

/// The limits of a live index, and how fast it forgets. They are fixed when the index is created.
#[derive(Clone, Serialize, Deserialize)]
pub struct Settings {
    /// The most pairs in a row.
    pub keep: usize,
    /// The time in which evidence loses half its weight, or `None` if it never fades.
    pub half_life_millis: Option<i64>,
    /// The most items in the index. Beyond that, the item that has gone longest without an event is removed.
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

    /// The most removed ids that this index keeps out.
    pub(super) fn most_kept_out(&self) -> usize {
        self.max_rows.min(MOST_KEPT_OUT)
    }

    /// The moment for an event at this time. Without a half-life, all times give the same moment.
    #[inline]
    pub(super) fn moment(&self, unix_millis: i64) -> Moment {
        match self.half_life_millis {
            Some(half_life) => Moment::reproducible(unix_millis, half_life),
            None => Moment::TIMELESS,
        }
    }
}
