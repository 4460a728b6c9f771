//! Measures how much the first places of an index's rows change from one version to the next, for `MAXCHANGE` and for
//! reports. The order within those places does not matter, and nor does what the index blocks.

use super::counts::FIRST_PLACES;
use super::table::Fetch;
use super::view::{View, ViewRow};
use crate::list::QuickId;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

/// How many of the ids in the first places of an old version's rows a new version has lost from there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Change {
    /// The number of ids in the first places of the old rows.
    pub compared: u64,
    /// How many of the compared ids are not in the first places of the same row in the new version.
    pub lost: u64,
}

impl Change {
    /// The lost ids as a percentage of the compared ones, to two decimals. `None` if there was nothing to compare.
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

/// The fewest rows that an estimate compares. With so many, it is within about one percentage point.
const SAMPLED_ROWS: usize = 8192;

impl View {
    /// Measures how much the first places change from this version to a new one, on the threads of the current rayon
    /// pool.
    pub fn change_to(&self, new: &Self) -> Change {
        self.runs().map(|rows| change_of_rows(rows, new)).reduce(Change::default, Change::plus)
    }

    /// Estimates what [`Self::change_to`] measures, from a sample of the rows. It is exact for a version of fewer than
    /// twice [`SAMPLED_ROWS`]. The rows are picked by their ids' hashes, so no pattern in the file can bias the sample.
    pub fn estimate_change_to(&self, new: &Self) -> Change {
        let highest_hash = u64::MAX / (self.counts.rows / SAMPLED_ROWS).max(1) as u64;
        let is_sampled = |row: &ViewRow| xxh3_64(row.id()) <= highest_hash;
        let of_run = |rows| change_of_rows(Iterator::filter(rows, is_sampled), new);
        let sample = self.runs().map(of_run).reduce(Change::default, Change::plus);
        let compared = self.counts.first_places as u64;
        let share_lost = sample.lost as f64 / sample.compared.max(1) as f64;
        Change { compared, lost: (share_lost * compared as f64).round() as u64 }
    }
}

impl ViewRow<'_> {
    /// Measures how much the first places of this row change in a new version. If the new version lacks the row, all
    /// the compared ids are lost.
    pub fn change_to(&self, new: &View) -> Change {
        change_of_row(self, &first_places(self), new)
    }
}

/// Adds up the changes of many rows. It takes each step for several rows at once, so that their cache misses overlap.
fn change_of_rows<'a>(old_rows: impl Iterator<Item = ViewRow<'a>>, new: &View) -> Change {
    const AT_ONCE: usize = 16;
    let mut total = Change::default();
    let mut old_rows = old_rows.peekable();
    while old_rows.peek().is_some() {
        let rows: Vec<_> = old_rows.by_ref().take(AT_ONCE).collect();
        new.prefetch_rows(&rows.iter().map(ViewRow::id).collect::<Vec<_>>(), Fetch::Entries);
        let ids_by_row: Vec<_> = rows.iter().map(first_places).collect();
        for (row, ids) in rows.iter().zip(&ids_by_row) {
            total = total.plus(change_of_row(row, ids, new));
        }
    }
    total
}

/// Compares one old row with the same row of a new version. `old_ids` is what `first_places` gives for the old row.
#[inline]
fn change_of_row(old: &ViewRow, old_ids: &[u64; FIRST_PLACES], new: &View) -> Change {
    let compared = old.len().min(FIRST_PLACES);
    let new_ids = new.row(old.id()).map(|row| first_places(&row)).unwrap_or_default();
    // Unlike `contains`, a fold has no branch to mispredict.
    let is_lost = |old_id: &&u64| new_ids.iter().fold(true, |is_lost, id| is_lost & (id != *old_id));
    Change { compared: compared as u64, lost: old_ids[..compared].iter().filter(is_lost).count() as u64 }
}

/// The ids in a row's first places, each as a word that is never 0. Places that the row does not fill are 0. An id
/// that is too long for a word is represented by 63 bits of its hash.
#[inline]
fn first_places(row: &ViewRow) -> [u64; FIRST_PLACES] {
    let mut words = [0; FIRST_PLACES];
    for (position, word) in words.iter_mut().enumerate().take(row.len()) {
        *word = match row.quick_id(position) {
            QuickId::Short(word) => word,
            QuickId::Long(id) => xxh3_64(id) | 1 << 63,
        };
    }
    words
}
