//! The rows of one version, as everything that reads a version sees them.
//!
//! A version is the table of a full load, with any patches over it. A row's id is looked up from the newest patch down,
//! and the first layer that has it decides. A packed row names its entries by their numbers in the dictionary of its
//! own table, and this file turns those numbers back into ids. Ranked lists, scans, row keys and comparisons all read
//! through a [`View`], so they do not depend on how many tables a version is made of.

use super::counts::Counts;
use super::layer::Layer;
use super::row::{Row, Scores};
use super::table::{Fetch, Table};
use crate::collections::NameHash;
use crate::list::{Blocked, End, IdList, QuickId, RowHead};
use rayon::prelude::*;
use reco_base::prefetch::prefetch;
use smallvec::SmallVec;
use std::sync::Arc;

/// The rows of one version of an index. A clone is cheap, and keeps the rows alive for a worker thread.
#[derive(Clone)]
pub struct View {
    /// The table of the full load, and then at most 63 patches, oldest first. A layer's index here is its *level*.
    pub(super) layers: Vec<Layer>,
    pub counts: Counts,
    pub(super) blocked: Arc<Blocked>,
}

impl From<Arc<Table>> for View {
    fn from(table: Arc<Table>) -> Self {
        Self { counts: table.counts, layers: vec![table.into()], blocked: Arc::default() }
    }
}

impl From<Table> for View {
    fn from(table: Table) -> Self {
        Arc::new(table).into()
    }
}

/// What is known of a row's id before any layer has been searched for it.
#[derive(Clone, Copy)]
pub(super) struct Sought {
    hash: NameHash,
    /// One bit for each level whose layer may have the row. That of the full load is always set.
    levels: u64,
}

impl View {
    #[inline]
    pub(super) fn base(&self) -> &Layer {
        &self.layers[0]
    }

    /// The layers over that of the full load, oldest first.
    #[inline]
    pub(super) fn patches(&self) -> &[Layer] {
        &self.layers[1..]
    }

    /// Asks the patches' sieves about an id. No branch depends on their answers, which the processor could not foresee.
    #[inline]
    fn sought(&self, id: &[u8]) -> Sought {
        let hash = self.base().table.hash_of(id);
        let of_patches =
            self.patches().iter().rfold(0, |bits, patch| bits << 1 | u64::from(patch.table.may_have(hash)));
        Sought { hash, levels: of_patches << 1 | 1 }
    }

    #[inline]
    pub fn row(&self, id: &[u8]) -> Option<ViewRow<'_>> {
        self.sought_row(id, self.sought(id))
    }

    /// Does what [`Self::row`] does, for an id that has been through [`Self::prefetch_rows`].
    #[inline(always)]
    pub(super) fn sought_row(&self, id: &[u8], sought: Sought) -> Option<ViewRow<'_>> {
        let (level, place) = self.search(id, sought, Fetch::Entries)?;
        let table = &self.layers[level].table;
        let packed = table.row_at(place).filter(|row| !row.is_removal())?;
        Some(ViewRow { table, packed, blocked: &self.blocked })
    }

    /// Finds the highest level that has a row or a removal with this id, and its place there.
    #[inline(always)]
    fn search(&self, id: &[u8], Sought { hash, mut levels }: Sought, fetch: Fetch) -> Option<(usize, u32)> {
        loop {
            let level = levels.checked_ilog2()? as usize;
            if let Some(place) = self.layers[level].place_of(id, hash, fetch) {
                return Some((level, place));
            }
            levels ^= 1 << level;
        }
    }

    /// Starts fetching the rows of these ids into the processor's cache. It fetches all their buckets first and then
    /// all the rows, so that the cache misses overlap.
    #[inline]
    pub(super) fn prefetch_rows(&self, ids: &[&[u8]], fetch: Fetch) -> SmallVec<[Sought; 32]> {
        let all: SmallVec<[_; 32]> = ids.iter().map(|id| self.sought(id)).collect();
        let likely_table = |sought: &Sought| &self.layers[sought.levels.ilog2() as usize].table;
        all.iter().for_each(|sought| likely_table(sought).prefetch_search(sought.hash));
        all.iter().for_each(|sought| likely_table(sought).prefetch_likely_row(sought.hash, fetch));
        all
    }

    /// Gives each id with its row, if it has one. The rows are fetched ahead, a few at a time.
    pub fn rows_with_ids<'a>(
        &'a self,
        ids: &'a IdList,
    ) -> impl Iterator<Item = (&'a [u8], Option<ViewRow<'a>>)> {
        const AT_ONCE: usize = 16;
        (0..ids.len()).step_by(AT_ONCE).flat_map(move |start| {
            let run: SmallVec<[_; AT_ONCE]> =
                (start..ids.len().min(start + AT_ONCE)).map(|at| ids.get(at)).collect();
            let sought = self.prefetch_rows(&run, Fetch::Entries);
            run.into_iter().zip(sought).map(|(id, sought)| (id, self.sought_row(id, sought)))
        })
    }

    /// Sets the mark of each id that has a row, and leaves the other marks as they are. This is much quicker than asking
    /// for the rows one by one.
    pub fn mark_rows(&self, ids: &[&[u8]], marks: &mut [bool]) {
        for ((id, sought), mark) in ids.iter().zip(self.prefetch_rows(ids, Fetch::Id)).zip(marks) {
            // Only a patch has removals.
            *mark |= match self.search(id, sought, Fetch::Id) {
                None => false,
                Some((level, _)) => level == 0 || self.sought_row(id, sought).is_some(),
            };
        }
    }

    /// Whether a layer above this level has a row or a removal with this id.
    #[inline]
    pub(super) fn is_replaced(&self, level: usize, id: &[u8]) -> bool {
        self.layers[level + 1..].iter().any(|patch| patch.has(id))
    }

    /// The packed row at this level and place as a row of the version. `None` if it is a removal, or has been erased or
    /// replaced.
    #[inline(always)]
    pub(super) fn in_view<'a>(
        &'a self,
        level: usize,
        (place, packed): (u32, Row<'a>),
    ) -> Option<ViewRow<'a>> {
        let layer = &self.layers[level];
        let is_hidden = layer.is_erased(place) || packed.is_removal() || self.is_replaced(level, packed.id);
        (!is_hidden).then_some(ViewRow { table: &layer.table, packed, blocked: &self.blocked })
    }

    /// The level and the number of every segment, from the first of the full load on.
    fn segments(&self) -> Vec<(usize, usize)> {
        let of_layer = |(level, layer): (usize, &Layer)| {
            (0..layer.table.segments.len()).map(move |segment| (level, segment))
        };
        self.layers.iter().enumerate().flat_map(of_layer).collect()
    }

    #[inline]
    fn rows_of_segment(&self, (level, segment): (usize, usize)) -> impl Iterator<Item = ViewRow<'_>> + Send {
        self.layers[level].table.rows_of_segment(segment).filter_map(move |row| self.in_view(level, row))
    }

    /// All the rows: those of the full load in the order of their file, and then those of the patches. In a shard, the
    /// rows of other nodes are among them, without entries.
    pub fn rows(&self) -> impl Iterator<Item = ViewRow<'_>> {
        self.segments().into_iter().flat_map(|segment| self.rows_of_segment(segment))
    }

    /// All the rows, in runs that threads can read side by side.
    pub(super) fn runs(&self) -> impl ParallelIterator<Item = impl Iterator<Item = ViewRow<'_>> + Send> {
        self.segments().into_par_iter().map(|segment| self.rows_of_segment(segment))
    }

    /// Whether even integer ids are written as JSON strings, as under `IDS TEXT`.
    pub fn quotes_all(&self) -> bool {
        self.base().table.shape.quotes_all
    }

    /// True if the two versions have the same rows with the same entries and scores, and spell ids alike. The order of
    /// the rows does not matter.
    pub fn has_content_of(&self, other: &Self) -> bool {
        (self.counts, self.quotes_all()) == (other.counts, other.quotes_all())
            && self.rows().all(|ours| other.row(ours.id()).is_some_and(|theirs| ours.has_entries_of(&theirs)))
    }

    /// An upper bound on the bytes that any entry's id takes in JSON, without its quotes. An id has no control
    /// characters, so escaping at most doubles it.
    pub(super) fn longest_escaped_id(&self) -> usize {
        let of_table = |table: &Table| {
            let escaped_len = |number| table.id(number).len() * if table.is_quoted(number) { 2 } else { 1 };
            (0..table.dictionary.len()).map(escaped_len).max()
        };
        self.layers.iter().filter_map(|layer| of_table(&layer.table)).max().unwrap_or(0)
    }
}

/// One row of a [`View`]. Its methods name an entry by its position in the stored row, from 0, in which blocked entries
/// count too. Whatever shows a row to a user takes the positions from [`Self::shown_positions`].
#[derive(Clone, Copy)]
pub struct ViewRow<'a> {
    table: &'a Table,
    packed: Row<'a>,
    pub(super) blocked: &'a Blocked,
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

    pub(super) fn counts(&self) -> Counts {
        Counts::of_row(self.packed)
    }

    /// The positions of the entries that are not blocked, from one end, after the first `skip` of them.
    #[inline]
    pub(super) fn shown_positions(&self, from: End, skip: usize) -> impl Iterator<Item = usize> {
        self.blocked.shown_positions(self.len(), (from, skip), |position| self.quick_id(position))
    }

    /// Whether the row has an entry that is not blocked. A row that has none reads as missing, and has no row key.
    #[inline]
    pub fn is_shown(&self) -> bool {
        if self.blocked.is_empty() {
            self.len() > 0
        } else {
            self.shown_positions(End::Top, 0).next().is_some()
        }
    }

    /// Whether none of the first `count` entries is blocked, as in most rows. They can then be read in one plain loop.
    #[inline]
    pub(super) fn shows_first(&self, count: usize) -> bool {
        let dictionary = &self.table.dictionary;
        self.blocked.is_empty()
            || !self.packed.numbers(count).any(|number| self.blocked.has(dictionary.quick_id(number)))
    }

    /// Whether another row has the same ids with the same scores, in the same order.
    pub(super) fn has_entries_of(&self, other: &Self) -> bool {
        let entry = |row: &Self, at| (row.quick_id(at), row.score(at).map(f64::to_bits));
        self.len() == other.len() && (0..self.len()).all(|at| entry(self, at) == entry(other, at))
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
    /// spelled in its cell, so JSON can be made by copying cells.
    #[inline]
    pub(super) fn first_cells(&self, count: usize) -> impl Iterator<Item = [u8; 8]> + use<'a> {
        let dictionary = &self.table.dictionary;
        self.packed.numbers(count).map(|number| dictionary.cell(number))
    }

    /// The dictionary's cell for the id of one entry.
    #[inline]
    pub(super) fn cell(&self, position: usize) -> [u8; 8] {
        self.table.dictionary.cell(self.packed.number(position))
    }

    /// Whether the version spells integers as strings. JSON cannot then be made of cells, which have no quotes.
    #[inline]
    pub(super) fn quotes_all(&self) -> bool {
        self.table.shape.quotes_all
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

    /// Replaces what `head` holds with the entries that this row's `fetch_head` has put in `fetched`. Later entries
    /// make up for any that are blocked.
    #[inline]
    pub(super) fn put_head(&self, fetched: &FetchedIds, head: &mut RowHead<'a>) {
        head.scores.clear();
        self.packed.put_scores(fetched.numbers.len(), &mut head.scores);
        head.ids.clear();
        head.ids.extend(fetched.numbers.iter().map(|&number| self.table.dictionary.quick_id(number)));
        let later =
            (head.ids.len()..self.len()).map(|position| (self.quick_id(position), self.score(position)));
        self.blocked.leave_out_of(head, later);
    }
}
