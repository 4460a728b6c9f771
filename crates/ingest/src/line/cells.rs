//! Cuts a line at its delimiter.
//!
//! A CSV library will not do: in these files `12" RULER` and `"OPEN` are names, and one lone quote
//! must not swallow the lines after it.

use super::words::trim;
use std::borrow::Cow;

/// The two cells that make a row.
pub struct Fields<'a> {
    pub key: Cow<'a, [u8]>,
    pub list: Cow<'a, [u8]>,
}

/// A line's cells, trimmed and unquoted.
pub struct Cells<'a> {
    rest: Option<&'a [u8]>,
    delimiter: u8,
    /// Whether the last cell was.
    pub was_quoted: bool,
    /// A cell has opened a quote that the line does not close.
    pub left_open: bool,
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
            let Some(quote) = memchr::memchr(b'"', &inside[end..]) else {
                self.left_open = true;
                return None;
            };
            end += quote;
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
        Some(if cell.contains(&b'"') { undoubled(cell).into() } else { cell.into() })
    }
}

/// With each `""` as one quote.
fn undoubled(cell: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(cell.len());
    let mut bytes = cell.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        text.push(byte);
        if byte == b'"' {
            bytes.next_if_eq(&b'"');
        }
    }
    text
}

impl<'a> Iterator for Cells<'a> {
    type Item = Cow<'a, [u8]>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.rest?;
        let quoted = self.quoted(rest);
        self.was_quoted = quoted.is_some();
        if self.was_quoted {
            return quoted;
        }
        let end = memchr::memchr(self.delimiter, rest);
        self.rest = end.map(|end| &rest[end + 1..]);
        Some(trim(&rest[..end.unwrap_or(rest.len())]).into())
    }
}
