//! Collects the rows that a worker thread parses from one block of a file.

use super::interner::Interner;
use super::numbering::Numbering;
use super::row::RowWriter;
use super::shaping::{Entries, Shaping};
use crate::host::giving_way;

/// The parsed rows of one block of a file, on their way to a [`Builder`](super::Builder).
///
/// A parser pushes ids and scores, which go into the *open row*. It then either ends that row with the row's id, or
/// drops it because the line was bad.
#[derive(Default)]
pub struct Batch {
    /// The ids of all the entries, one row after another.
    pub(super) ids: Numbering,
    /// The scores of all the entries that have one, in the same order.
    scores: Vec<f64>,
    /// The text of the rows' own ids, one after another.
    row_ids: Vec<u8>,
    /// Where each row ends, which is where the next one starts.
    ends: Vec<RowEnd>,
    /// The end of the last finished row, which is where the open row starts.
    closed: RowEnd,
    /// The number of entries in the longest finished row.
    longest_row: u32,
    /// The rows' own ids once more, to be given numbers. It is filled only while the file may be one of pairs.
    pub(super) keys: Numbering,
    /// The rows in their packed form, once `pack` has run.
    packed: RowWriter,
}

/// The offsets at which a row ends in its batch's buffers. They fit in 32 bits, since a block is far below 4 GiB.
#[derive(Clone, Copy, Default)]
struct RowEnd {
    /// The end of the row's own id in `Batch::row_ids`.
    id: u32,
    /// The end of the row's entries in `Batch::ids`.
    ids: u32,
    /// The end of the row's scores in `Batch::scores`.
    scores: u32,
}

/// One finished row of a batch, before it is packed.
pub(super) struct ParsedRow<'a> {
    /// The row's own id.
    pub id: &'a [u8],
    /// The dictionary numbers of its entries' ids.
    pub ids: &'a [u32],
    pub scores: &'a [f64],
}

impl Batch {
    /// Adds entries to the open row by their dictionary numbers, for a parser that has looked the ids up itself.
    #[inline]
    pub fn push_known(&mut self, numbers: &[u32]) {
        self.ids.push_numbers(numbers);
    }

    /// Adds an entry to the open row by its id, which is looked up later. The id must be UTF-8 of 1 to `LONGEST_ID`
    /// bytes.
    #[inline]
    pub fn push_id(&mut self, id: &[u8]) {
        self.ids.push_text(id);
    }

    #[inline]
    pub fn push_score(&mut self, score: f64) {
        self.scores.push(score);
    }

    #[inline]
    pub fn push_scores(&mut self, scores: &[f64]) {
        self.scores.extend_from_slice(scores);
    }

    /// Gives the number of ids in the open row, and the scores that it has so far.
    #[inline]
    pub fn open_row(&self) -> (usize, &[f64]) {
        (self.ids.len() - self.closed.ids as usize, &self.scores[self.closed.scores as usize..])
    }

    /// Finishes the open row under this id. In a file of lists, a row without entries cancels any earlier row with the
    /// same id.
    #[inline]
    pub fn end_row(&mut self, id: &[u8]) {
        self.row_ids.extend_from_slice(id);
        let end = RowEnd {
            id: self.row_ids.len() as u32,
            ids: self.ids.len() as u32,
            scores: self.scores.len() as u32,
        };
        self.longest_row = self.longest_row.max(end.ids - self.closed.ids);
        self.ends.push(end);
        self.closed = end;
    }

    /// Discards the entries of the open row.
    pub fn drop_row(&mut self) {
        self.ids.truncate(self.closed.ids as usize);
        self.scores.truncate(self.closed.scores as usize);
    }

    /// Whether the open row has this id, which must be one that the dictionary lacks and be at most seven bytes long.
    #[inline]
    pub fn open_row_has_new_id(&self, id: &[u8]) -> bool {
        self.ids.is_waiting_from(self.closed.ids as usize, id)
    }

    /// Removes the entries of the open row that `is_unwanted` picks, and gives their number. The function is shown each
    /// entry's score, and its id unless that was pushed as a number.
    pub fn drop_entries(&mut self, is_unwanted: impl Fn(Option<&[u8]>, Option<f64>) -> bool) -> usize {
        let scores = self.scores.split_off(self.closed.scores as usize);
        let (mut scores, len) = (scores.into_iter(), self.ids.len());
        self.ids.retain_from(self.closed.ids as usize, |id| {
            let score = scores.next();
            let is_kept = !is_unwanted(id, score);
            self.scores.extend(score.filter(|_| is_kept));
            is_kept
        });
        len - self.ids.len()
    }

    /// Numbers the entries' ids that the dictionary has already. A worker calls this so that only the new ids are left
    /// for the builder, which works on one thread.
    pub fn look_up(&mut self, interner: &Interner) {
        self.ids.look_up(interner);
    }

    /// True if no row has more than one entry, as in a file of pairs.
    pub(super) fn may_be_pairs(&self) -> bool {
        self.longest_row <= 1
    }

    /// Iterates over the finished rows. Their dictionary numbers are valid only once all of `ids` have been numbered.
    #[inline]
    pub(super) fn rows(&self) -> impl Iterator<Item = ParsedRow<'_>> {
        let mut start = RowEnd::default();
        self.ends.iter().map(move |&end| {
            let row = ParsedRow {
                id: &self.row_ids[start.id as usize..end.id as usize],
                ids: &self.ids.numbers()[start.ids as usize..end.ids as usize],
                scores: &self.scores[start.scores as usize..end.scores as usize],
            };
            start = end;
            row
        })
    }

    /// Fills `keys` with the rows' own ids.
    pub(super) fn list_keys(&mut self) {
        let mut start = 0;
        for end in &self.ends {
            self.keys.push_text(&self.row_ids[start..end.id as usize]);
            start = end.id as usize;
        }
    }

    /// Shapes and packs the finished rows, for `packed_rows` to give. All their ids must have been numbered.
    pub(super) fn pack(&mut self, shaping: &Shaping, interner: &Interner) {
        let mut packed = std::mem::take(&mut self.packed);
        let mut entries = Entries::default();
        for row in giving_way(self.rows()) {
            if shaping.changes_nothing() {
                packed.put(row.id, row.ids, row.scores);
                continue;
            }
            entries.clear();
            entries.ids.extend_from_slice(row.ids);
            entries.scores.extend_from_slice(row.scores);
            shaping.apply(row.id, &mut entries, interner);
            packed.put(row.id, &entries.ids, &entries.scores);
        }
        self.packed = packed;
    }

    /// The bytes of the rows that `pack` has packed, one row after another.
    pub(super) fn packed_rows(&self) -> &[u8] {
        &self.packed.out
    }

    /// Empties the batch, and keeps its memory for the next block.
    pub(super) fn clear(&mut self) {
        self.closed = RowEnd::default();
        self.longest_row = 0;
        self.drop_row();
        self.ends.clear();
        self.row_ids.clear();
        self.keys.truncate(0);
        self.packed.out.clear();
    }
}
