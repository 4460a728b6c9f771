//! A table as a list in the order of its ids, and the helpers with which any list of items is scanned.

use super::filter::Filter;
use crate::catalog::storage::{Item, Table};
use crate::list::{End, Entry, RankedList, Score, Spelling, Visit};
use reco_base::error::Result;

#[inline]
pub(super) fn entry(table: &Table, item: Item, score: Score) -> Entry<'_> {
    Entry { id: table.ids().id(item).into(), spelling: Spelling::Auto, score }
}

/// Visits entries until there are no more, or the visitor breaks off.
#[inline]
pub(super) fn visit_all<'a>(entries: impl Iterator<Item = Entry<'a>>, visit: Visit<Entry<'a>>) -> Result<()> {
    for entry in entries {
        if visit(entry)?.is_break() {
            break;
        }
    }
    Ok(())
}

/// Visits items, which are in the order of their ids, as a list without scores.
fn scan_items<'a>(
    table: &'a Table,
    items: impl Iterator<Item = Item>,
    (from, skip): (End, usize),
    visit: Visit<Entry<'a>>,
) -> Result<()> {
    let unscored = |item| entry(table, item, Score::None);
    match from {
        End::Top => visit_all(items.skip(skip).map(unscored), visit),
        End::Bottom => visit_all(items.collect::<Vec<_>>().into_iter().rev().skip(skip).map(unscored), visit),
    }
}

/// All the items of a table as a list without scores, so that `RECO.COUNT` needs no `BY`.
pub struct ById<'a> {
    table: &'a Table,
    passing: Option<PassingById<'a>>,
}

/// The part of a [`ById`] that passes a filter.
struct PassingById<'a> {
    table: &'a Table,
    filter: &'a Filter<'a>,
}

impl<'a> ById<'a> {
    /// `filter` is the call's `FILTER`, if that is over any catalogue.
    pub fn new(table: &'a Table, filter: Option<&'a Filter<'a>>) -> Self {
        let passing =
            filter.filter(|filter| filter.is_over(table)).map(|filter| PassingById { table, filter });
        Self { table, passing }
    }
}

impl RankedList for ById<'_> {
    fn len(&self) -> Result<usize> {
        Ok(self.table.len())
    }

    fn scan<'a>(&'a self, from: End, skip: usize, visit: Visit<Entry<'a>>) -> Result<()> {
        scan_items(self.table, self.table.ids().items(), (from, skip), visit)
    }

    fn prefiltered(&self) -> Option<&dyn RankedList> {
        Some(self.passing.as_ref()?)
    }
}

impl RankedList for PassingById<'_> {
    fn len(&self) -> Result<usize> {
        Ok(self.filter.passing_items()?.len())
    }

    fn scan<'a>(&'a self, from: End, skip: usize, visit: Visit<Entry<'a>>) -> Result<()> {
        let mut items = self.filter.passing_items()?.to_vec();
        items.sort_unstable();
        scan_items(self.table, items.into_iter(), (from, skip), visit)
    }
}
