//! A packed row as a ranked list.

use super::row::{Row, Scores};
use super::{Table, Word};
use crate::error::Result;
use crate::list::{End, Entry, RankedList, Score, Spelling, Visit};

pub struct RowList<'a> {
    pub(super) table: &'a Table,
    pub(super) row: Row<'a>,
}

impl<'a> RowList<'a> {
    /// Starts fetching the first entries' ids.
    #[inline]
    pub fn warm(&self, most: usize) {
        self.table.names.warm((0..self.row.len.min(most)).map(|at| self.row.id(at)));
    }

    /// Unpacks the first entries, in short loops in which the divisions overlap. An unscored row
    /// gives no scores.
    #[inline]
    pub fn unpack(&self, most: usize, ids: &mut Vec<Word>, scores: &mut Vec<f64>) {
        let (row, names, count) = (self.row, &self.table.names, self.row.len.min(most));
        scores.clear();
        if !matches!(row.scores, Scores::None) {
            scores.extend((0..count).map(|at| row.score(at).unwrap_or_default()));
        }
        ids.clear();
        ids.extend((0..count).map(|at| names.word(row.id(at))));
    }

    pub fn text(&self, at: usize) -> &'a [u8] {
        self.table.names.get(self.row.id(at))
    }
}

impl RankedList for RowList<'_> {
    fn len(&self) -> Result<usize> {
        Ok(self.row.len)
    }

    fn scan<'a>(&'a self, from: End, skip: usize, visit: Visit<Entry<'a>>) -> Result<()> {
        let Self { table, row } = self;
        const WARMED: usize = 12;
        let at = |position| if from == End::Top { position } else { row.len - 1 - position };
        for position in skip..row.len {
            if (position - skip).is_multiple_of(WARMED) {
                table
                    .names
                    .warm((position..row.len.min(position + WARMED)).map(|position| row.id(at(position))));
            }
            let at = at(position);
            let id = row.id(at);
            let spelling = if table.is_quoted(id) { Spelling::String } else { Spelling::Number };
            let score = row.score(at).map_or(Score::None, Score::Float);
            if visit(Entry { id: table.names.get(id).into(), spelling, score })?.is_break() {
                break;
            }
        }
        Ok(())
    }
}
