//! The rows of one version, as everything that reads a version sees them.
//!
//! A packed row names its entries by their numbers in the dictionary of its table, and this file turns those numbers
//! back into ids for all readers. Ranked lists, scans, row keys and comparisons all read through a [`View`], so they do
//! not depend on how many tables a version is made of.

use super::row::{Row, Scores};
use super::table::{Table, rows_of};
use crate::list::{QuickId, RowHead};
use rayon::prelude::*;
use reco_base::prefetch::prefetch;
use std::sync::Arc;

/// The rows of one version of an index. A clone is cheap, and keeps the rows alive for a worker thread.
#[derive(Clone)]
pub struct View {
    table: Arc<Table>,
}

impl From<Arc<Table>> for View {
    fn from(table: Arc<Table>) -> Self {
        Self { table }
    }
}

impl From<Table> for View {
    fn from(table: Table) -> Self {
        Self { table: Arc::new(table) }
    }
}

impl View {
    #[inline]
    pub fn row(&self, id: &[u8]) -> Option<ViewRow<'_>> {
        Some(self.in_view(self.table.row(id)?))
    }

    /// All the rows, in the order of their file. In a shard, the rows of other nodes are among them, without entries.
    pub fn rows(&self) -> impl Iterator<Item = ViewRow<'_>> {
        self.table.rows().map(|row| self.in_view(row))
    }

    /// The rows from the one at `place` to the last, each with its place. A place is a row's address within the
    /// version, as a scan's cursor holds it. `None` if no row is at that place.
    pub(super) fn rows_from(&self, place: u32) -> Option<impl Iterator<Item = (u32, ViewRow<'_>)>> {
        Some(self.table.rows_from(place)?.map(|(place, row)| (place, self.in_view(row))))
    }

    /// All the rows, in runs that threads can read side by side.
    pub(super) fn runs(&self) -> impl ParallelIterator<Item = impl Iterator<Item = ViewRow<'_>> + Send> {
        self.table.segments.par_iter().map(|segment| rows_of(segment).map(|row| self.in_view(row)))
    }

    /// Starts fetching the rows of these ids into the processor's cache.
    pub(super) fn prefetch_rows(&self, ids: &[&[u8]]) {
        self.table.prefetch_rows(ids);
    }

    /// Sets the mark of each id that has a row, and leaves the other marks as they are. This is much quicker than asking
    /// for the rows one by one.
    pub fn mark_rows(&self, ids: &[&[u8]], marks: &mut [bool]) {
        self.table.mark_rows(ids, marks);
    }

    #[inline]
    fn in_view<'a>(&'a self, packed: Row<'a>) -> ViewRow<'a> {
        ViewRow { table: &self.table, packed }
    }

    /// The number of rows that have entries.
    pub fn own_rows(&self) -> usize {
        self.table.own_rows()
    }

    /// The number of rows of which a shard has only the id, because they belong to other nodes.
    pub fn foreign_rows(&self) -> usize {
        self.table.foreign_rows()
    }

    /// The number of entries in all rows together.
    pub fn entries(&self) -> usize {
        self.table.shape.entries
    }

    /// The number of entries in the longest row.
    pub fn longest_row(&self) -> usize {
        self.table.longest_row()
    }

    /// An upper bound on the bytes that any entry's id takes in JSON, without its quotes. An id has no control
    /// characters, so escaping at most doubles it.
    pub(super) fn longest_escaped_id(&self) -> usize {
        let table = &self.table;
        let escaped_len = |number| table.id(number).len() * if table.is_quoted(number) { 2 } else { 1 };
        (0..table.dictionary.len()).map(escaped_len).max().unwrap_or(0)
    }
}

/// One row of a [`View`]. Its methods name an entry by its position in the row, from 0.
#[derive(Clone, Copy)]
pub struct ViewRow<'a> {
    table: &'a Table,
    packed: Row<'a>,
}

/// A buffer for the first entries of a row, whose ids are being fetched into the processor's cache. One buffer serves
/// many rows in turn.
pub(super) struct FetchedIds {
    /// The dictionary numbers of the entries' ids.
    numbers: Vec<usize>,
}

impl FetchedIds {
    /// The most ids of one row that are fetched ahead. Fetching more at once gains nothing.
    pub const MOST_AHEAD: usize = 64;

    pub fn new() -> Self {
        Self { numbers: Vec::with_capacity(Self::MOST_AHEAD) }
    }
}

impl<'a> ViewRow<'a> {
    /// The id that picks this row, as in `OF id`.
    #[inline]
    pub fn id(&self) -> &'a [u8] {
        self.packed.id
    }

    /// The number of entries.
    #[inline]
    pub fn len(&self) -> usize {
        self.packed.len
    }

    #[inline]
    pub fn score(&self, position: usize) -> Option<f64> {
        self.packed.score(position)
    }

    /// An entry's id, and whether JSON spells it as a string and not as a number.
    #[inline]
    pub fn entry_id(&self, position: usize) -> (&'a [u8], bool) {
        let number = self.packed.number(position);
        (self.table.dictionary.get(number), self.table.is_quoted(number))
    }

    /// The ids of the first `count` entries, or of all if there are fewer.
    #[inline]
    pub fn first_ids(&self, count: usize) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let dictionary = &self.table.dictionary;
        self.packed.numbers(count).map(|number| dictionary.get(number))
    }

    /// An entry's id in the form that is quickest to compare.
    #[inline]
    pub(super) fn quick_id(&self, position: usize) -> QuickId<'a> {
        self.table.dictionary.quick_id(self.packed.number(position))
    }

    /// The dictionary's cells, of eight bytes each, for the ids of the first `count` entries. A short integer is
    /// spelled in its cell, so JSON can be made by copying cells. `None` if the version spells integers as strings,
    /// since a cell has no quotes.
    #[inline]
    pub(super) fn id_cells(&self, count: usize) -> Option<impl Iterator<Item = [u8; 8]> + use<'a>> {
        let Table { dictionary, shape, .. } = self.table;
        if shape.quotes_all {
            return None;
        }
        Some(self.packed.numbers(count).map(|number| dictionary.cell(number)))
    }

    /// The scores as they are packed, for a caller that spells them without making doubles of them.
    #[inline]
    pub(super) fn packed_scores(&self) -> Scores<'a> {
        self.packed.scores
    }

    /// Starts fetching the ids at these positions into the processor's cache.
    #[inline]
    pub(super) fn prefetch_ids(&self, positions: impl Iterator<Item = usize>) {
        self.table.dictionary.warm(positions.map(|position| self.packed.number(position)));
    }

    /// Starts fetching the ids of the first `count` entries into the processor's cache.
    #[inline]
    pub fn prefetch_first_ids(&self, count: usize) {
        self.table.dictionary.warm(self.packed.numbers(count));
    }

    /// Starts fetching the text of the first `count` entries' ids, which for a long id lies apart from its cell.
    #[inline]
    pub(super) fn prefetch_long_ids(&self, count: usize) {
        self.first_ids(count).for_each(|id| prefetch(&id[..1]));
    }

    /// Unpacks the first `depth` entries into `fetched` and starts fetching their ids, for a later `put_head`.
    #[inline]
    pub(super) fn fetch_head(&self, depth: usize, fetched: &mut FetchedIds) {
        fetched.numbers.clear();
        fetched.numbers.extend(self.packed.numbers(depth));
        self.table.dictionary.warm(fetched.numbers.iter().copied().take(FetchedIds::MOST_AHEAD));
    }

    /// Replaces what `head` holds with the entries that this row's `fetch_head` has put in `fetched`.
    #[inline]
    pub(super) fn put_head(&self, fetched: &FetchedIds, head: &mut RowHead<'a>) {
        head.scores.clear();
        self.packed.put_scores(fetched.numbers.len(), &mut head.scores);
        head.ids.clear();
        head.ids.extend(fetched.numbers.iter().map(|&number| self.table.dictionary.quick_id(number)));
    }
}
