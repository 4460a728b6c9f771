//! The sizes of a set of rows, which are kept up to date so that no guard or report has to go through the rows.

use super::row::Row;
use serde::{Deserialize, Serialize};

/// The number of entries at the top of each row that two versions are compared by. It is about what a shopper sees.
pub const FIRST_PLACES: usize = 10;

/// How many rows and entries a table or a version has. Blocked entries count, and removals do not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    /// The rows that have entries.
    pub rows: usize,
    /// The rows of which a shard has only the id, because they belong to other nodes.
    pub foreign: usize,
    pub entries: usize,
    /// The entries that are within the [`FIRST_PLACES`] of their rows.
    pub first_places: usize,
}

impl Counts {
    pub(super) fn of_row(row: Row) -> Self {
        Self {
            rows: usize::from(row.len > 0),
            foreign: usize::from(row.len == 0 && !row.is_removal()),
            entries: row.len,
            first_places: row.len.min(FIRST_PLACES),
        }
    }

    /// The number of rows on all nodes together.
    pub fn all_rows(self) -> usize {
        self.rows + self.foreign
    }

    pub(super) fn plus(self, other: Self) -> Self {
        self.combined(other, usize::saturating_add)
    }

    /// No count falls below 0, not even with the counts of a damaged manifest.
    pub(super) fn minus(self, other: Self) -> Self {
        self.combined(other, usize::saturating_sub)
    }

    fn combined(self, other: Self, combine: fn(usize, usize) -> usize) -> Self {
        Self {
            rows: combine(self.rows, other.rows),
            foreign: combine(self.foreign, other.foreign),
            entries: combine(self.entries, other.entries),
            first_places: combine(self.first_places, other.first_places),
        }
    }
}
