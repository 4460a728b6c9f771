//! Finds the key and the list in a line.
//!
//! A CSV library will not do: in these files `12" RULER` and `"OPEN` are names, and one lone quote
//! must not swallow the lines after it.

use super::ids::{Fault, bad, has_digit, trim};
use super::spaced;
use crate::error::quoted;
use crate::index::Kind;
use crate::number;
use std::borrow::Cow;

/// How many line breaks a quoted name may hold.
pub const MOST_BREAKS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Splitter {
    pub kind: Kind,
    /// A space stands for runs of spaces.
    pub delimiter: u8,
    pub key_column: usize,
    pub list_column: usize,
    pub allows_later_columns: bool,
    /// With spaces: fields are mostly two or more apart, so that one space can lie within a field.
    pub has_wide_gaps: bool,
}

pub struct Fields<'a> {
    pub key: Cow<'a, [u8]>,
    pub list: Cow<'a, [u8]>,
}

/// A line's cells, trimmed and unquoted.
pub struct Cells<'a> {
    rest: Option<&'a [u8]>,
    delimiter: u8,
    was_quoted: bool,
    /// A cell has opened a quote that the line does not close.
    left_open: bool,
}

pub fn cells(line: &[u8], delimiter: u8) -> Cells<'_> {
    Cells { rest: Some(line), delimiter, was_quoted: false, left_open: false }
}

fn skip_spaces(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.iter().take_while(|&&byte| byte == b' ').count()..]
}

impl<'a> Cells<'a> {
    /// A quoted cell, if a closing quote is followed by the delimiter. Otherwise quotes are text.
    fn quoted(&mut self, rest: &'a [u8]) -> Option<Cow<'a, [u8]>> {
        let inside = skip_spaces(rest).strip_prefix(b"\"")?;
        let mut end = 0;
        loop {
            let quote = memchr::memchr(b'"', &inside[end..]);
            self.left_open |= quote.is_none();
            end += quote?;
            match inside.get(end + 1) {
                Some(b'"') => end += 2,
                _ => break,
            }
        }
        self.rest = match skip_spaces(&inside[end + 1..]) {
            [] => None,
            [next, rest @ ..] if *next == self.delimiter => Some(rest),
            _ => return None,
        };
        let cell = trim(&inside[..end]);
        if !cell.contains(&b'"') {
            return Some(cell.into());
        }
        let mut is_second = false;
        let undoubled = cell.iter().copied().filter(|&byte| {
            is_second = byte == b'"' && !is_second;
            byte != b'"' || is_second
        });
        Some(undoubled.collect())
    }
}

impl<'a> Iterator for Cells<'a> {
    type Item = Cow<'a, [u8]>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.rest?;
        let quoted = self.quoted(rest);
        self.was_quoted = quoted.is_some();
        quoted.or_else(|| {
            let end = memchr::memchr(self.delimiter, rest);
            self.rest = end.map(|end| &rest[end + 1..]);
            Some(trim(&rest[..end.unwrap_or(rest.len())]).into())
        })
    }
}

impl Splitter {
    /// The cell that would be the key, whatever else the line holds.
    pub fn key_cell<'a>(&self, line: &'a [u8]) -> Cow<'a, [u8]> {
        let line = if self.delimiter == b' ' { trim(line) } else { line };
        cells(line, self.delimiter).nth(self.key_column).unwrap_or_default()
    }

    pub fn split<'a>(&self, line: &'a [u8]) -> Result<Fields<'a>, Fault> {
        if self.delimiter == b' ' {
            return spaced::split(line, self.kind, self.has_wide_gaps);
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
                bad!(
                    "{} lacks a column; expected {}",
                    quoted(line),
                    self.kind.either("item, name and list", "key and list")
                );
            }
            return Ok(Fields { key, list: Cow::default() });
        };
        // `platform:pc 1,2` is not the key `platform:pc 1` and a comma.
        if b",;".contains(&self.delimiter)
            && is_key_bare
            && !cells.was_quoted
            && spaced::ends_like_a_list(&key)
        {
            bad!("key {} runs into the list; put a tab between them", quoted(key));
        }
        if let Some(name) =
            between.filter(|name| is_lone_entry(name) && (self.delimiter == b',' || name.contains(&b'.')))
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
        self.delimiter == b'\t'
            && match self.kind {
                Kind::I2i => has_digit(key) && name.is_some_and(is_words),
                Kind::Interest => {
                    key.contains(&b':') && !key.contains(&b',') && !spaced::ends_like_a_list(key)
                }
            }
    }

    /// True if the line ends inside a quoted name, before any list.
    pub fn is_continued(&self, line: &[u8]) -> bool {
        let mut cells = cells(line, self.delimiter);
        cells.by_ref().take(self.list_column).count();
        self.delimiter != b' ' && cells.left_open && !cells.any(|cell| cell.contains(&b':'))
    }

    /// Where to end a block of whole lines so that no quoted name is cut in two.
    pub fn safe_cut(&self, text: &[u8]) -> usize {
        let mut end = text.len();
        for start in memchr::memrchr_iter(b'\n', text).skip(1).take(MOST_BREAKS).map(|at| at + 1) {
            if self.is_continued(&text[start..end]) {
                return start;
            }
            end = start;
        }
        text.len()
    }
}

/// Unlike a name or a timestamp that ends the same way.
fn is_lone_entry(cell: &[u8]) -> bool {
    is_scored_entry(cell) && !cell.contains(&b' ')
}

pub fn is_scored_entry(text: &[u8]) -> bool {
    let score = memchr::memchr(b':', text).filter(|&colon| colon > 0).map(|colon| trim(&text[colon + 1..]));
    score.and_then(number::parse).is_some()
}
