//! Lets the list commands and the blend read a version: a [`View`] serves as [`Rows`], and each of its rows as a
//! [`RankedList`].

use super::render::{put_common_entries, room_for};
use super::view::{FetchedIds, View, ViewRow};
use crate::list::{
    End, Entry, Head, HeadJson, RankedList, ReadHead, ReadList, RowHead, Rows, Score, Spelling, Visit,
};
use reco_base::error::Result;
use smallvec::SmallVec;

/// The number of rows that a blend fetches into the processor's cache together, so that their cache misses overlap.
const ROWS_FETCHED_TOGETHER: usize = 24;
/// The number of ids that a scan of one row fetches into the processor's cache together.
const IDS_FETCHED_TOGETHER: usize = 12;

impl Rows for View {
    #[inline]
    fn read_row(&self, id: &[u8], read: ReadList) -> Result<bool> {
        let Some(row) = self.row(id) else { return Ok(false) };
        read(&row)?;
        Ok(true)
    }

    fn read_heads(&self, ids: &[&[u8]], depth: usize, read: ReadHead) -> Result<()> {
        const USUAL_LEN: usize = FetchedIds::MOST_AHEAD;
        let mut head = RowHead { ids: Vec::with_capacity(USUAL_LEN), scores: Vec::with_capacity(USUAL_LEN) };
        let mut fetched = FetchedIds::new();
        for (batch, ids) in ids.chunks(ROWS_FETCHED_TOGETHER).enumerate() {
            self.prefetch_rows(ids);
            // While one row is read, the ids of the next are on their way to the cache.
            let mut coming =
                ids.iter().enumerate().filter_map(|(place, id)| Some((place, self.row(id)?))).peekable();
            if let Some((_, first)) = coming.peek() {
                first.fetch_head(depth, &mut fetched);
            }
            while let Some((place, row)) = coming.next() {
                row.put_head(&fetched, &mut head);
                if let Some((_, next)) = coming.peek() {
                    next.fetch_head(depth, &mut fetched);
                }
                read(batch * ROWS_FETCHED_TOGETHER + place, &head)?;
            }
        }
        Ok(())
    }
}

impl RankedList for ViewRow<'_> {
    fn len(&self) -> Result<usize> {
        Ok(ViewRow::len(self))
    }

    fn scan<'a>(&'a self, from: End, skip: usize, visit: Visit<Entry<'a>>) -> Result<()> {
        let len = ViewRow::len(self);
        let position_of = |step| if from == End::Top { step } else { len - 1 - step };
        for step in skip..len {
            if (step - skip).is_multiple_of(IDS_FETCHED_TOGETHER) {
                self.prefetch_ids((step..len.min(step + IDS_FETCHED_TOGETHER)).map(position_of));
            }
            let position = position_of(step);
            let (id, is_quoted) = self.entry_id(position);
            let entry = Entry {
                id: id.into(),
                spelling: if is_quoted { Spelling::String } else { Spelling::Number },
                score: self.score(position).map_or(Score::None, Score::Float),
            };
            if visit(entry)?.is_break() {
                break;
            }
        }
        Ok(())
    }

    fn read_head<'a>(&'a self, count: usize, head: &mut Head<'a>) -> Option<()> {
        head.ids.extend(self.first_ids(count));
        if head.with_scores {
            for position in 0..head.ids.len() {
                head.scores.push(self.score(position)?);
            }
        }
        Some(())
    }

    fn read_head_json(&self, count: usize, json: &mut HeadJson) -> Option<()> {
        let cells: SmallVec<[_; 24]> = self.id_cells(count)?.collect();
        if cells.is_empty() {
            return None;
        }
        *json = HeadJson::from_elem(0, room_for(cells.len()));
        let end = put_common_entries(json, &cells, self.packed_scores())?;
        // A comma was written before each entry, and the first comma becomes the opening bracket.
        json[0] = b'[';
        json[end] = b']';
        json.truncate(end + 1);
        Some(())
    }
}
