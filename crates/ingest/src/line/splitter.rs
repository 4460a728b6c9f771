//! Finds the key and the list in a line.

use super::cells::{Fields, cells};
use super::entries::Scoring;
use super::fault::{Fault, bad};
use super::list::{Form, ListSyntax};
use super::spaced;
use super::words::{ends_like_a_list, has_digit, is_lone_entry, trim};
use reco_base::error::quoted;
use reco_protocol::presets::Kind;
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Splitter {
    /// Whether lines are like those of an i2i file, which may have a name, or those of an interest file.
    pub kind: Kind,
    pub syntax: ListSyntax,
    pub scoring: Scoring,
    /// A space stands for runs of spaces.
    pub delimiter: u8,
    pub key_column: usize,
    pub list_column: usize,
    pub allows_later_columns: bool,
    /// Keys such as `iPhone 15` need no quotes.
    pub allows_keys_like_lists: bool,
    /// With spaces: fields are mostly two or more apart, so that one space can lie within a field.
    pub has_wide_gaps: bool,
}

impl Splitter {
    /// The cell that would be the key, whatever else the line holds.
    pub fn key_cell<'a>(&self, line: &'a [u8]) -> Cow<'a, [u8]> {
        let line = if self.delimiter == b' ' { trim(line) } else { line };
        cells(line, self.delimiter).nth(self.key_column).unwrap_or_default()
    }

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
        // `platform:pc 1,2` is not the key `platform:pc 1` and a comma.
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

    /// An editor that trims trailing white space takes an empty list's tab with it.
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

    /// True if the line ends inside a quoted name, before any list.
    pub fn is_continued(&self, line: &[u8]) -> bool {
        let mut cells = cells(line, self.delimiter);
        for _ in 0..self.list_column {
            cells.next();
        }
        self.delimiter != b' ' && cells.left_open && !cells.any(|cell| cell.contains(&b':'))
    }
}
