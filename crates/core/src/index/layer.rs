//! A table as one index has it, which is without the rows that `RECO.ERASE` has taken out.
//!
//! A table never changes, since workers and copies of the index share it. So a *layer* only notes the places of its
//! erased rows, and skips them. When the table is saved, those rows are overwritten with zeros. No RDB, `DUMP` or
//! rewritten AOF then holds them, and every other row keeps its place.

use super::counts::Counts;
use super::row::Row;
use super::table::{Fetch, Table};
use crate::collections::NameHash;
use ahash::AHashSet;
use std::sync::Arc;

/// The rows of a table that have been erased.
#[derive(Clone, Default)]
pub(super) struct Erased {
    pub places: AHashSet<u32>,
    /// What those rows added to the table's counts.
    pub counts: Counts,
}

/// A table without its erased rows. A clone is cheap, and keeps the rows alive for a worker thread.
#[derive(Clone)]
pub struct Layer {
    pub(super) table: Arc<Table>,
    pub(super) erased: Option<Arc<Erased>>,
}

impl From<Arc<Table>> for Layer {
    fn from(table: Arc<Table>) -> Self {
        Self { table, erased: None }
    }
}

impl From<Table> for Layer {
    fn from(table: Table) -> Self {
        Arc::new(table).into()
    }
}

impl Layer {
    #[inline]
    pub(super) fn is_erased(&self, place: u32) -> bool {
        self.erased.as_ref().is_some_and(|erased| erased.places.contains(&place))
    }

    /// The place of the row with this id and hash, which may be a removal.
    #[inline]
    pub(super) fn place_of(&self, id: &[u8], hash: NameHash, fetch: Fetch) -> Option<u32> {
        self.table.place_of(id, hash, fetch).filter(|&place| !self.is_erased(place))
    }

    /// Whether the layer has a row or a removal with this id.
    #[inline]
    pub(super) fn has(&self, id: &[u8]) -> bool {
        let hash = self.table.hash_of(id);
        self.table.may_have(hash) && self.place_of(id, hash, Fetch::Id).is_some()
    }

    /// The rows of one segment that have not been erased. Removals are among them.
    pub(super) fn rows_of_segment(&self, segment: usize) -> impl Iterator<Item = Row<'_>> + Send {
        let rows = self.table.rows_of_segment(segment);
        rows.filter(|&(place, _)| !self.is_erased(place)).map(|(_, row)| row)
    }

    /// All the rows that have not been erased. Removals are among them.
    pub(super) fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.table.segments.len()).flat_map(|segment| self.rows_of_segment(segment))
    }

    /// The ids of all the rows and removals.
    pub fn row_ids(&self) -> impl Iterator<Item = &[u8]> {
        self.rows().map(|row| row.id)
    }

    /// Erases the row or the removal with this id, if there is one.
    pub(super) fn erase(&mut self, id: &[u8]) {
        let Some(place) = self.place_of(id, self.table.hash_of(id), Fetch::Id) else { return };
        let erased = Arc::make_mut(self.erased.get_or_insert_default());
        erased.places.insert(place);
        erased.counts =
            erased.counts.plus(self.table.row_at(place).map_or(Counts::default(), Counts::of_row));
    }

    pub fn counts(&self) -> Counts {
        self.erased.as_ref().map_or(self.table.counts, |erased| self.table.counts.minus(erased.counts))
    }

    /// The number of chunks in which the layer is saved.
    pub fn chunks(&self) -> usize {
        self.table.chunks()
    }

    pub fn bytes(&self) -> usize {
        let of_erased = self.erased.as_ref().map_or(0, |erased| erased.places.capacity() * size_of::<u32>());
        self.table.bytes() + of_erased
    }
}
