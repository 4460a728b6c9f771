//! Lets the list commands and the blend read a version: a [`View`] serves as [`Rows`], and each of its rows as a
//! [`RankedList`] without the blocked entries.

use super::render::{ShownCells, room_for};
use super::table::Fetch;
use super::view::{FetchedIds, View, ViewRow};
use crate::list::{
    End, Entry, Head, HeadJson, QuickId, RankedList, ReadHead, ReadList, RowHead, Rows, Score, Spelling,
    Visit,
};
use reco_base::error::Result;

/// The number of rows that a blend fetches into the processor's cache together, so that their cache misses overlap.
const ROWS_FETCHED_TOGETHER: usize = 24;
/// The number of ids that a scan of one row fetches into the processor's cache together.
const IDS_FETCHED_TOGETHER: usize = 12;

impl Rows for View {
    #[inline]
    fn read_row(&self, id: &[u8], read: ReadList) -> Result<bool> {
        let Some(row) = self.row(id).filter(ViewRow::is_shown) else { return Ok(false) };
        read(&row)?;
        Ok(true)
    }

    fn blocks(&self, id: &[u8]) -> bool {
        self.blocked.has(QuickId::new(id))
    }

    fn read_heads(&self, ids: &[&[u8]], depth: usize, read: ReadHead) -> Result<()> {
        const USUAL_LEN: usize = FetchedIds::MOST_AHEAD;
        let mut head = RowHead { ids: Vec::with_capacity(USUAL_LEN), scores: Vec::with_capacity(USUAL_LEN) };
        let mut fetched = FetchedIds::new();
        let mut rows = Vec::with_capacity(ids.len().min(ROWS_FETCHED_TOGETHER));
        for (batch, ids) in ids.chunks(ROWS_FETCHED_TOGETHER).enumerate() {
            rows.clear();
            for (place, (id, sought)) in ids.iter().zip(self.prefetch_rows(ids, Fetch::Entries)).enumerate() {
                rows.extend(
                    self.sought_row(id, sought).map(|row| (batch * ROWS_FETCHED_TOGETHER + place, row)),
                );
            }
            // While one row is read, the ids of the next are on their way to the cache.
            if let Some((_, first)) = rows.first() {
                first.fetch_head(depth, &mut fetched);
            }
            for (at, (place, row)) in rows.iter().enumerate() {
                row.put_head(&fetched, &mut head);
                if let Some((_, next)) = rows.get(at + 1) {
                    next.fetch_head(depth, &mut fetched);
                }
                if !head.ids.is_empty() {
                    read(*place, &head)?;
                }
            }
        }
        Ok(())
    }
}

impl RankedList for ViewRow<'_> {
    fn len(&self) -> Result<usize> {
        Ok(if self.blocked.is_empty() {
            ViewRow::len(self)
        } else {
            self.shown_positions(End::Top, 0).count()
        })
    }

    fn scan<'a>(&'a self, from: End, skip: usize, visit: Visit<Entry<'a>>) -> Result<()> {
        for (visited, position) in self.shown_positions(from, skip).enumerate() {
            if visited.is_multiple_of(IDS_FETCHED_TOGETHER) {
                self.prefetch_ids(match from {
                    End::Top => position..ViewRow::len(self).min(position + IDS_FETCHED_TOGETHER),
                    End::Bottom => position.saturating_sub(IDS_FETCHED_TOGETHER)..position + 1,
                });
            }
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
        if !head.with_scores && self.shows_first(count) {
            head.ids.extend(self.first_ids(count));
            return Some(());
        }
        for position in self.shown_positions(End::Top, 0).take(count) {
            head.ids.push(self.entry_id(position).0);
            if head.with_scores {
                head.scores.push(self.score(position)?);
            }
        }
        Some(())
    }

    fn read_head_json(&self, count: usize, json: &mut HeadJson) -> Option<()> {
        let mut shown = ShownCells::default();
        shown.gather(self, count)?;
        *json = HeadJson::from_elem(0, room_for(shown.len()));
        let end = shown.put_common_entries(json, self.packed_scores())?;
        // A comma was written before each entry, and the first comma becomes the opening bracket.
        json[0] = b'[';
        json[end] = b']';
        json.truncate(end + 1);
        Some(())
    }
}
