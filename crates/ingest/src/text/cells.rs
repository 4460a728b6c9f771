//! Cuts a line into cells at its delimiter, and takes the quotes off quoted cells.
//!
//! The `csv` crate's parser does not serve here. In these files `"OPEN` is an item's name, and its quote must not
//! swallow the lines after it. Spark's `\"` comes without warning, and a list in brackets is one cell without quotes.

use crate::value::{len_before, trim};
use std::borrow::Cow;

/// The delimiter that stands for two colons, as in MovieLens's `7::22::3`.
pub const DOUBLE_COLON: u8 = b':';

/// An iterator over the cells of a line, each trimmed and without its quotes. If the delimiter is a space, a run of
/// spaces counts as one delimiter.
pub struct Cells<'a> {
    /// The text from the start of the next cell. It is `None` once the last cell has been returned.
    rest: Option<&'a [u8]>,
    delimiter: u8,
    /// Whether the cell that was returned last was in quotes.
    pub was_quoted: bool,
    /// The text after the opening quote of the first cell whose quote the line does not close, if there is one.
    pub left_open: Option<&'a [u8]>,
    /// Whether a cell has started with a bracket whose partner does not end a cell. Later brackets then count as
    /// ordinary text, because a search from each of them would take time quadratic in the line's length.
    has_open_bracket: bool,
}

pub fn cells(line: &[u8], delimiter: u8) -> Cells<'_> {
    Cells { rest: Some(line), delimiter, was_quoted: false, left_open: None, has_open_bracket: false }
}

fn skip_spaces(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.iter().take_while(|&&byte| byte == b' ').count()..]
}

impl<'a> Cells<'a> {
    /// Tries to end the current cell at a closing quote or bracket, where `after` is the text that follows it. If the
    /// delimiter or the end of the line comes next, it moves on to the next cell and returns true.
    fn end_before(&mut self, after: &'a [u8]) -> bool {
        self.rest = match (after, skip_spaces(after)) {
            (_, []) => None,
            ([b' ', ..], rest) if self.delimiter == b' ' => Some(rest),
            (_, [b':', b':', rest @ ..]) if self.delimiter == DOUBLE_COLON => Some(rest),
            (_, [next, rest @ ..]) if *next == self.delimiter && *next != DOUBLE_COLON => Some(rest),
            _ => return false,
        };
        true
    }

    /// Reads a quoted cell, where `inside` is the text after its opening quote. Returns `None` unless there is a
    /// closing quote with the delimiter or the end of the line after it. The caller then takes the quotes as ordinary
    /// text.
    fn quoted(&mut self, inside: &'a [u8]) -> Option<Cow<'a, [u8]>> {
        let (plain, after) = inside.split_at(len_before(b'"', b'\\', inside));
        if after.strip_prefix(b"\"").is_some_and(|after| self.end_before(after)) {
            return Some(trim(plain).into());
        }
        let mut end = 0;
        loop {
            let Some(quote) = memchr::memchr(b'"', &inside[end..]) else {
                self.left_open.get_or_insert(inside);
                return None;
            };
            if end == 0
                && inside[..quote].ends_with(b"\\")
                && let Some(cell) = self.quoted_by_spark(inside)
            {
                return Some(cell.into());
            }
            end += quote;
            match inside.get(end + 1) {
                Some(b'"') => end += 2,
                _ => break,
            }
        }
        if !self.end_before(&inside[end + 1..]) {
            if inside[..end].ends_with(b"\\") {
                self.left_open.get_or_insert(inside);
            }
            return None;
        }
        let cell = trim(&inside[..end]);
        Some(if cell.contains(&b'"') { undoubled(cell).into() } else { cell.into() })
    }

    /// Reads a quoted cell by Spark's rules, under which a quote is written as `\"` and a backslash as `\\`. `rest` is
    /// the text after the opening quote. Returns `None` if the cell does not end properly by these rules.
    fn quoted_by_spark(&mut self, mut rest: &'a [u8]) -> Option<Vec<u8>> {
        let mut cell = Vec::new();
        loop {
            match rest {
                [] => return None,
                [b'"', after @ ..] => return self.end_before(after).then(|| trim(&cell).to_vec()),
                [b'\\', byte @ (b'"' | b'\\'), later @ ..] | [byte, later @ ..] => {
                    cell.push(*byte);
                    rest = later;
                }
            }
        }
    }

    /// Reads a list in brackets as one cell although it has no quotes, as in `11,[21, 22]`. `rest` starts with the
    /// opening bracket. Returns `None` unless the matching bracket ends the cell.
    fn bracketed(&mut self, rest: &'a [u8]) -> Option<&'a [u8]> {
        let mut depth = 0;
        for (at, byte) in rest.iter().enumerate() {
            match byte {
                b'[' | b'{' => depth += 1,
                b']' | b'}' if depth == 1 => return self.end_before(&rest[at + 1..]).then(|| &rest[..=at]),
                b']' | b'}' => depth -= 1,
                _ => {}
            }
        }
        None
    }
}

/// Returns the cell with each `""` replaced by one quote.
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

impl<'a> Cells<'a> {
    /// Reads a cell that starts with a space, a quote or a bracket, or ends at two colons.
    fn next_unusual(&mut self, rest: &'a [u8]) -> Cow<'a, [u8]> {
        let rest = skip_spaces(rest);
        match rest {
            [b'"', inside @ ..] => {
                if let Some(cell) = self.quoted(inside) {
                    self.was_quoted = true;
                    return cell;
                }
            }
            [b'[' | b'{', ..] if b",; ".contains(&self.delimiter) && !self.has_open_bracket => {
                match self.bracketed(rest) {
                    Some(cell) => return cell.into(),
                    None => self.has_open_bracket = true,
                }
            }
            _ => {}
        }
        if self.delimiter != DOUBLE_COLON {
            return self.next_bare(rest).into();
        }
        let end = rest.windows(2).position(|pair| pair == b"::");
        self.rest = end.map(|end| &rest[end + 2..]);
        trim(&rest[..end.unwrap_or(rest.len())]).into()
    }

    /// Reads a cell that ends at the next delimiter.
    #[inline(always)]
    fn next_bare(&mut self, rest: &'a [u8]) -> &'a [u8] {
        let (cell, after) = rest.split_at(len_before(self.delimiter, self.delimiter, rest));
        self.rest = after.get(1..);
        trim(cell)
    }
}

impl<'a> Iterator for Cells<'a> {
    type Item = Cow<'a, [u8]>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.rest?;
        self.was_quoted = false;
        let is_unusual = matches!(rest, [b' ' | b'"' | b'[' | b'{', ..]) || self.delimiter == DOUBLE_COLON;
        Some(if is_unusual { self.next_unusual(rest) } else { self.next_bare(rest).into() })
    }
}
