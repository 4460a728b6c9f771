//! The rows of one block of a file, as a worker parses them.

use super::interner::Interner;
use super::row::{Row, RowWriter};
use crate::host::give_way;
use reco_base::error::Result;
use std::ops::Range;

/// The rows of one block of a file. Entries are added to an open row, which is then ended or dropped.
#[derive(Default)]
pub struct Batch {
    /// The rows' own ids, and the entries' ids that the dictionary lacked.
    text: Vec<u8>,
    /// As dictionary numbers.
    ids: Vec<u32>,
    scores: Vec<f64>,
    /// Places in `ids` that await a number, each with its text.
    unknown: Vec<(u32, Range<u32>)>,
    rows: Vec<RowEnd>,
    packed: RowWriter,
}

#[derive(Clone, Default)]
struct RowEnd {
    id: Range<usize>,
    ids: usize,
    scores: usize,
    unknown: usize,
}

impl Batch {
    #[inline]
    pub fn push_known(&mut self, number: u32) {
        self.ids.push(number);
    }

    /// Takes UTF-8 of 1 to `LONGEST_ID` bytes.
    pub fn push_unknown(&mut self, id: &[u8]) {
        let start = self.text.len() as u32;
        self.text.extend_from_slice(id);
        self.unknown.push((self.ids.len() as u32, start..self.text.len() as u32));
        self.ids.push(0);
    }

    #[inline]
    pub fn push_score(&mut self, score: f64) {
        self.scores.push(score);
    }

    fn closed(&self) -> RowEnd {
        self.rows.last().cloned().unwrap_or_default()
    }

    /// The open row's number of ids, and its scores.
    #[inline]
    pub fn open_row(&self) -> (usize, &[f64]) {
        let closed = self.closed();
        (self.ids.len() - closed.ids, &self.scores[closed.scores..])
    }

    /// A row with no entries cancels an earlier row with its id.
    pub fn end_row(&mut self, id: &[u8]) {
        self.text.extend_from_slice(id);
        let id = self.text.len() - id.len()..self.text.len();
        self.rows.push(RowEnd {
            id,
            ids: self.ids.len(),
            scores: self.scores.len(),
            unknown: self.unknown.len(),
        });
    }

    pub fn drop_row(&mut self) {
        let closed = self.closed();
        self.text.truncate(closed.id.end);
        self.ids.truncate(closed.ids);
        self.scores.truncate(closed.scores);
        self.unknown.truncate(closed.unknown);
    }

    /// Gives the ids that the dictionary lacked their numbers.
    pub(super) fn intern_unknown(&mut self, interner: &mut Interner) -> Result<()> {
        const WARMED: usize = 32;
        let text = |id: &Range<u32>| &self.text[id.start as usize..id.end as usize];
        for unknown in self.unknown.chunks(WARMED) {
            give_way();
            for (_, id) in unknown {
                interner.warm(interner.tag(text(id)));
            }
            for (at, id) in unknown {
                self.ids[*at as usize] = interner.intern(text(id))?;
            }
        }
        Ok(())
    }

    /// With `sort`, each row is ordered by score.
    pub(super) fn pack(&mut self, sort: bool) {
        let mut start = &RowEnd::default();
        for end in &self.rows {
            give_way();
            let ids = &mut self.ids[start.ids..end.ids];
            let scores = &mut self.scores[start.scores..end.scores];
            if sort && !scores.is_sorted_by(|a, b| a >= b) {
                sort_by_score(ids, scores);
            }
            self.packed.put(&self.text[end.id.clone()], ids, scores);
            start = end;
        }
    }

    /// What `pack` has made.
    pub(super) fn packed_rows(&self) -> impl Iterator<Item = Result<Row<'_>>> {
        Row::read_all(&self.packed.out)
    }

    /// Empties the batch and keeps its memory.
    pub(super) fn clear(&mut self) {
        self.rows.clear();
        self.drop_row();
        self.packed.out.clear();
    }
}

/// Highest first. Equal scores keep their order.
fn sort_by_score(ids: &mut [u32], scores: &mut [f64]) {
    let mut entries: Vec<_> = scores.iter().copied().zip(ids.iter().copied()).collect();
    // Adding 0 makes -0 and 0 one score.
    entries.sort_by(|(a, _), (b, _)| (b + 0.0).total_cmp(&(a + 0.0)));
    for (at, (score, id)) in entries.into_iter().enumerate() {
        scores[at] = score;
        ids[at] = id;
    }
}
