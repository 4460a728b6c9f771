//! How much the first places of an index's rows change from one version to the next.

use super::row::Row;
use super::table::{Table, rows_of};
use crate::list::QuickId;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

/// About what a shopper sees of a row.
pub const FIRST_PLACES: usize = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Change {
    /// The ids in the old rows' first places.
    pub compared: u64,
    /// Those of them that are not in the first places of the same new row.
    pub lost: u64,
}

impl Change {
    /// To two decimals. `None` if there was nothing to compare.
    pub fn percent(self) -> Option<f64> {
        if self.compared == 0 {
            return None;
        }
        Some((self.lost as f64 * 10_000.0 / self.compared as f64).round() / 100.0)
    }

    pub fn plus(self, other: Self) -> Self {
        Self { compared: self.compared + other.compared, lost: self.lost + other.lost }
    }
}

impl Table {
    /// Runs on the current pool of threads.
    pub fn change_to(&self, new: &Self) -> Change {
        let of_segment = |segment: &Vec<u8>| {
            rows_of(segment).map(|row| self.row_change(&row, new)).fold(Change::default(), Change::plus)
        };
        self.segments.par_iter().map(of_segment).reduce(Change::default, Change::plus)
    }

    /// For one of this table's rows. If `new` lacks the row, it loses all its ids.
    pub fn row_change(&self, row: &Row, new: &Self) -> Change {
        let compared = row.len.min(FIRST_PLACES);
        let ours = self.first_ids(row);
        let theirs = new.row(row.id).map(|row| new.first_ids(&row)).unwrap_or_default();
        let lost = ours[..compared].iter().filter(|id| !theirs.contains(id)).count();
        Change { compared: compared as u64, lost: lost as u64 }
    }

    /// A word for each, which is never 0, and then zeros. Long ids are told apart by 63 bits of a hash.
    #[inline]
    fn first_ids(&self, row: &Row) -> [u64; FIRST_PLACES] {
        let mut words = [0; FIRST_PLACES];
        for (at, word) in words.iter_mut().enumerate().take(row.len) {
            *word = match self.dictionary.quick_id(row.number(at)) {
                QuickId::Short(word) => word,
                QuickId::Long(id) => xxh3_64(id) | 1 << 63,
            };
        }
        words
    }
}
