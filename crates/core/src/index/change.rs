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
        self.segments
            .par_iter()
            .map(|segment| self.segment_change(segment, new))
            .reduce(Change::default, Change::plus)
    }

    /// Each step is taken for several rows at once, so that their cache misses overlap.
    fn segment_change(&self, segment: &[u8], new: &Self) -> Change {
        const AT_ONCE: usize = 16;
        let mut total = Change::default();
        let mut rows = rows_of(segment).peekable();
        while rows.peek().is_some() {
            let ours: Vec<_> = rows.by_ref().take(AT_ONCE).collect();
            new.prefetch_rows(&ours.iter().map(|row| row.id).collect::<Vec<_>>());
            let our_ids: Vec<_> = ours.iter().map(|row| self.first_ids(row)).collect();
            for (row, ids) in ours.iter().zip(&our_ids) {
                total = total.plus(new.change_from(row, ids));
            }
        }
        total
    }

    /// For one of this table's rows. If `new` lacks the row, it loses all its ids.
    pub fn row_change(&self, row: &Row, new: &Self) -> Change {
        new.change_from(row, &self.first_ids(row))
    }

    #[inline]
    fn change_from(&self, old: &Row, old_ids: &[u64; FIRST_PLACES]) -> Change {
        let compared = old.len.min(FIRST_PLACES);
        let ids = self.row(old.id).map(|row| self.first_ids(&row)).unwrap_or_default();
        // Unlike `contains`, a fold has no branch to mispredict.
        let is_lost = |old_id: &&u64| ids.iter().fold(true, |is_lost, id| is_lost & (id != *old_id));
        Change { compared: compared as u64, lost: old_ids[..compared].iter().filter(is_lost).count() as u64 }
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
