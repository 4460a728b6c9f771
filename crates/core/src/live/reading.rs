//! Lends the rows of a live index as ranked lists, and pages through them for `RECO.SCAN`.
//!
//! An entry's score is its pair's weight divided by the heaviest weight in the row, so each row's first score is 1. An
//! item whose row is empty reads as having no row. Blocked entries are left out, and the others keep their scores.

use super::index::LiveIndex;
use super::row::Row;
use crate::list::{
    End, Entry, JsonRow, QuickId, RankedList, ReadHead, ReadList, RowHead, Rows, ScanPage, Score, Spelling,
    Visit,
};
use reco_base::error::{Result, fail};
use reco_base::prefetch::{prefetch, prefetch_one};

fn scores(row: &Row) -> impl Iterator<Item = f64> {
    let best = row.pairs.first().map_or(1.0, |best| f64::from(best.weight(row.loan_unit)));
    row.pairs.iter().map(move |pair| f64::from(pair.weight(row.loan_unit)) / best)
}

impl Rows for LiveIndex {
    fn read_row(&self, id: &[u8], read: ReadList) -> Result<bool> {
        let Some(item) = self.ids.find(id) else { return Ok(false) };
        let row = self.row(item);
        let list = RowList { index: self, row: &row };
        if !list.is_shown() {
            return Ok(false);
        }
        read(&list)?;
        Ok(true)
    }

    fn blocks(&self, id: &[u8]) -> bool {
        self.blocked.has(QuickId::new(id))
    }

    fn read_heads(&self, ids: &[&[u8]], depth: usize, read: ReadHead) -> Result<()> {
        let found = self
            .ids
            .find_all(ids.iter().copied())
            .enumerate()
            .filter_map(|(place, item)| Some((place, item?)));
        let found: Vec<_> = found.inspect(|&(_, item)| prefetch_one(&self.rows[item])).collect();
        let room = depth.min(self.settings.keep);
        let mut head = RowHead { ids: Vec::with_capacity(room), scores: Vec::with_capacity(room) };
        for (at, &(place, item)) in found.iter().enumerate() {
            if let Some(&(_, next)) = found.get(at + 1) {
                let pairs = &self.rows[next].pairs;
                prefetch(&pairs[..pairs.len().min(depth)]);
            }
            let row = self.row(item);
            head.scores.clear();
            head.scores.extend(scores(&row).take(depth));
            head.ids.clear();
            head.ids.extend(row.pairs.iter().take(depth).map(|pair| self.ids.quick_id(pair.item())));
            let list = RowList { index: self, row: &row };
            let later = (head.ids.len()..row.pairs.len()).map(|at| (list.quick_id(at), Some(list.score(at))));
            self.blocked.leave_out_of(&mut head, later);
            if !head.ids.is_empty() {
                read(place, &head)?;
            }
        }
        Ok(())
    }
}

/// One row of a live index, as a ranked list.
struct RowList<'a, 'r> {
    index: &'a LiveIndex,
    /// The row, without the pairs of removed items.
    row: &'r Row,
}

impl<'a> RowList<'a, '_> {
    #[inline]
    fn quick_id(&self, at: usize) -> QuickId<'a> {
        self.index.ids.quick_id(self.row.pairs[at].item())
    }

    #[inline]
    fn score(&self, at: usize) -> f64 {
        f64::from(self.row.weight(at)) / f64::from(self.row.weight(0))
    }

    /// The positions of the entries that are not blocked, from one end, after the first `skip` of them.
    #[inline]
    fn shown_positions(&self, from: End, skip: usize) -> impl Iterator<Item = usize> {
        self.index.blocked.shown_positions(self.row.pairs.len(), (from, skip), |at| self.quick_id(at))
    }

    #[inline]
    fn is_shown(&self) -> bool {
        self.shown_positions(End::Top, 0).next().is_some()
    }

    #[inline]
    fn entry(&self, at: usize) -> Entry<'a> {
        let Self { index, row } = *self;
        Entry {
            id: index.ids.get(row.pairs[at].item()).into(),
            spelling: Spelling::Auto,
            score: Score::Float(self.score(at)),
        }
    }
}

impl RankedList for RowList<'_, '_> {
    fn len(&self) -> Result<usize> {
        Ok(self.shown_positions(End::Top, 0).count())
    }

    fn scan<'a>(&'a self, from: End, skip: usize, visit: Visit<Entry<'a>>) -> Result<()> {
        for at in self.shown_positions(from, skip) {
            if visit(self.entry(at))?.is_break() {
                break;
            }
        }
        Ok(())
    }
}

impl LiveIndex {
    /// Gives one page of `RECO.SCAN`, of up to `count` rows. The cursor is the number of the next item. An item keeps
    /// its number, so a scan gives each row that exists throughout it exactly once.
    pub fn scan(&self, cursor: u64, count: usize) -> Result<ScanPage<'_>> {
        if cursor > self.rows.len() as u64 {
            fail!("no scan gave the cursor {cursor}");
        }
        let mut page = ScanPage::default();
        for item in cursor as u32..self.rows.len() as u32 {
            if page.is_full(count) {
                page.cursor = item.into();
                break;
            }
            let row = self.row(item);
            page.count_row(row.pairs.len());
            let list = RowList { index: self, row: &row };
            if list.is_shown() {
                let mut json = JsonRow::with_room_for(row.pairs.len());
                for at in list.shown_positions(End::Top, 0) {
                    json.push(&list.entry(at), None::<()>);
                }
                page.rows.push((self.ids.get(item), json.finish()));
            }
        }
        Ok(page)
    }
}
