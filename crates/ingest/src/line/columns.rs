//! Takes a row's entries from the cells of a record, whose columns have known roles.

use super::entries::{EntryParser, Scoring};
use crate::table::{Cut, Cutter};
use crate::value::{
    Colon, Entry, Fault, ListSyntax, bad, ends_like_a_list, is_dimension, is_lone_entry, is_never_an_id,
    is_null, time_of_day, trim, with_decimal_point,
};
use reco_base::error::quoted;
use reco_core::index::Batch;

/// A format for records that says which column holds what. Columns are numbered from 0.
pub struct Columns {
    pub cutter: Cutter,
    /// The column of the row's key. It is `None` if the whole file is one row, as with `ROW`.
    pub key: Option<usize>,
    pub content: Content,
    /// How many cells a record may have, not counting empty ones at its end. A record with more is bad: one of its
    /// values probably holds the delimiter, which shifts the columns after it.
    pub most_cells: usize,
}

/// The form in which a record's columns hold its entries.
pub enum Content {
    /// Each of the `places` holds one entry. If `mark` is given, it stands between the id and the score in one cell. With
    /// `has_decimal_comma`, a score in a column of its own may be written as `0,9`.
    Entries { places: Places, mark: Option<u8>, has_decimal_comma: bool },
    /// One column holds a whole list, including any scores. If that column `is_guessed` from the values, the record is
    /// also checked for pieces of a list in the columns around it.
    List { column: usize, syntax: ListSyntax, scoring: Scoring, is_guessed: bool },
    /// One column holds a list of ids, and another a list of their scores. Each has its own syntax.
    Lists { ids: (usize, ListSyntax), scores: (usize, ListSyntax) },
}

/// The columns of one entry.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub id: usize,
    pub score: Option<usize>,
}

/// The columns of all the entries in a record.
#[derive(Clone)]
pub enum Places {
    /// There is one entry, so the record is a pair.
    One(Place),
    /// There is an entry at each of these places.
    Listed(Vec<Place>),
    /// The first entry is at this place, and the others follow it up to the end of the record.
    Onward(Place),
}

impl Columns {
    /// Adds the entries in a record's cells to the batch's open row.
    #[inline]
    pub(super) fn add_entries(
        &self,
        record: &[u8],
        cut: &Cut,
        parser: &EntryParser,
        batch: &mut Batch,
    ) -> Result<(), Fault> {
        self.require_shape(record, cut)?;
        match self.content {
            Content::List { column, syntax, scoring, .. } => {
                parser.add_list(cut.cell(column), syntax, scoring, batch)
            }
            Content::Lists { ids, scores } => {
                parser.add_list(cut.cell(ids.0), ids.1, Scoring::Absent, batch)?;
                parser.add_scores(cut.cell(scores.0), scores.1, batch)
            }
            Content::Entries { ref places, mark, has_decimal_comma } => {
                let mut add = |Place { id, score }| {
                    let score = score.map(|score| cut.cell(score));
                    let pointed = score.filter(|_| has_decimal_comma).and_then(with_decimal_point);
                    add_entry(cut.cell(id), pointed.as_deref().or(score), mark, parser, batch)
                };
                match *places {
                    Places::One(place) => add(place),
                    Places::Listed(ref places) => places.iter().copied().try_for_each(add),
                    Places::Onward(first) => (first.id..cut.cells.len())
                        .step_by(if first.score.is_some() { 2 } else { 1 })
                        .try_for_each(|id| add(Place { id, score: first.score.map(|_| id + 1) })),
                }
            }
        }
    }

    /// Fails if the record has too few or too many cells, or if its values seem to have slipped into other columns.
    #[inline]
    fn require_shape(&self, record: &[u8], cut: &Cut) -> Result<(), Fault> {
        let last_needed = match self.content {
            Content::List { column, .. } | Content::Lists { ids: (column, _), .. } => column,
            Content::Entries { places: Places::One(place), .. } => place.id,
            Content::Entries { .. } => 1,
        };
        let is_short = cut.cells.len() <= last_needed.max(self.key.unwrap_or(0));
        if is_short && !self.has_lost_an_empty_list(cut) {
            bad!("{} lacks a column", quoted(record));
        }
        if !cut.elements.is_empty() {
            bad!("{} has other fields than the first lines", quoted(record));
        }
        // A stray quote does no harm in a column that is not used, such as the name before a list.
        let is_used = |column| self.is_wide() || column == last_needed || Some(column) == self.key;
        let is_open = |column| is_used(column) && cut.cell(column).starts_with(b"\"");
        if cut.leaves_a_quote_open && (is_short || (0..cut.cells.len()).any(is_open)) {
            bad!("{} leaves a quote open", quoted(record));
        }
        if let Content::List { column, is_guessed: true, .. } = self.content {
            let is_entry = |cell: &[u8]| is_lone_entry(cell) && time_of_day(cell).is_none();
            if column > self.key.map_or(0, |key| key + 1) && is_entry(cut.cell(column - 1)) {
                bad!(
                    "{} stands where the name should; keep the list in one field",
                    quoted(cut.cell(column - 1))
                );
            }
            if !cut.cell(column).contains(&b',') && is_entry(cut.cell(column + 1)) {
                bad!(
                    "{} follows the list in a column of its own; keep the list in one field",
                    quoted(cut.cell(column + 1))
                );
            }
        }
        if cut.cells.iter().skip(self.most_cells).any(|cell| !cell.is_empty()) {
            bad!("{} has more columns than the other lines", quoted(record));
        }
        Ok(())
    }

    pub fn is_wide(&self) -> bool {
        matches!(self.content, Content::Entries { places: Places::Listed(_) | Places::Onward(_), .. })
    }

    fn has_delimiter(&self, delimiter: u8) -> bool {
        matches!(self.cutter, Cutter::Delimited(own) if own == delimiter)
    }

    /// Returns true if a record that ends just before the list's column seems to be a row with an empty list. An editor
    /// that trims trailing white space removes the tab before such a list.
    fn has_lost_an_empty_list(&self, cut: &Cut) -> bool {
        let Content::List { column, .. } = self.content else { return false };
        let last = cut.cell(cut.cells.len().saturating_sub(1));
        let is_a_name = !last.contains(&b':') && last.iter().any(|byte| !b"0123456789,. ".contains(byte));
        let is_a_key = is_dimension(last) && !last.contains(&b',') && !ends_like_a_list(last);
        self.has_delimiter(b'\t')
            && cut.cells.len() == column
            && if self.key == Some(column - 1) { is_a_key } else { is_a_name }
    }
}

/// Adds the entry that a cell holds, if it is not empty. Its score is in `score`, or else after `mark` in the cell.
#[inline(always)]
fn add_entry(
    cell: &[u8],
    score: Option<&[u8]>,
    mark: Option<u8>,
    parser: &EntryParser,
    batch: &mut Batch,
) -> Result<(), Fault> {
    // An outer join writes nulls for a key that has no match, and spreadsheets and pandas fill up short rows with them.
    // Among words, though, `NA` or `none` without a score may be an id.
    let may_be_an_id =
        || score.is_none() && !parser.has_coded_ids && !cell.is_empty() && !is_never_an_id(cell);
    if is_null(cell) && score.is_none_or(is_null) && !may_be_an_id() {
        return Ok(());
    }
    let (id, score) = match mark.and_then(|mark| memchr::memrchr(mark, cell)) {
        Some(at) => (trim(&cell[..at]), Some(trim(&cell[at + 1..]))),
        None => (cell, score),
    };
    match score {
        None if mark.is_some() => bad!("{} has no score; write id:score", quoted(cell)),
        Some([]) => bad!("{} has no score", quoted(cell)),
        _ => parser.add_entry(Entry { id, score, is_enclosed: true }, Colon::None, batch),
    }
}
