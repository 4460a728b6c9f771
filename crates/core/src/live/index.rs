//! A live index's items and their rows: how they come and go.

use super::ids::Ids;
use super::kept_out::{KeptOut, fingerprint};
use super::pair::ItemNumber;
use super::recency::Recency;
use super::removal::Removals;
use super::row::Row;
use super::settings::Settings;
use crate::collections::Slab;
use std::borrow::Cow;

/// So at most a quarter of the numbers wait for the sweep.
const ROWS_SWEPT_FOR_A_REMOVAL: usize = 4;
/// `remove` sweeps as many more rows as can hold these, so a small index is clean at once.
const PAIRS_SWEPT_IN_A_CALL: usize = 25_000;

#[derive(Clone)]
pub struct LiveIndex {
    pub(super) settings: Settings,
    pub(super) ids: Ids,
    /// By item. A removed item's is empty.
    pub(super) rows: Slab<Row>,
    pub(super) recency: Recency,
    pub(super) removals: Removals,
    /// None of them has a row.
    pub(super) kept_out: KeptOut,
    pair_count: usize,
    /// The pairs that the rows have memory for.
    pub(super) pair_room: usize,
}

impl LiveIndex {
    /// The settings are within their ranges.
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            ids: Ids::default(),
            rows: Slab::default(),
            recency: Recency::default(),
            removals: Removals::default(),
            kept_out: KeptOut::default(),
            pair_count: 0,
            pair_room: 0,
        }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn row_count(&self) -> usize {
        self.rows.len() - self.removals.len()
    }

    /// With those of removed items that the sweep has yet to reach.
    pub fn pair_count(&self) -> usize {
        self.pair_count
    }

    /// The row without removed items.
    #[inline]
    pub(super) fn row(&self, item: ItemNumber) -> Cow<'_, Row> {
        let mut row = Cow::Borrowed(&self.rows[item]);
        if self.removals.may_linger() && row.pairs.iter().any(|pair| self.removals.has(pair.item())) {
            row.to_mut().forget(|item| self.removals.has(item));
        }
        row
    }

    /// Every change to a row goes through here. It starts from what [`Self::row`] gives, so no result depends
    /// on how far the sweep has come.
    #[inline]
    pub(super) fn edit_row<T>(&mut self, item: ItemNumber, edit: impl FnOnce(&mut Row) -> T) -> T {
        let row = &mut self.rows[item];
        self.pair_count -= row.pairs.len();
        self.pair_room -= row.pairs.capacity();
        if self.removals.may_linger() {
            row.forget(|item| self.removals.has(item));
        }
        let result = edit(row);
        self.pair_count += row.pairs.len();
        self.pair_room += row.pairs.capacity();
        result
    }

    /// Adds an id that is not there, as the newest. The oldest gives way if need be.
    pub(super) fn add_item(&mut self, id: &[u8]) -> ItemNumber {
        if self.row_count() == self.settings.max_rows {
            let oldest = self.recency.oldest_first().next().expect("a full index has rows");
            self.remove_item(oldest);
        }
        let item = self.removals.take_free().unwrap_or_else(|| self.rows.push(Row::default()));
        self.kept_out.let_in(id);
        self.ids.insert(id, item);
        self.recency.push(item);
        item
    }

    /// True for an id that has been removed, and has not been an event's item since.
    #[inline]
    pub fn keeps_out(&self, id: &[u8]) -> bool {
        self.kept_out.has(id)
    }

    /// Gives how many of them were known. The others are kept out too.
    pub fn remove<'a>(&mut self, ids: impl IntoIterator<Item = &'a [u8]>) -> usize {
        let mut known = 0;
        for id in ids {
            self.kept_out.add(fingerprint(id), self.settings.most_kept_out());
            if let Some(item) = self.ids.find(id) {
                self.remove_item(item);
                known += 1;
            }
        }
        if known > 0 {
            self.sweep(PAIRS_SWEPT_IN_A_CALL / self.settings.keep.max(100));
        }
        known
    }

    fn remove_item(&mut self, item: ItemNumber) {
        self.edit_row(item, std::mem::take);
        self.ids.remove(item);
        self.recency.remove(item);
        self.removals.mark(item);
        self.sweep(ROWS_SWEPT_FOR_A_REMOVAL);
    }

    #[inline]
    pub(super) fn sweep(&mut self, rows: usize) {
        for _ in 0..rows {
            if !self.removals.may_linger() {
                return;
            }
            self.edit_row(self.removals.next_to_sweep(), |_| {});
            self.removals.pass_row(self.rows.len() as u32);
        }
    }
}
