//! Cuts any record of a file into the cells of its columns, whether the file is delimited or JSON.

use super::columns::Table;
use super::json::{Pick, Scanner};
use crate::text::cells;
use crate::value::{Fault, bad};
use reco_base::error::quoted;
use std::borrow::Cow;

/// The most cells in a record. It keeps a long line of bare delimiters from taking much memory.
const MOST_CELLS: usize = 2_000_000;

/// The cells of one record. It is meant to be used again for the next record, so that cutting allocates nothing.
#[derive(Default)]
pub struct Cut<'a> {
    /// The record's cells, by their columns. A JSON field that is missing, null or not wanted has an empty cell.
    pub cells: Vec<Cow<'a, [u8]>>,
    /// The values in JSON lists, each with its position in its list and its column.
    pub elements: Vec<(usize, usize, Cow<'a, [u8]>)>,
    /// Whether a cell opens a quote and does not close it.
    pub leaves_a_quote_open: bool,
}

impl Cut<'_> {
    /// Returns the cell in this column, which is empty if the record ends before the column.
    #[inline]
    pub fn cell(&self, column: usize) -> &[u8] {
        self.cells.get(column).map_or(&[], |cell| cell)
    }
}

/// The way in which the records of one file are cut into cells.
pub enum Cutter {
    Delimited(u8),
    /// The fields to take from each JSON object, each with its column, and the number of columns up to the last of them.
    Json(Pick<usize>, usize),
}

impl Cutter {
    /// Makes a cutter for the table's file, which gives at least the `wanted` columns.
    pub fn new(table: &Table, wanted: &[usize]) -> Self {
        if let Some(delimiter) = table.delimiter() {
            return Self::Delimited(delimiter);
        }
        let pick = Pick::of(wanted.iter().map(|&column| (&table.columns[column].path[..], column)));
        Self::Json(pick, wanted.iter().max().map_or(0, |last| last + 1))
    }

    /// Fails unless a delimited record, which has been cut, has as many cells as the file's records have.
    #[inline]
    pub fn require_width(&self, record: &[u8], cut: &Cut, width: usize) -> Result<(), Fault> {
        let Self::Delimited(delimiter) = *self else { return Ok(()) };
        // A short line is accepted if tabs are the delimiter, because an editor that trims trailing white space removes
        // the tabs before empty last cells. Too many cells suggest a delimiter inside one, which shifts the others.
        let is_short = cut.cells.len() < width && delimiter != b'\t';
        if is_short || cut.cells.iter().skip(width).any(|cell| !cell.is_empty()) {
            bad!("{} has {} of the file's {width} columns", quoted(record), cut.cells.len());
        }
        Ok(())
    }

    /// Fills `cut` from a record. Fails if it has too many cells, or is JSON that is broken or unlike the first records.
    #[inline]
    pub fn cut<'a>(&self, record: &'a [u8], cut: &mut Cut<'a>) -> Result<(), Fault> {
        cut.cells.clear();
        match self {
            Self::Delimited(delimiter) => {
                let mut cells = cells(record, *delimiter);
                for cell in cells.by_ref() {
                    if cut.cells.len() == MOST_CELLS {
                        bad!("{} has more than {MOST_CELLS} columns", quoted(record));
                    }
                    cut.cells.push(cell);
                }
                cut.leaves_a_quote_open = cells.left_open.is_some();
                Ok(())
            }
            Self::Json(pick, width) => {
                cut.cells.resize(*width, Cow::default());
                cut.elements.clear();
                let mut take = |&column: &usize, scanner: &mut Scanner<'a>| {
                    scanner.one_or_each(|scanner| {
                        let text = scanner.text("the value")?;
                        match scanner.position {
                            Some(position) => cut.elements.push((position, column, text)),
                            None => cut.cells[column] = text,
                        }
                        Some(())
                    })
                };
                Scanner::scan(record, pick, &mut take).map(drop)
            }
        }
    }
}
