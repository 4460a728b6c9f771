//! The rows of one version: a dictionary of ids, pages of packed rows, and a hash table over them.
//!
//! A table travels as numbered chunks: its shape, its ids, then its pages. A receiver checks and
//! hashes each chunk as it comes, so no step takes longer for a larger table.

use super::list::RowList;
use super::names::{LONGEST_ID, Names};
use super::row::{self, ALIGNMENT, Row, RowWriter};
use crate::error::{Result, fail};
use crate::mover::Mover;
use crate::pacing::give_way;
use crate::record::{Put, Reader, require};
use hashbrown::HashTable;
use std::sync::OnceLock;

/// A size class of the allocator. A longer row has a page to itself.
const PAGE_BYTES: usize = 1 << 18;
const USUAL_ROW_BYTES: usize = 192;
const MOST_PAGES: usize = 1 << 16;
const IDS_PER_CHUNK: usize = 4096;

/// What a complete table holds.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Shape {
    pub ids: usize,
    pub rows: usize,
    pub entries: usize,
    pub pages: usize,
    /// `IDS TEXT`: integers too are JSON strings.
    pub quotes_all: bool,
}

#[derive(Default)]
pub struct Table {
    pub shape: Shape,
    pub(super) names: Names,
    pages: Vec<Vec<u8>>,
    /// Where each row is: its page, then its offset in units of `ALIGNMENT`, in 16 bits each.
    places: HashTable<u32>,
    hasher: ahash::RandomState,
    entries: usize,
    /// Rows without entries. Only a shard keeps any: they stand for other nodes' rows.
    foreign: usize,
}

#[inline]
fn bytes_at(pages: &[Vec<u8>], place: u32) -> &[u8] {
    &pages[place as usize >> 16][(place as usize & 0xffff) * ALIGNMENT..]
}

/// Every pass over a table goes through here, so this is where its workers give way.
fn rows_of(page: &[u8]) -> impl Iterator<Item = Row<'_>> {
    const ROWS_BETWEEN_OFFERS: usize = 16;
    Row::read_all(page).flatten().enumerate().map(|(number, row)| {
        if number % ROWS_BETWEEN_OFFERS == 0 {
            give_way();
        }
        row
    })
}

fn placed_rows(number: usize, page: &[u8]) -> impl Iterator<Item = (u32, Row<'_>)> {
    rows_of(page).scan(number << 16, |next, row| {
        let place = std::mem::replace(next, *next + row.bytes.len() / ALIGNMENT);
        Some((place as u32, row))
    })
}

impl Table {
    #[inline]
    pub fn row(&self, key: &[u8]) -> Option<Row<'_>> {
        let is_it = |&place: &u32| {
            let bytes = bytes_at(&self.pages, place);
            crate::prefetch(&bytes[..bytes.len().min(USUAL_ROW_BYTES)]);
            row::key_of(bytes) == key
        };
        Row::read(bytes_at(&self.pages, *self.places.find(self.hasher.hash_one(key), is_it)?)).ok()
    }

    /// The rows of several keys. Each step is taken for all at once, so that the cache misses overlap.
    pub fn lists<'a>(&self, keys: impl Iterator<Item = &'a [u8]> + Clone) -> Vec<Option<RowList<'_>>> {
        let places: Vec<_> =
            keys.clone().filter_map(|key| self.places.find(self.hasher.hash_one(key), |_| true)).collect();
        for bytes in places.into_iter().map(|&place| bytes_at(&self.pages, place)) {
            crate::prefetch(&bytes[..bytes.len().min(USUAL_ROW_BYTES)]);
        }
        keys.map(|key| self.list(key)).collect()
    }

    #[inline]
    pub fn list(&self, key: &[u8]) -> Option<RowList<'_>> {
        Some(RowList { table: self, row: self.row(key)? })
    }

    pub fn foreign_rows(&self) -> usize {
        self.foreign
    }

    pub fn own_rows(&self) -> usize {
        self.shape.rows.saturating_sub(self.foreign)
    }

    /// In the file's order.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.pages.iter().flat_map(|page| rows_of(page))
    }

    #[inline]
    pub(super) fn is_quoted(&self, id: usize) -> bool {
        self.shape.quotes_all || !self.names.is_integer(id)
    }

    /// How many distinct ids are written as JSON strings.
    pub fn text_ids(&self) -> usize {
        (0..self.names.len()).filter(|&id| self.is_quoted(id)).count()
    }

    /// True if both have the same rows, in whatever order.
    pub fn same_content(&self, other: &Self) -> bool {
        let same_row = |ours: Row, theirs: Row| {
            let same_entry = |at| {
                self.names.get(ours.id(at)) == other.names.get(theirs.id(at))
                    && ours.score(at).map(f64::to_bits) == theirs.score(at).map(f64::to_bits)
            };
            ours.len == theirs.len && (0..ours.len).all(same_entry)
        };
        let summary = |shape: Shape| (shape.rows, shape.entries, shape.quotes_all);
        summary(self.shape) == summary(other.shape)
            && self.rows().all(|ours| other.row(ours.key).is_some_and(|theirs| same_row(ours, theirs)))
    }

    pub fn bytes(&self) -> usize {
        self.names.bytes()
            + self.pages.iter().map(Vec::capacity).sum::<usize>()
            + self.places.allocation_size()
    }

    /// A full page has memory to itself, so only the last can be in the allocator's way.
    pub(super) fn defragment(&mut self, mover: &mut impl Mover) {
        self.names.defragment(mover);
        mover.vec(&mut self.pages);
        if let Some(page) = self.pages.last_mut() {
            mover.vec(page);
        }
    }

    /// Adds a row at the end. It cannot be found until `hash_rows`.
    pub(super) fn append(&mut self, row: &Row) -> Result<()> {
        if self.pages.last().is_none_or(|page| page.len() + row.bytes.len() > PAGE_BYTES) {
            if self.pages.len() == MOST_PAGES {
                fail!("the packed index would be larger than 16 GiB");
            }
            self.trim_last_page();
            self.pages.push(Vec::with_capacity(if self.pages.is_empty() { 0 } else { PAGE_BYTES }));
        }
        let page = self.pages.len() - 1;
        self.pages[page].extend_from_slice(row.bytes);
        Ok(())
    }

    fn trim_last_page(&mut self) {
        if let Some(page) = self.pages.last_mut() {
            page.shrink_to_fit();
        }
    }

    /// Makes all of the `count` appended rows findable, and gives the number of distinct keys.
    pub(super) fn hash_rows(&mut self, count: usize) -> usize {
        self.places = HashTable::with_capacity(count);
        (0..self.pages.len()).for_each(|page| self.hash_page(page));
        self.places.len()
    }

    /// A row hides an earlier one with its key.
    fn hash_page(&mut self, page: usize) {
        let key_at = |&place: &u32| row::key_of(bytes_at(&self.pages, place));
        for (place, row) in placed_rows(page, &self.pages[page]) {
            let hash_at = |place: &u32| self.hasher.hash_one(key_at(place));
            self.places
                .entry(self.hasher.hash_one(row.key), |place| key_at(place) == row.key, hash_at)
                .insert(place);
            self.entries += row.len;
            self.foreign += usize::from(row.len == 0);
        }
    }

    /// Drops hidden and empty rows, freeing each page as soon as it is copied.
    pub(super) fn compacted(mut self) -> Result<Self> {
        let mut kept = Self::default();
        for (number, page) in std::mem::take(&mut self.pages).into_iter().enumerate() {
            for (place, row) in placed_rows(number, &page) {
                if row.len > 0
                    && self.places.find(self.hasher.hash_one(row.key), |&found| found == place).is_some()
                {
                    kept.append(&row)?;
                }
            }
        }
        kept.hash_rows(self.places.len());
        Ok(kept)
    }

    /// Keeps only the key of each other row, freeing each page as soon as it is copied.
    pub(super) fn emptied_unless(mut self, mut is_kept: impl FnMut(&[u8]) -> bool) -> Result<Self> {
        let (mut kept, mut writer) = (Self::default(), RowWriter::default());
        for page in std::mem::take(&mut self.pages) {
            for row in rows_of(&page) {
                if is_kept(row.key) {
                    kept.append(&row)?;
                } else {
                    writer.out.clear();
                    writer.put(row.key, &[], &[]);
                    kept.append(&Row::read(&writer.out)?)?;
                }
            }
        }
        kept.hash_rows(self.shape.rows);
        kept.seal(std::mem::take(&mut self.names), self.shape.quotes_all);
        Ok(kept)
    }

    /// Completes a table that was built by `append`.
    pub(super) fn seal(&mut self, names: Names, quotes_all: bool) {
        self.names = names;
        self.names.shrink_to_fit();
        self.trim_last_page();
        self.shape = self.present(quotes_all);
    }

    fn present(&self, quotes_all: bool) -> Shape {
        let (ids, rows, pages) = (self.names.len(), self.places.len(), self.pages.len());
        Shape { ids, rows, entries: self.entries, pages, quotes_all }
    }

    pub fn is_complete(&self) -> bool {
        self.shape == self.present(self.shape.quotes_all)
    }

    /// How many chunks are here.
    pub fn chunks(&self) -> usize {
        1 + self.names.len().div_ceil(IDS_PER_CHUNK) + self.pages.len()
    }

    pub fn put_chunk(&self, number: usize, out: &mut Vec<u8>) {
        let Shape { ids, rows, entries, pages, quotes_all } = self.shape;
        let id_chunks = ids.div_ceil(IDS_PER_CHUNK);
        if number == 0 {
            [ids, rows, entries, pages, quotes_all.into()].iter().for_each(|&part| out.put_uint(part as u64));
        } else if number <= id_chunks {
            let first = (number - 1) * IDS_PER_CHUNK;
            (first..ids.min(first + IDS_PER_CHUNK)).for_each(|id| out.put_bytes(self.names.get(id)));
        } else {
            out.extend_from_slice(&self.pages[number - 1 - id_chunks]);
        }
    }

    /// Starts a table from its chunk 0.
    pub fn receiving(chunk: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(chunk);
        let (ids, rows, entries, pages) =
            (reader.uint::<u32>()?, reader.uint::<u32>()?, reader.uint()?, reader.uint()?);
        require(pages <= MOST_PAGES && matches!(reader.rest, [0 | 1]), "a table's shape")?;
        let mut table = Self::default();
        table.shape =
            Shape { ids: ids as usize, rows: rows as usize, entries, pages, quotes_all: reader.rest == [1] };
        Ok(table)
    }

    /// Takes the next chunk, whole or not at all.
    pub fn receive(&mut self, chunk: &[u8]) -> Result<()> {
        if self.names.len() < self.shape.ids { self.receive_ids(chunk) } else { self.receive_page(chunk) }
    }

    fn receive_ids(&mut self, chunk: &[u8]) -> Result<()> {
        let mut reader = Reader::new(chunk);
        let count = IDS_PER_CHUNK.min(self.shape.ids - self.names.len());
        let ids = (0..count).map(|_| reader.bytes()).collect::<Result<Vec<_>>>()?;
        require(reader.rest.is_empty() && ids.iter().all(|id| is_id(id)), "a table's ids")?;
        if is_credible(self.shape.ids, self.names.len() + count) {
            self.names.reserve_for(self.shape.ids);
        }
        ids.iter().for_each(|id| self.names.push(id));
        if self.names.len() == self.shape.ids {
            self.names.shrink_to_fit();
        }
        Ok(())
    }

    fn receive_page(&mut self, chunk: &[u8]) -> Result<()> {
        let rows = Row::read_all(chunk).collect::<Result<Vec<_>>>()?;
        let fits = rows.len() == 1 || (1..=PAGE_BYTES).contains(&chunk.len());
        require(fits && self.pages.len() < self.shape.pages, "a table's pages")?;
        for row in &rows {
            let is_entry = |at| row.id(at) < self.names.len() && row.score(at).is_none_or(f64::is_finite);
            require(is_id(row.key) && (0..row.len).all(is_entry), "a row")?;
        }
        // Growing once, and early, spares a replica the pause of rehashing a large table.
        if is_credible(self.shape.rows, self.places.len() + rows.len()) {
            let hash_at = |&place: &u32| self.hasher.hash_one(row::key_of(bytes_at(&self.pages, place)));
            self.places.reserve(self.shape.rows.saturating_sub(self.places.len()), hash_at);
        }
        self.pages.push(chunk.to_vec());
        self.hash_page(self.pages.len() - 1);
        Ok(())
    }
}

fn is_id(bytes: &[u8]) -> bool {
    (1..=LONGEST_ID).contains(&bytes.len()) && str::from_utf8(bytes).is_ok()
}

/// Memory is reserved for a claimed size only once a fair share of it has arrived.
fn is_credible(claimed: usize, arrived: usize) -> bool {
    claimed <= arrived * 64
}

type Freeing = fn(Box<dyn Send>);

static FREE_LARGE: OnceLock<Freeing> = OnceLock::new();

/// A large table takes long to free, and its last owner can be on any thread. `free` chooses where.
pub fn free_large_tables_with(free: Freeing) {
    FREE_LARGE.get_or_init(|| free);
}

impl Drop for Table {
    fn drop(&mut self) {
        const MOST_PAGES_OF_A_SMALL_TABLE: usize = 64;
        if self.pages.len() > MOST_PAGES_OF_A_SMALL_TABLE
            && let Some(free) = FREE_LARGE.get()
        {
            let parts = (
                std::mem::take(&mut self.pages),
                std::mem::take(&mut self.names),
                std::mem::take(&mut self.places),
            );
            free(Box::new(parts));
        }
    }
}
