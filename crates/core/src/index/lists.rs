//! A packed table's rows as ranked lists.

use super::render::{put_common_entries, room_for};
use super::row::Row;
use super::table::Table;
use crate::list::{
    End, Entry, Head, HeadJson, RankedList, ReadHead, ReadList, RowHead, Rows, Score, Spelling, Visit,
};
use reco_base::error::Result;
use smallvec::SmallVec;

/// As many rows as are fetched together, and as many ids of a row as are fetched ahead.
const ROWS_AT_ONCE: usize = 24;
const IDS_AHEAD: usize = 64;

impl Rows for Table {
    #[inline]
    fn read_row(&self, id: &[u8], read: ReadList) -> Result<bool> {
        let Some(row) = self.row(id) else { return Ok(false) };
        read(&RowList { table: self, row })?;
        Ok(true)
    }

    fn read_heads(&self, ids: &[&[u8]], depth: usize, read: ReadHead) -> Result<()> {
        let mut head = RowHead { ids: Vec::with_capacity(IDS_AHEAD), scores: Vec::with_capacity(IDS_AHEAD) };
        let mut numbers = Vec::with_capacity(IDS_AHEAD);
        for (batch, ids) in ids.chunks(ROWS_AT_ONCE).enumerate() {
            self.prefetch_rows(ids);
            // The dictionary's cells are fetched a row ahead.
            let mut coming =
                ids.iter().enumerate().filter_map(|(place, id)| Some((place, self.row(id)?))).peekable();
            if let Some((_, first)) = coming.peek() {
                self.fetch_numbers(first, depth, &mut numbers);
            }
            while let Some((place, row)) = coming.next() {
                head.scores.clear();
                row.put_scores(numbers.len(), &mut head.scores);
                head.ids.clear();
                head.ids.extend(numbers.iter().map(|&number| self.dictionary.quick_id(number)));
                if let Some((_, next)) = coming.peek() {
                    self.fetch_numbers(next, depth, &mut numbers);
                }
                read(batch * ROWS_AT_ONCE + place, &head)?;
            }
        }
        Ok(())
    }
}

impl Table {
    /// Unpacks the dictionary numbers of a row's first ids, and starts fetching their cells.
    #[inline]
    fn fetch_numbers(&self, row: &Row, depth: usize, numbers: &mut Vec<usize>) {
        numbers.clear();
        numbers.extend(row.numbers(depth));
        self.dictionary.warm(numbers.iter().copied().take(IDS_AHEAD));
    }
}

struct RowList<'a> {
    table: &'a Table,
    row: Row<'a>,
}

impl RankedList for RowList<'_> {
    fn len(&self) -> Result<usize> {
        Ok(self.row.len)
    }

    fn scan<'a>(&'a self, from: End, skip: usize, visit: Visit<Entry<'a>>) -> Result<()> {
        const WARMED: usize = 12;
        let Self { table, row } = self;
        let place_of = |position| if from == End::Top { position } else { row.len - 1 - position };
        for position in skip..row.len {
            if (position - skip).is_multiple_of(WARMED) {
                let coming = position..row.len.min(position + WARMED);
                table.dictionary.warm(coming.map(|position| row.number(place_of(position))));
            }
            let at = place_of(position);
            let number = row.number(at);
            let entry = Entry {
                id: table.dictionary.get(number).into(),
                spelling: if table.is_quoted(number) { Spelling::String } else { Spelling::Number },
                score: row.score(at).map_or(Score::None, Score::Float),
            };
            if visit(entry)?.is_break() {
                break;
            }
        }
        Ok(())
    }

    fn read_head<'a>(&'a self, count: usize, head: &mut Head<'a>) -> Option<()> {
        let Self { table, row } = self;
        head.ids.extend(row.numbers(count).map(|number| table.dictionary.get(number)));
        if head.with_scores {
            for at in 0..count.min(row.len) {
                head.scores.push(row.score(at)?);
            }
        }
        Some(())
    }

    fn read_head_json(&self, count: usize, json: &mut HeadJson) -> Option<()> {
        let Self { table, row } = self;
        let cells: SmallVec<[_; 24]> =
            row.numbers(count).map(|number| table.dictionary.cell(number)).collect();
        if cells.is_empty() || table.shape.quotes_all {
            return None;
        }
        *json = HeadJson::from_elem(0, room_for(cells.len()));
        let end = put_common_entries(json, &cells, row.scores)?;
        json[0] = b'[';
        json[end] = b']';
        json.truncate(end + 1);
        Some(())
    }
}
