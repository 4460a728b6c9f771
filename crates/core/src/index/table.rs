//! Stores the packed rows of one file, and finds a row by its id.
//!
//! Rows lie one after another in *segments*, which are buffers of up to 256 KiB. A row's *place* is its address in 32
//! bits: the number of its segment in the upper half, and its offset, in units of `ALIGNMENT` bytes, in the lower half.
//! A hash table leads from a row's id to its place.

use super::counts::Counts;
use super::dictionary::Dictionary;
use super::row::{self, ALIGNMENT, Row, RowWriter};
use crate::budget::rounded_up;
use crate::collections::{Lookup, NameHash, Sieve};
use crate::host::{free_large, giving_way};
use reco_base::error::{Result, fail};
use reco_base::mover::Mover;
use reco_base::prefetch::prefetch;
use std::sync::OnceLock;

/// The most bytes in a segment, chosen to be one of the allocator's size classes. A row that is longer than this has a
/// segment to itself.
pub(super) const SEGMENT_BYTES: usize = 1 << 18;
/// The most segments in a table, because a row's place has 16 bits for the segment's number.
pub(super) const MOST_SEGMENTS: usize = 1 << 16;

/// The sizes of a complete table, and how it spells ids. A table that arrives in chunks is sent its shape first, and so
/// can tell when it is complete.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Shape {
    /// The number of ids in the dictionary.
    pub ids: usize,
    pub rows: usize,
    pub entries: usize,
    pub segments: usize,
    /// True if even integer ids are written as JSON strings, as under `IDS TEXT`.
    pub quotes_all: bool,
}

/// The packed rows of a full load or of patches, with the dictionary of their ids. Once it is complete, its content
/// never changes, so threads can share it.
#[derive(Default)]
pub struct Table {
    pub shape: Shape,
    pub(super) dictionary: Dictionary,
    pub(super) segments: Vec<Vec<u8>>,
    /// The hash table from a row's id to its place: its segment and its offset, in 16 bits each.
    places: Lookup,
    /// The sieve of `places`, once the table is in use as a patch. Most ids that are looked up in a patch are not
    /// there.
    sieve: OnceLock<Sieve>,
    /// The counts of the rows that have been hashed so far.
    pub counts: Counts,
}

/// The bytes from the start of the row at `place` to the end of its segment.
#[inline]
fn bytes_at(segments: &[Vec<u8>], place: u32) -> &[u8] {
    &segments[place as usize >> 16][(place as usize & 0xffff) * ALIGNMENT..]
}

/// How much of a row a search fetches into the processor's cache. Each value is that number of bytes.
#[derive(Clone, Copy)]
pub(super) enum Fetch {
    Id = 1,
    /// As much as a usual row has, for a caller that will read the entries.
    Entries = 192,
}

#[inline]
fn prefetch_row(bytes: &[u8], fetch: Fetch) {
    prefetch(&bytes[..bytes.len().min(fetch as usize)]);
}

/// Iterates over packed rows, and gives each with its place. `rows` is the part of a segment from `first_place` on.
/// Every pass over a table uses this function, so it is also where a worker offers its processor core to other threads.
fn placed_rows(first_place: usize, rows: &[u8]) -> impl Iterator<Item = (u32, Row<'_>)> + Send {
    giving_way(Row::read_all(rows).flatten())
        .map(move |(offset, row)| ((first_place + offset / ALIGNMENT) as u32, row))
}

impl Table {
    /// The hash of a row's id, which is the same in every table.
    #[inline]
    pub(super) fn hash_of(&self, id: &[u8]) -> NameHash {
        self.places.hash_of(id)
    }

    /// The place of the row with this id and hash.
    #[inline]
    pub(super) fn place_of(&self, id: &[u8], hash: NameHash, fetch: Fetch) -> Option<u32> {
        self.places.find_hashed(hash, |place| {
            let bytes = bytes_at(&self.segments, place);
            prefetch_row(bytes, fetch);
            row::id_of(bytes) == id
        })
    }

    /// The row at a place that [`Self::place_of`] has given.
    #[inline]
    pub(super) fn row_at(&self, place: u32) -> Option<Row<'_>> {
        Row::read(bytes_at(&self.segments, place)).ok()
    }

    /// Starts fetching into the processor's cache the bucket that a search for this hash reads first.
    #[inline]
    pub(super) fn prefetch_search(&self, hash: NameHash) {
        self.places.prefetch_hashed(hash);
    }

    /// Starts fetching the row that has this hash into the processor's cache, if there is one.
    #[inline]
    pub(super) fn prefetch_likely_row(&self, hash: NameHash, fetch: Fetch) {
        if let Some(likely_place) = self.places.find_hashed(hash, |_| true) {
            prefetch_row(bytes_at(&self.segments, likely_place), fetch);
        }
    }

    /// Gives a complete table its sieve, unless it has one. A replica does this in one step, so a table whose sieve
    /// would take more than a millisecond or two gets none.
    pub(super) fn prepare_as_patch(&self) {
        const MOST_ROWS_SIFTED: usize = 500_000;
        if self.places.len() <= MOST_ROWS_SIFTED {
            self.sieve.get_or_init(|| self.places.sieve());
        }
    }

    /// False only if the table has no row with this hash.
    #[inline]
    pub(super) fn may_have(&self, hash: NameHash) -> bool {
        self.sieve.get().is_none_or(|sieve| hash.passes(sieve))
    }

    /// Iterates over all the rows, in the order of their file.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.segments.len()).flat_map(|segment| self.rows_of_segment(segment)).map(|(_, row)| row)
    }

    /// Iterates over the rows of one segment, and gives each with its place.
    pub(super) fn rows_of_segment(&self, segment: usize) -> impl Iterator<Item = (u32, Row<'_>)> + Send {
        placed_rows(segment << 16, &self.segments[segment])
    }

    /// Iterates over the rows from the one at `place` to the last, and gives each with its place. `None` if neither a
    /// row nor a gap starts at `place`, which may come from a client's cursor.
    pub(super) fn rows_from(&self, place: u32) -> Option<impl Iterator<Item = (u32, Row<'_>)>> {
        let first = place as usize >> 16;
        let bytes = self.segments.get(first)?.get((place as usize & 0xffff) * ALIGNMENT..)?;
        let is_a_row = self.places.find_by(row::id_of(bytes), |found| found == place).is_some();
        let covers_it = |(start, row): (u32, Row)| {
            (start as usize..start as usize + row.bytes.len() / ALIGNMENT).contains(&(place as usize))
        };
        if !is_a_row && self.rows_of_segment(first).any(covers_it) {
            return None;
        }
        let later = (first + 1..self.segments.len()).flat_map(|segment| self.rows_of_segment(segment));
        Some(placed_rows(place as usize, bytes).chain(later))
    }

    /// Whether JSON spells the id with this dictionary number as a string, and not as a number.
    #[inline]
    pub(super) fn is_quoted(&self, number: usize) -> bool {
        self.shape.quotes_all || !self.dictionary.is_integer(number)
    }

    /// The id that has this number in the dictionary.
    pub fn id(&self, number: usize) -> &[u8] {
        self.dictionary.get(number)
    }

    /// About the bytes in which the table is saved.
    pub(super) fn content_bytes(&self) -> usize {
        self.dictionary.bytes() + self.segments.iter().map(Vec::len).sum::<usize>()
    }

    pub fn bytes(&self) -> usize {
        let for_searches = self.places.bytes() + self.sieve.get().map_or(0, |sieve| sieve.bits() / 8);
        self.dictionary.bytes() + self.segments.iter().map(Vec::capacity).sum::<usize>() + for_searches
    }

    /// An upper bound on the bytes that are allocated by hashing `rows` rows, and by then copying them to a new table
    /// as `compacted` and `emptied_unless` do. Both free each segment once it is copied, so the bound is small.
    pub(super) fn most_bytes_of_a_copy(&self, rows: usize) -> usize {
        const HASHED_ROW: usize = 16;
        let longest_segment = self.segments.iter().map(Vec::len).max().unwrap_or(0);
        2 * (rows * HASHED_ROW + rounded_up(longest_segment))
    }

    /// The number of entries in the longest row.
    pub fn longest_row(&self) -> usize {
        self.rows().map(|row| row.len).max().unwrap_or(0)
    }

    /// Offers the table's small allocations to the defragmenter. A full segment has its memory pages to itself, so only
    /// the last segment is offered. Of the hash table only the first part is, which is all that a small table has.
    pub(super) fn defragment(&mut self, mover: &mut impl Mover) {
        self.dictionary.defragment(mover);
        self.places.defragment(0, mover);
        mover.vec(&mut self.segments);
        if let Some(segment) = self.segments.last_mut() {
            mover.vec(segment);
        }
    }

    /// Adds a packed row after the others. The row cannot be found by its id until `hash_rows` has been called.
    pub(super) fn append(&mut self, row: &Row) -> Result<()> {
        if self.segments.last().is_none_or(|segment| segment.len() + row.bytes.len() > SEGMENT_BYTES) {
            if self.segments.len() == MOST_SEGMENTS {
                fail!("the packed index would be larger than 16 GiB");
            }
            self.trim_last_segment();
            self.segments.push(Vec::with_capacity(if self.segments.is_empty() { 0 } else { SEGMENT_BYTES }));
        }
        let segment = self.segments.len() - 1;
        self.segments[segment].extend_from_slice(row.bytes);
        Ok(())
    }

    fn trim_last_segment(&mut self) {
        if let Some(segment) = self.segments.last_mut() {
            segment.shrink_to_fit();
        }
    }

    /// Builds the hash table over the `count` rows that have been appended. Gives the number of distinct ids among
    /// them, which is less than `count` if a later row hides an earlier one with the same id.
    pub(super) fn hash_rows(&mut self, count: usize) -> usize {
        self.places = Lookup::with_room_for(count);
        for segment in 0..self.segments.len() {
            self.hash_segment(segment);
        }
        self.places.len()
    }

    /// Adds the rows of one segment to the hash table. A row hides any earlier row with the same id.
    pub(super) fn hash_segment(&mut self, segment: usize) {
        /// How many rows are hashed together, so that their cache misses overlap.
        const BATCH: usize = 16;
        let id_at = |place| row::id_of(bytes_at(&self.segments, place));
        let mut rows = placed_rows(segment << 16, &self.segments[segment]).peekable();
        let mut batch = Vec::with_capacity(BATCH);
        while rows.peek().is_some() {
            batch.extend(
                rows.by_ref().take(BATCH).map(|(place, row)| (self.places.prefetch(row.id), place, row)),
            );
            for (hash, place, row) in batch.drain(..) {
                if let Some(hidden) = self.places.find_hashed(hash, |other| id_at(other) == row.id) {
                    self.places.remove(row.id, hidden);
                }
                self.places.insert(row.id, place);
                self.counts = self.counts.plus(Counts::of_row(row));
            }
        }
    }

    /// Copies the rows to a new table, without those that are hidden by a later row. An empty row is left out too or,
    /// in a patch, becomes a removal. Each segment is freed as soon as it is copied. The new table has no dictionary
    /// until it is sealed.
    pub(super) fn compacted(mut self, is_patch: bool) -> Result<Self> {
        let mut kept = Self::default();
        let mut writer = RowWriter::default();
        for (number, segment) in std::mem::take(&mut self.segments).into_iter().enumerate() {
            for (place, row) in placed_rows(number << 16, &segment) {
                let is_hidden = self.places.find_by(row.id, |found| found == place).is_none();
                if row.len > 0 && !is_hidden {
                    kept.append(&row)?;
                } else if is_patch && !is_hidden {
                    writer.out.clear();
                    writer.put_removal(row.id);
                    kept.append(&Row::read(&writer.out)?)?;
                }
            }
        }
        kept.hash_rows(self.places.len());
        Ok(kept)
    }

    /// Copies the table, but keeps the entries only of the rows for whose ids `is_kept` is true. Every other row keeps
    /// just its id. Each segment is freed as soon as it is copied.
    pub(super) fn emptied_unless(mut self, mut is_kept: impl FnMut(&[u8]) -> bool) -> Result<Self> {
        let mut kept = Self::default();
        let mut writer = RowWriter::default();
        for segment in std::mem::take(&mut self.segments) {
            for (_, row) in placed_rows(0, &segment) {
                if row.is_removal() || is_kept(row.id) {
                    kept.append(&row)?;
                } else {
                    writer.out.clear();
                    writer.put(row.id, &[], &[]);
                    kept.append(&Row::read(&writer.out)?)?;
                }
            }
        }
        kept.hash_rows(self.shape.rows);
        kept.seal(std::mem::take(&mut self.dictionary), self.shape.quotes_all);
        Ok(kept)
    }

    /// Completes a table whose rows have been appended and hashed: it takes its dictionary, frees its spare memory, and
    /// notes its shape.
    pub(super) fn seal(&mut self, dictionary: Dictionary, quotes_all: bool) {
        self.dictionary = dictionary;
        self.dictionary.shrink_to_fit();
        self.trim_last_segment();
        self.shape = self.shape_so_far(quotes_all);
    }

    /// The shape of what the table holds at present, which is less than `self.shape` while chunks are arriving.
    pub(super) fn shape_so_far(&self, quotes_all: bool) -> Shape {
        Shape {
            ids: self.dictionary.len(),
            rows: self.places.len(),
            entries: self.counts.entries,
            segments: self.segments.len(),
            quotes_all,
        }
    }
}

/// Hands a large table's memory to the host. Freeing it takes long, and the table's last owner can be any thread,
/// including the one that serves clients.
impl Drop for Table {
    fn drop(&mut self) {
        const MOST_SEGMENTS_OF_A_SMALL_TABLE: usize = 64;
        if self.segments.len() > MOST_SEGMENTS_OF_A_SMALL_TABLE {
            let parts = (
                std::mem::take(&mut self.segments),
                std::mem::take(&mut self.dictionary),
                std::mem::take(&mut self.places),
            );
            free_large(Box::new(parts));
        }
    }
}
