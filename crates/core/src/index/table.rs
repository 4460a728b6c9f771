//! The rows of one version: a dictionary of ids, segments of packed rows, and a hash table over them.

use super::dictionary::Dictionary;
use super::row::{self, ALIGNMENT, Row, RowWriter};
use crate::budget::rounded_up;
use crate::collections::Lookup;
use crate::host::{free_large, give_way};
use reco_base::error::{Result, fail};
use reco_base::mover::Mover;
use reco_base::prefetch::prefetch;

/// A size class of the allocator. A longer row has a segment to itself.
pub(super) const SEGMENT_BYTES: usize = 1 << 18;
const USUAL_ROW_BYTES: usize = 192;
pub(super) const MOST_SEGMENTS: usize = 1 << 16;

/// What a complete table holds.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Shape {
    /// In the dictionary.
    pub ids: usize,
    pub rows: usize,
    pub entries: usize,
    pub segments: usize,
    /// `IDS TEXT`: integers too are JSON strings.
    pub quotes_all: bool,
}

#[derive(Default)]
pub struct Table {
    pub shape: Shape,
    pub(super) dictionary: Dictionary,
    pub(super) segments: Vec<Vec<u8>>,
    /// Where each row is: its segment, then its offset in units of `ALIGNMENT`, in 16 bits each.
    places: Lookup,
    entries: usize,
    /// Rows without entries. Only a shard keeps any: they stand for other nodes' rows.
    foreign: usize,
}

#[inline]
fn bytes_at(segments: &[Vec<u8>], place: u32) -> &[u8] {
    &segments[place as usize >> 16][(place as usize & 0xffff) * ALIGNMENT..]
}

#[inline]
fn prefetch_row(bytes: &[u8]) {
    prefetch(&bytes[..bytes.len().min(USUAL_ROW_BYTES)]);
}

/// Every pass over a table goes through here, so this is where its workers give way.
pub(super) fn rows_of(segment: &[u8]) -> impl Iterator<Item = Row<'_>> {
    const ROWS_BETWEEN_OFFERS: usize = 16;
    Row::read_all(segment).flatten().enumerate().map(|(number, row)| {
        if number % ROWS_BETWEEN_OFFERS == 0 {
            give_way();
        }
        row
    })
}

/// `rows` is a segment, or its end from `first_place` on.
fn placed_rows(first_place: usize, rows: &[u8]) -> impl Iterator<Item = (u32, Row<'_>)> {
    let mut next_place = first_place;
    rows_of(rows).map(move |row| {
        let place = next_place as u32;
        next_place += row.bytes.len() / ALIGNMENT;
        (place, row)
    })
}

impl Table {
    #[inline]
    pub fn row(&self, id: &[u8]) -> Option<Row<'_>> {
        let is_it = |place| {
            let bytes = bytes_at(&self.segments, place);
            prefetch_row(bytes);
            row::id_of(bytes) == id
        };
        let place = self.places.find_by(id, is_it)?;
        Row::read(bytes_at(&self.segments, place)).ok()
    }

    /// Starts fetching the rows of these ids. Each step is taken for all at once, so that the cache
    /// misses overlap.
    pub(super) fn prefetch_rows(&self, ids: &[&[u8]]) {
        for id in ids {
            self.places.prefetch(id);
        }
        for id in ids {
            if let Some(likely_place) = self.places.find_by(id, |_| true) {
                prefetch_row(bytes_at(&self.segments, likely_place));
            }
        }
    }

    pub fn foreign_rows(&self) -> usize {
        self.foreign
    }

    pub fn own_rows(&self) -> usize {
        self.shape.rows.saturating_sub(self.foreign)
    }

    /// In the file's order.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.segments.iter().flat_map(|segment| rows_of(segment))
    }

    /// The rows from the one at `place` on, each with its place. `None` if no row starts there.
    pub(super) fn rows_from(&self, place: u32) -> Option<impl Iterator<Item = (u32, Row<'_>)>> {
        let first = place as usize >> 16;
        let bytes = self.segments.get(first)?.get((place as usize & 0xffff) * ALIGNMENT..)?;
        self.places.find_by(row::id_of(bytes), |found| found == place)?;
        let later = self.segments.iter().enumerate().skip(first + 1);
        let later = later.flat_map(|(number, segment)| placed_rows(number << 16, segment));
        Some(placed_rows(place as usize, bytes).chain(later))
    }

    #[inline]
    pub(super) fn is_quoted(&self, number: usize) -> bool {
        self.shape.quotes_all || !self.dictionary.is_integer(number)
    }

    /// The id that has this number in the dictionary.
    pub fn id(&self, number: usize) -> &[u8] {
        self.dictionary.get(number)
    }

    /// True if both have the same rows, in whatever order.
    pub fn same_content(&self, other: &Self) -> bool {
        let same_row = |ours: Row, theirs: Row| {
            let same_entry = |at| {
                self.dictionary.get(ours.number(at)) == other.dictionary.get(theirs.number(at))
                    && ours.score(at).map(f64::to_bits) == theirs.score(at).map(f64::to_bits)
            };
            ours.len == theirs.len && (0..ours.len).all(same_entry)
        };
        let summary = |shape: Shape| (shape.rows, shape.entries, shape.quotes_all);
        summary(self.shape) == summary(other.shape)
            && self.rows().all(|ours| other.row(ours.id).is_some_and(|theirs| same_row(ours, theirs)))
    }

    pub fn bytes(&self) -> usize {
        self.dictionary.bytes() + self.segments.iter().map(Vec::capacity).sum::<usize>() + self.places.bytes()
    }

    /// The most bytes that it takes to hash this many rows, and to copy them to another table as `compacted` and
    /// `emptied_unless` do.
    pub(super) fn most_bytes_of_a_copy(&self, rows: usize) -> usize {
        const HASHED_ROW: usize = 16;
        let longest_segment = self.segments.iter().map(Vec::len).max().unwrap_or(0);
        2 * (rows * HASHED_ROW + rounded_up(longest_segment))
    }

    /// The entries of its longest row.
    pub fn longest_row(&self) -> usize {
        self.rows().map(|row| row.len).max().unwrap_or(0)
    }

    /// A full segment has memory to itself, so only the last can be in the allocator's way. So can the places of
    /// a small table, which have one part.
    pub(super) fn defragment(&mut self, mover: &mut impl Mover) {
        self.dictionary.defragment(mover);
        self.places.defragment(0, mover);
        mover.vec(&mut self.segments);
        if let Some(segment) = self.segments.last_mut() {
            mover.vec(segment);
        }
    }

    /// Adds a row at the end. It cannot be found until `hash_rows`.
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

    /// Makes all of the `count` appended rows findable, and gives how many are not hidden.
    pub(super) fn hash_rows(&mut self, count: usize) -> usize {
        self.places = Lookup::with_room_for(count);
        for segment in 0..self.segments.len() {
            self.hash_segment(segment);
        }
        self.places.len()
    }

    /// A row hides an earlier one with its id.
    pub(super) fn hash_segment(&mut self, segment: usize) {
        let id_at = |place| row::id_of(bytes_at(&self.segments, place));
        for (place, row) in placed_rows(segment << 16, &self.segments[segment]) {
            if let Some(hidden) = self.places.find(row.id, id_at) {
                self.places.remove(row.id, hidden);
            }
            self.places.insert(row.id, place);
            self.entries += row.len;
            self.foreign += usize::from(row.len == 0);
        }
    }

    /// Drops hidden and empty rows, freeing each segment as soon as it is copied.
    pub(super) fn compacted(mut self) -> Result<Self> {
        let mut kept = Self::default();
        for (number, segment) in std::mem::take(&mut self.segments).into_iter().enumerate() {
            for (place, row) in placed_rows(number << 16, &segment) {
                let is_hidden = self.places.find_by(row.id, |found| found == place).is_none();
                if row.len > 0 && !is_hidden {
                    kept.append(&row)?;
                }
            }
        }
        kept.hash_rows(self.places.len());
        Ok(kept)
    }

    /// Keeps only the id of each other row, freeing each segment as soon as it is copied.
    pub(super) fn emptied_unless(mut self, mut is_kept: impl FnMut(&[u8]) -> bool) -> Result<Self> {
        let mut kept = Self::default();
        let mut writer = RowWriter::default();
        for segment in std::mem::take(&mut self.segments) {
            for row in rows_of(&segment) {
                if is_kept(row.id) {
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

    /// Completes a table that was built by `append`.
    pub(super) fn seal(&mut self, dictionary: Dictionary, quotes_all: bool) {
        self.dictionary = dictionary;
        self.dictionary.shrink_to_fit();
        self.trim_last_segment();
        self.shape = self.present(quotes_all);
    }

    /// The shape of what is here so far.
    pub(super) fn present(&self, quotes_all: bool) -> Shape {
        Shape {
            ids: self.dictionary.len(),
            rows: self.places.len(),
            entries: self.entries,
            segments: self.segments.len(),
            quotes_all,
        }
    }
}

/// A large table takes long to free, and its last owner can be on any thread.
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
