//! Cuts a table into numbered *chunks* for saving and replication, and puts a table together from them.
//!
//! Chunk 0 is the table's shape. The next chunks have 4,096 ids of the dictionary each, and then each segment of rows
//! is one chunk. A receiver checks and hashes each chunk as it comes, so no single step takes longer for a larger
//! table.

use super::layer::Layer;
use super::row::{ALIGNMENT, Row};
use super::table::{MOST_SEGMENTS, SEGMENT_BYTES, Shape, Table};
use crate::list::LONGEST_ID;
use reco_base::error::Result;
use reco_base::record::{Put, Reader, require};

const IDS_PER_CHUNK: usize = 4096;

impl Layer {
    /// Appends the chunk with this number to `out`. An erased row is left out of the shape, and becomes a gap.
    pub(super) fn put_chunk(&self, number: usize, out: &mut Vec<u8>) {
        let Shape { ids, rows, segments, quotes_all, .. } = self.table.shape;
        let id_chunks = ids.div_ceil(IDS_PER_CHUNK);
        if number == 0 {
            let rows = rows - self.erased.as_ref().map_or(0, |erased| erased.places.len());
            for part in [ids, rows, self.counts().entries, segments, quotes_all.into()] {
                out.put_uint(part as u64);
            }
        } else if number <= id_chunks {
            let first = (number - 1) * IDS_PER_CHUNK;
            for id in first..ids.min(first + IDS_PER_CHUNK) {
                out.put_bytes(self.table.id(id));
            }
        } else {
            self.put_segment(number - 1 - id_chunks, out);
        }
    }

    fn put_segment(&self, segment: usize, out: &mut Vec<u8>) {
        let start = out.len();
        out.extend_from_slice(&self.table.segments[segment]);
        if self.erased.is_some() {
            for (place, row) in
                self.table.rows_of_segment(segment).filter(|&(place, _)| self.is_erased(place))
            {
                out[start + (place as usize & 0xffff) * ALIGNMENT..][..row.bytes.len()].fill(0);
            }
        }
    }
}

impl Table {
    /// Whether the table holds all that its shape announces. It is false while chunks are still to come.
    pub fn is_complete(&self) -> bool {
        self.shape == self.shape_so_far(self.shape.quotes_all)
    }

    /// The number of chunks that the table's present content makes. For a complete table, that is all of them.
    pub fn chunks(&self) -> usize {
        1 + self.dictionary.len().div_ceil(IDS_PER_CHUNK) + self.segments.len()
    }

    /// Starts an empty table from chunk 0, which holds its shape. [`Self::receive`] takes the other chunks.
    pub fn receiving(chunk: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(chunk);
        let ids = reader.uint::<u32>()? as usize;
        let rows = reader.uint::<u32>()? as usize;
        let entries = reader.uint()?;
        let segments = reader.uint()?;
        require(segments <= MOST_SEGMENTS && matches!(reader.rest, [0 | 1]), "a table's shape")?;
        let mut table = Self::default();
        table.shape = Shape { ids, rows, entries, segments, quotes_all: reader.rest == [1] };
        Ok(table)
    }

    /// Checks the next chunk and adds it to the table. A damaged chunk is refused, and leaves the table as it was.
    pub fn receive(&mut self, chunk: &[u8]) -> Result<()> {
        if self.dictionary.len() < self.shape.ids {
            self.receive_ids(chunk)
        } else {
            self.receive_segment(chunk)
        }
    }

    fn receive_ids(&mut self, chunk: &[u8]) -> Result<()> {
        let mut reader = Reader::new(chunk);
        let count = IDS_PER_CHUNK.min(self.shape.ids - self.dictionary.len());
        let ids = (0..count).map(|_| reader.bytes()).collect::<Result<Vec<_>>>()?;
        require(reader.rest.is_empty() && ids.iter().all(|id| is_id(id)), "a table's ids")?;
        if is_credible(self.shape.ids, self.dictionary.len() + count) {
            self.dictionary.reserve_for(self.shape.ids);
        }
        for id in ids {
            self.dictionary.push(id);
        }
        if self.dictionary.len() == self.shape.ids {
            self.dictionary.shrink_to_fit();
        }
        Ok(())
    }

    fn receive_segment(&mut self, chunk: &[u8]) -> Result<()> {
        let rows = Row::read_all(chunk).collect::<Result<Vec<_>>>()?;
        let fits = chunk.len() <= SEGMENT_BYTES || rows.iter().all(|(_, row)| row.bytes.len() == chunk.len());
        require(
            fits && !chunk.is_empty() && self.segments.len() < self.shape.segments,
            "a table's segments",
        )?;
        for (_, row) in &rows {
            let is_entry =
                |at| row.number(at) < self.dictionary.len() && row.score(at).is_none_or(f64::is_finite);
            require(is_id(row.id) && (0..row.len).all(is_entry), "a row")?;
        }
        self.segments.push(chunk.to_vec());
        self.hash_segment(self.segments.len() - 1);
        Ok(())
    }
}

fn is_id(bytes: &[u8]) -> bool {
    (1..=LONGEST_ID).contains(&bytes.len()) && str::from_utf8(bytes).is_ok()
}

/// Whether enough ids have arrived to reserve memory for the `claimed` number of them. A shape can come from a client's
/// `RESTORE`, so a few bytes must not be able to reserve gigabytes.
fn is_credible(claimed: usize, arrived: usize) -> bool {
    claimed <= arrived * 64
}
