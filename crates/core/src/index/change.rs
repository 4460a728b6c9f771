//! How much the first places of an index's rows change from one version to the next.

use super::row::Row;
use super::table::Table;
use crate::list::QuickId;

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
    pub fn change_to(&self, new: &Self) -> Change {
        self.row_changes(new).fold(Change::default(), |total, (_, change)| total.plus(change))
    }

    /// Each row's id, and how that row changes. A row that `new` lacks loses all its ids.
    pub fn row_changes<'a>(&'a self, new: &'a Self) -> impl Iterator<Item = (&'a [u8], Change)> {
        self.rows().filter(|row| row.len > 0).map(move |row| {
            let compared = row.len.min(FIRST_PLACES);
            let ours = self.first_ids(&row);
            let lost = match new.row(row.id) {
                Some(theirs) => {
                    let theirs = new.first_ids(&theirs);
                    ours[..compared].iter().filter(|id| !theirs.contains(id)).count()
                }
                None => compared,
            };
            (row.id, Change { compared: compared as u64, lost: lost as u64 })
        })
    }

    /// Filled up with what is no id.
    #[inline]
    fn first_ids(&self, row: &Row) -> [QuickId<'_>; FIRST_PLACES] {
        std::array::from_fn(|at| {
            if at < row.len { self.dictionary.quick_id(row.number(at)) } else { QuickId::Short(0) }
        })
    }
}
