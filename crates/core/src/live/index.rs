//! The live index itself: how its items and their rows are added, changed and removed.

use super::kept_out::{KeptOut, fingerprint};
use super::pair::ItemNumber;
use super::recency::Recency;
use super::removal::Removals;
use super::row::Row;
use super::settings::Settings;
use crate::collections::Slab;
use crate::identity::Identity;
use crate::list::{Blocked, NumberedIds};
use std::borrow::Cow;
use std::sync::Weak;

/// The rows that each removal of an item sweeps. The sweep then goes round all the rows within a quarter as many
/// removals, so at most a quarter of the items' numbers are ever waiting to be used again.
const ROWS_SWEPT_FOR_A_REMOVAL: usize = 4;
/// About how many pairs one call of `remove` sweeps in addition, so that a small index is clean at once.
const PAIRS_SWEPT_IN_A_CALL: usize = 25_000;

/// An index that learns from events. It has a row for each item, with the other items that go with that one.
#[derive(Clone)]
pub struct LiveIndex {
    pub(super) settings: Settings,
    pub(super) ids: NumberedIds,
    /// The row of each item, by the item's number. The row of a removed item is empty.
    pub(super) rows: Slab<Row>,
    pub(super) recency: Recency,
    pub(super) removals: Removals,
    /// The ids that have been removed on purpose, and are ignored as seeds. None of them is an item of the index.
    pub(super) kept_out: KeptOut,
    /// The ids that reads leave out of every row. The index goes on learning about them.
    pub blocked: Blocked,
    identity: Identity,
    /// The number of pairs in all rows, including pairs of removed items that have not been swept yet.
    pair_count: usize,
    /// The number of pairs that all rows together have memory for.
    pub(super) pair_room: usize,
}

impl LiveIndex {
    /// Makes an empty index. The settings must be within their ranges.
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            ids: NumberedIds::default(),
            rows: Slab::default(),
            recency: Recency::default(),
            removals: Removals::default(),
            kept_out: KeptOut::default(),
            blocked: Blocked::default(),
            identity: Identity::default(),
            pair_count: 0,
            pair_room: 0,
        }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// A handle that is alive as long as this value is.
    pub fn identity(&self) -> Weak<()> {
        self.identity.handle()
    }

    /// The number of items, including those whose rows are empty.
    pub fn row_count(&self) -> usize {
        self.rows.len() - self.removals.len()
    }

    /// The number of pairs in all rows. It includes the pairs of removed items in rows that the sweep has yet to reach.
    pub fn pair_count(&self) -> usize {
        self.pair_count
    }

    /// Gives an item's row as readers must see it, without the pairs of removed items. It copies the row only if the
    /// row still has such pairs.
    #[inline]
    pub(super) fn row(&self, item: ItemNumber) -> Cow<'_, Row> {
        let mut row = Cow::Borrowed(&self.rows[item]);
        if self.removals.may_linger() && row.pairs.iter().any(|pair| self.removals.has(pair.item())) {
            row.to_mut().forget(|item| self.removals.has(item));
        }
        row
    }

    /// Applies `edit` to an item's row, and keeps the counts of pairs right. Every change to a row goes through here.
    /// It first drops the pairs of removed items, so that no result depends on how far the sweep has come.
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

    /// Adds an id that is not in the index, as its newest item, and gives the item's number. If the index is full, the
    /// item that has gone longest without an event is removed first.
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

    /// Whether this id is to be ignored as a seed: it has been removed, and has not been an event's item since.
    #[inline]
    pub fn keeps_out(&self, id: &[u8]) -> bool {
        self.kept_out.has(id)
    }

    /// Removes the items with these ids, and gives how many of them the index had. All the ids are kept out from here
    /// on, also those that it did not have.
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

    /// Drops the pairs of removed items from the next `rows` rows, or from fewer if no such pairs are left.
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
