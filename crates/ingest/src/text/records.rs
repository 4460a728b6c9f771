//! Finds the *records* of a text. A record is usually one line, but it goes on past a line end in two cases: inside a
//! quoted cell, and inside an array that NumPy has wrapped.
//!
//! A quote that opens a cell may also be a stray one, as in the name `"OPEN`. So lines are joined only if the quote is
//! closed as CSV demands, and the lines do not make whole records by themselves.

use super::cells::cells;
use crate::value::most;
use memchr::{memchr, memchr_iter, memchr2, memrchr, memrchr2};

/// The most bytes in a record whose quoted cells hold line breaks. A quote that stays open longer is a stray one.
const LONGEST_QUOTED_RECORD: usize = 256 << 10;

/// The way in which a file's records hold their values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    /// Cells with this byte between them.
    Delimited(u8),
    /// One JSON object on each line.
    Json,
}

/// Where a record ends.
struct Extent {
    /// The record's length in bytes, with its last line end.
    len: usize,
    /// Whether the record might be longer if the text went on.
    may_go_on: bool,
}

/// An iterator over the records of a text, each without its last line end.
#[derive(Clone)]
pub struct Records<'a> {
    /// The text that has not been read yet, from the start of the next record.
    pub rest: &'a [u8],
    /// How many lines the records so far have had.
    pub lines: u64,
    dialect: Dialect,
}

impl<'a> Iterator for Records<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        if self.rest.is_empty() {
            return None;
        }
        let first_len = line_len(self.rest);
        let len = self.dialect.extent(self.rest, first_len).len;
        if len > first_len {
            self.lines += memchr_iter(b'\n', &self.rest[..len - 1]).count() as u64;
        }
        self.lines += 1;
        let record;
        (record, self.rest) = self.rest.split_at(len);
        Some(without_line_end(record))
    }
}

/// Returns the lines of a text, each without its line end.
pub fn lines(text: &[u8]) -> Records<'_> {
    // A record of JSON is always one line.
    Dialect::Json.records(text)
}

/// Removes the line end from a text, and with it any Ctrl-Z, with which DOS tools end a file.
#[inline]
fn without_line_end(mut text: &[u8]) -> &[u8] {
    while let [start @ .., b'\r' | b'\n' | 0x1a] = text {
        text = start;
    }
    text
}

/// Returns the length of the text's first line, with its line end.
#[inline]
fn line_len(text: &[u8]) -> usize {
    memchr(b'\n', text).map_or(text.len(), |at| at + 1)
}

impl Dialect {
    pub fn records(self, text: &[u8]) -> Records<'_> {
        Records { rest: text, lines: 0, dialect: self }
    }

    /// Returns the offset at which to end a block so that no record is cut in two. `text` must start with a record, and
    /// consist of whole lines. The result is its length, or else the start of a record that may go on beyond it.
    pub fn safe_cut(self, text: &[u8]) -> usize {
        let Self::Delimited(delimiter) = self else { return text.len() };
        if !may_end_in_quotes(text, delimiter) && !ends_in_brackets(text) {
            return text.len();
        }
        let mut start = 0;
        while start < text.len() {
            match self.extent(&text[start..], line_len(&text[start..])) {
                Extent { may_go_on: true, .. } => break,
                Extent { len, .. } => start += len,
            }
        }
        start
    }

    /// Finds the end of the record that starts `text`, whose first line has `first_len` bytes.
    #[inline]
    fn extent(self, text: &[u8], first_len: usize) -> Extent {
        let one_line = Extent { len: first_len, may_go_on: false };
        let Self::Delimited(delimiter) = self else { return one_line };
        let (first, later) = text.split_at(first_len);
        if may_end_in_quotes(first, delimiter)
            && let Some(extent) = quoted_extent(text, first_len, delimiter)
        {
            return extent;
        }
        let may_be_wrapped = matches!(later, [] | [b' ', ..]) && ends_in_brackets(first);
        if may_be_wrapped { array_extent(text, first_len) } else { one_line }
    }
}

/// Returns false if the text surely does not end inside a quoted cell, because it has no quote, or because its last
/// quote cannot be one that opens a cell or is escaped in one. This spares nearly all lines from a closer look.
#[inline]
fn may_end_in_quotes(text: &[u8], delimiter: u8) -> bool {
    let may_come_before = |byte: &u8| *byte == delimiter || b"\n \"\\".contains(byte);
    memrchr(b'"', text).is_some_and(|quote| text[..quote].last().is_none_or(may_come_before))
}

fn ends_in_brackets(text: &[u8]) -> bool {
    memrchr2(b'[', b']', text).is_some_and(|bracket| text[bracket] == b'[')
}

/// Finds the end of the record that starts `text`, if its first line ends inside a quoted cell.
fn quoted_extent(text: &[u8], first_len: usize, delimiter: u8) -> Option<Extent> {
    let within_reach = &text[..text.len().min(LONGEST_QUOTED_RECORD)];
    // Each round cuts only the text from the last open cell on, so that many such cells take linear time.
    let (mut start, mut end) = (0, first_len);
    while let Some(opening) = open_quote(without_line_end(&text[start..end]), delimiter) {
        start += opening;
        let Some(closing) = within_reach.get(end..).and_then(|later| closing_quote(later, delimiter)) else {
            return (text.len() < LONGEST_QUOTED_RECORD)
                .then_some(Extent { len: first_len, may_go_on: true });
        };
        end += closing + line_len(&text[end + closing..]);
        let mut from_opening = cells(without_line_end(&text[start..end]), delimiter);
        from_opening.next().filter(|_| from_opening.was_quoted)?;
    }
    (end > first_len && !are_whole_records(&text[..end], delimiter))
        .then_some(Extent { len: end, may_go_on: false })
}

/// Returns the offset of the first quote that opens a cell and is not closed in the text.
fn open_quote(text: &[u8], delimiter: u8) -> Option<usize> {
    let mut cells = cells(text, delimiter);
    cells.by_ref().for_each(drop);
    cells.left_open.map(|inside| text.len() - inside.len() - 1)
}

/// Returns the offset of the first quote that is neither doubled nor escaped with a backslash, as Spark does.
fn closing_quote(text: &[u8], delimiter: u8) -> Option<usize> {
    let mut from = 0;
    loop {
        let quote = from + memchr(b'"', &text[from..])?;
        let ends_a_cell = text.get(quote + 1).is_none_or(|next| [delimiter, b'\r', b'\n'].contains(next));
        from = match (&text[..quote], &text[quote + 1..]) {
            ([.., b'\\'], _) if !ends_a_cell => quote + 1,
            (_, [b'"', ..]) => quote + 2,
            _ => return Some(quote),
        };
    }
}

/// Returns true if lines that quotes would join into one record are better taken as they are, because the first and
/// most of the others have as many cells as that record. Text often holds commas and semicolons, so with those
/// delimiters two such lines may be chance.
fn are_whole_records(joined: &[u8], delimiter: u8) -> bool {
    let width = cells(without_line_end(joined), delimiter).count();
    let is_whole = |line: &[u8]| cells(line, delimiter).count() == width;
    let may_be_chance = b",;".contains(&delimiter) && lines(joined).count() == 2;
    !may_be_chance && lines(joined).take(1).all(is_whole) && most(lines(joined), is_whole)
}

/// Finds the end of the record that starts `text`, whose first line leaves a square bracket open. NumPy starts each
/// further line of a long array with a space.
fn array_extent(text: &[u8], first_len: usize) -> Extent {
    let (mut len, mut end) = (first_len, first_len);
    while text[end..].starts_with(b" ") {
        let line = &text[end..][..line_len(&text[end..])];
        let has_bracket = memchr2(b'[', b']', line).is_some();
        if !has_bracket && line.contains(&b'\t') {
            break;
        }
        end += line.len();
        if has_bracket {
            len = end;
            if !ends_in_brackets(line) {
                return Extent { len, may_go_on: false };
            }
        }
    }
    Extent { len, may_go_on: end == text.len() }
}
