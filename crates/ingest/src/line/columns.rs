//! Parses lines whose key, ids and scores are in columns with known numbers. These are the lines of pairs, of wide
//! files, and of files whose columns `COLUMNS` names.

use super::cells::cells;
use super::entries::{EntryParser, Scoring};
use super::fault::{Fault, bad};
use super::list::{Colon, Entry, ListSyntax, is_null, parse_score, split_at_colon};
use super::words::is_digits;
use reco_base::error::quoted;
use reco_core::index::Batch;
use std::borrow::Cow;

/// A format for lines that says which column holds what. Columns are numbered from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Columns {
    pub delimiter: u8,
    /// The column of the row's key.
    pub key: usize,
    /// The column of the id or the list of ids. In a wide file, it is the first of the columns of ids.
    pub ids: usize,
    pub content: Content,
    /// How many cells a line may have, not counting empty ones at its end. A line with more is bad: one of its fields
    /// probably holds the delimiter, which shifts the columns after it.
    pub most_cells: usize,
}

/// The form in which a line's columns hold its entries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    /// The column of ids holds one id, and there is no score.
    Id,
    /// The column of ids holds one `id:score`.
    Entry,
    /// The column of ids holds one id, and `column` holds its score. With `has_decimal_comma`, a score may be written
    /// as `0,9`.
    IdWithScoreIn { column: usize, has_decimal_comma: bool },
    /// The column of ids holds a whole list, including any scores.
    List(ListSyntax, Scoring),
    /// The column of ids holds a list of ids, and `column` holds a list of their scores. Each has its own syntax.
    ListWithScoresIn { column: usize, ids: ListSyntax, scores: ListSyntax },
    /// The column of ids and every column after it hold one entry each: `id:score` if `is_scored`, or else an id.
    Wide { is_scored: bool },
}

impl Columns {
    /// Returns the column of the scores, if they have one to themselves.
    pub fn score_column(&self) -> Option<usize> {
        match self.content {
            Content::IdWithScoreIn { column, .. } | Content::ListWithScoresIn { column, .. } => Some(column),
            _ => None,
        }
    }

    pub fn has_scores(&self) -> bool {
        match self.content {
            Content::Id => false,
            Content::List(_, scoring) => scoring != Scoring::Absent,
            Content::Wide { is_scored } => is_scored,
            Content::Entry | Content::IdWithScoreIn { .. } | Content::ListWithScoresIn { .. } => true,
        }
    }

    /// Returns true if the line ends inside quotes, so that its record may go on in the next line.
    pub(super) fn is_continued(&self, line: &[u8]) -> bool {
        let mut cells = cells(line, self.delimiter);
        cells.by_ref().for_each(drop);
        cells.left_open
    }

    /// Adds the line's entries to the batch's open row, and returns the line's key, which has not been checked yet.
    pub(super) fn parse<'a>(
        &self,
        line: &'a [u8],
        parser: &EntryParser,
        batch: &mut Batch,
    ) -> Result<Cow<'a, [u8]>, Fault> {
        let (mut key, mut ids, mut scores) = (None, None, None);
        let mut cells = cells(line, self.delimiter);
        for (column, cell) in cells.by_ref().enumerate() {
            if column == self.key {
                key = Some(cell);
            } else if let Content::Wide { is_scored } = self.content {
                // Spreadsheets and pandas pad the shorter rows with empty cells.
                if column >= self.ids && !cell.is_empty() {
                    add_lone(&cell, is_scored, parser, batch)?;
                }
                ids = Some(Cow::default());
            } else if column == self.ids {
                ids = Some(cell);
            } else if Some(column) == self.score_column() {
                scores = Some(cell);
            } else if column >= self.most_cells && !cell.is_empty() {
                bad!("{} has more columns than the other lines", quoted(line));
            }
        }
        if cells.left_open {
            bad!("{} leaves a quote open", quoted(line));
        }
        let (Some(key), Some(ids)) = (key, ids) else { bad!("{} lacks a column", quoted(line)) };
        self.add_entries(&ids, &scores.unwrap_or_default(), parser, batch)?;
        Ok(key)
    }

    /// Adds the entries in a line's cell of ids and its cell of scores to the batch's open row. The entries of a wide
    /// line are not added here, but as its cells are read.
    fn add_entries(
        &self,
        ids: &[u8],
        scores: &[u8],
        parser: &EntryParser,
        batch: &mut Batch,
    ) -> Result<(), Fault> {
        match self.content {
            Content::Wide { .. } => Ok(()),
            Content::Id | Content::Entry if ids.is_empty() => Ok(()),
            Content::Id => add_lone(ids, false, parser, batch),
            Content::Entry => add_lone(ids, true, parser, batch),
            // An outer join writes nulls in both columns for a key that has no match. That is an empty list.
            Content::IdWithScoreIn { .. } if is_null(ids) && is_null(scores) => Ok(()),
            Content::IdWithScoreIn { .. } if scores.is_empty() => bad!("{} has no score", quoted(ids)),
            Content::IdWithScoreIn { has_decimal_comma, .. } => {
                let pointed = if has_decimal_comma { with_decimal_point(scores) } else { None };
                batch.push_score(parse_score(pointed.as_deref().unwrap_or(scores))?);
                parser.add_lone_id(ids, batch)
            }
            Content::List(syntax, scoring) => parser.add_list(ids, syntax, scoring, batch),
            Content::ListWithScoresIn { ids: of_ids, scores: of_scores, .. } => {
                parser.add_list(ids, of_ids, Scoring::Absent, batch)?;
                parser.add_scores(scores, of_scores, batch)
            }
        }
    }
}

/// Adds the entry of a cell that holds exactly one: `id:score` if `is_scored`, or else an id.
fn add_lone(cell: &[u8], is_scored: bool, parser: &EntryParser, batch: &mut Batch) -> Result<(), Fault> {
    let colon = if is_scored { Colon::Last } else { Colon::None };
    let (id, score) = split_at_colon(cell, colon);
    if is_scored && score.is_none() {
        bad!("{} has no score; write id:score", quoted(cell));
    }
    parser.add_entry(Entry { id, score, is_enclosed: true }, colon, batch)
}

/// Rewrites a number with a decimal comma, such as `0,9`, as `0.9`. Spreadsheets in much of Europe save numbers that
/// way. Returns `None` if the text is not such a number.
pub fn with_decimal_point(score: &[u8]) -> Option<Vec<u8>> {
    let comma = memchr::memchr(b',', score)?;
    let whole = &score[..comma];
    let mut pointed = score.to_vec();
    pointed[comma] = b'.';
    let is_number = is_digits(whole.strip_prefix(b"-").unwrap_or(whole)) && parse_score(&pointed).is_ok();
    if is_number { Some(pointed) } else { None }
}
