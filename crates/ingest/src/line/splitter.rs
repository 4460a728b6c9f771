//! Finds the key and the list in a line that has a whole list in one column.

use super::cells::{Fields, cells};
use super::entries::Scoring;
use super::fault::{Fault, bad};
use super::list::{Form, ListSyntax};
use super::spaced;
use super::words::{ends_like_a_list, has_digit, is_lone_entry, trim};
use reco_base::error::quoted;
use reco_protocol::presets::Kind;
use std::borrow::Cow;

/// A format for lines that consist of a key, perhaps a name, and a list. It says where the key and the list are, and
/// how the list is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Splitter {
    /// The kind of file whose rules the lines follow. An i2i line may have a name before its list, and an interest line
    /// has none.
    pub kind: Kind,
    pub syntax: ListSyntax,
    pub scoring: Scoring,
    /// The byte between the columns. A space stands for any run of spaces.
    pub delimiter: u8,
    /// The column of the key, counted from 0.
    pub key_column: usize,
    /// The column of the list, counted from 0. Columns between the key and the list hold names, which are ignored.
    pub list_column: usize,
    /// Whether a line may have further columns after its list.
    pub allows_later_columns: bool,
    /// Whether a key that ends in a number, such as `iPhone 15`, is accepted without quotes where commas or semicolons
    /// separate the columns. Otherwise that number is taken for the list's first id, and the line is bad.
    pub allows_keys_like_lists: bool,
    /// Whether most lines have two or more spaces in a row, so that a single space is likely to be inside a field. It
    /// matters only if the delimiter is a space.
    pub has_wide_gaps: bool,
}

impl Splitter {
    /// Returns the cell in the key's column, even if the line is not a valid row. It is empty if the line has no such
    /// cell.
    pub fn key_cell<'a>(&self, line: &'a [u8]) -> Cow<'a, [u8]> {
        let line = if self.delimiter == b' ' { trim(line) } else { line };
        cells(line, self.delimiter).nth(self.key_column).unwrap_or_default()
    }

    /// Returns the line's key and the text of its list, neither of them checked yet. Fails if a column is missing, or
    /// if the list seems to spill into other columns.
    pub fn split<'a>(&self, line: &'a [u8]) -> Result<Fields<'a>, Fault> {
        if self.delimiter == b' ' {
            return match self.syntax.form {
                Form::Literal => spaced::split_at_bracket(line),
                _ => spaced::split(line, self.kind, self.has_wide_gaps),
            };
        }
        let mut cells = cells(line, self.delimiter);
        let key = cells.nth(self.key_column).unwrap_or_default();
        let is_key_bare = !cells.was_quoted;
        let mut between = None;
        for _ in self.key_column + 1..self.list_column {
            between = cells.next().or(between);
        }
        let Some(list) = cells.next() else {
            if cells.left_open || !self.lost_an_empty_list(&key, between.as_deref()) {
                let expected = match self.kind {
                    Kind::I2i => "item, name and list",
                    Kind::Interest => "key and list",
                };
                bad!("{} lacks a column; expected {expected}", quoted(line));
            }
            return Ok(Fields { key, list: Cow::default() });
        };
        // Cut at its comma, `platform:pc 1,2` would give the key `platform:pc 1` and the list `2`, which is wrong.
        let may_run_together = b",;".contains(&self.delimiter) && is_key_bare && !cells.was_quoted;
        if may_run_together && !self.allows_keys_like_lists && ends_like_a_list(&key) {
            bad!("key {} runs into the list; put a tab between them", quoted(key));
        }
        if let Some(name) = between
            && is_lone_entry(&name)
            && (self.delimiter == b',' || name.contains(&b'.'))
        {
            bad!("{} stands where the name should; keep the list in one field", quoted(name));
        }
        let may_be_split = !cells.was_quoted && !list.contains(&b',');
        match cells.find(|cell| !cell.is_empty()) {
            Some(later) if !self.allows_later_columns || (may_be_split && is_lone_entry(&later)) => {
                bad!("{} follows the list in a column of its own; keep the list in one field", quoted(later))
            }
            _ => Ok(Fields { key, list }),
        }
    }

    /// Returns true if a line that lacks the list's column seems to be a row with an empty list. An editor that trims
    /// trailing white space removes the tab before an empty list. `name` is the last cell after the key, if there is
    /// one.
    fn lost_an_empty_list(&self, key: &[u8], name: Option<&[u8]>) -> bool {
        let is_words =
            |name: &[u8]| !name.contains(&b':') && name.iter().any(|byte| !b"0123456789,. ".contains(byte));
        if self.delimiter != b'\t' {
            return false;
        }
        match self.kind {
            Kind::I2i => has_digit(key) && name.is_some_and(is_words),
            Kind::Interest => key.contains(&b':') && !key.contains(&b',') && !ends_like_a_list(key),
        }
    }

    /// Returns true if the line ends inside a quoted name, before any list, so that its record may go on in the next
    /// line.
    pub fn is_continued(&self, line: &[u8]) -> bool {
        let mut cells = cells(line, self.delimiter);
        for _ in 0..self.list_column {
            cells.next();
        }
        self.delimiter != b' ' && cells.left_open && !cells.any(|cell| cell.contains(&b':'))
    }
}
