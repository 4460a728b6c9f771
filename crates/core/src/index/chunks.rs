//! A table travels as numbered chunks: its shape, its ids, then its segments. A receiver checks and
//! hashes each chunk as it comes, so no step takes longer for a larger table.

use super::row::Row;
use super::table::{MOST_SEGMENTS, SEGMENT_BYTES, Shape, Table};
use crate::list::LONGEST_ID;
use reco_base::error::Result;
use reco_base::record::{Put, Reader, require};

const IDS_PER_CHUNK: usize = 4096;

impl Table {
    pub fn is_complete(&self) -> bool {
        self.shape == self.present(self.shape.quotes_all)
    }

    /// How many chunks are here.
    pub fn chunks(&self) -> usize {
        1 + self.dictionary.len().div_ceil(IDS_PER_CHUNK) + self.segments.len()
    }

    pub fn put_chunk(&self, number: usize, out: &mut Vec<u8>) {
        let Shape { ids, rows, entries, segments, quotes_all } = self.shape;
        let id_chunks = ids.div_ceil(IDS_PER_CHUNK);
        if number == 0 {
            for part in [ids, rows, entries, segments, quotes_all.into()] {
                out.put_uint(part as u64);
            }
        } else if number <= id_chunks {
            let first = (number - 1) * IDS_PER_CHUNK;
            for id in first..ids.min(first + IDS_PER_CHUNK) {
                out.put_bytes(self.dictionary.get(id));
            }
        } else {
            out.extend_from_slice(&self.segments[number - 1 - id_chunks]);
        }
    }

    /// Starts a table from its chunk 0.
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

    /// Takes the next chunk, whole or not at all.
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
        let fits = rows.len() == 1 || (1..=SEGMENT_BYTES).contains(&chunk.len());
        require(fits && self.segments.len() < self.shape.segments, "a table's segments")?;
        for row in &rows {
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

/// Memory is reserved for a claimed size only once a fair share of it has arrived.
fn is_credible(claimed: usize, arrived: usize) -> bool {
    claimed <= arrived * 64
}
