//! Reads events from CSV, or from text with another delimiter: finds the delimiter and the header, and cuts each line
//! into cells.

use super::columns::{Sample, is_usual_name};
use super::time::is_date;
use crate::line::{Fault, cells, has_digit, is_digits};
use crate::text::Lines;
use reco_base::error::{Result, fail, quoted};
use reco_protocol::options::ChosenColumns;
use std::borrow::Cow;
use std::collections::BTreeMap;

/// The number of rows among which the header is looked for, and also the most line breaks that a quoted cell may hold.
const MOST_EXTRA_LINES: usize = 20;

/// The format of a delimited file of events.
pub struct Delimited {
    delimiter: u8,
    /// The number of columns.
    width: usize,
    /// The cells of the header, if the file has one.
    header: Option<Vec<Vec<u8>>>,
}

/// Measures how evenly a delimiter cuts the lines. It finds the commonest number of cells, ignoring lines with only
/// one. Returns how many lines have that number, and then the number itself, so that a better fit compares as greater.
fn fit_of(lines: &[&[u8]], delimiter: u8) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    for line in lines {
        *counts.entry(cells(line, delimiter).count()).or_default() += 1;
    }
    counts.range(2..).map(|(&width, &lines)| (lines, width)).max().unwrap_or_default()
}

/// Returns the delimiter that cuts the most lines into the same number of cells, and that number. Returns `None` if no
/// delimiter cuts any line.
fn delimiter_of(lines: &[&[u8]]) -> Option<(u8, usize)> {
    let tried = |delimiter: u8| (fit_of(lines, delimiter), delimiter);
    let mut best = b"\x01|,;\t".map(tried).into_iter().max_by_key(|&(fit, _)| fit)?;
    let ((fitting_lines, _), _) = best;
    // Spaces also stand inside times and names, so a space is tried only if no other delimiter fits half of the lines.
    if 2 * fitting_lines < lines.len() {
        best = best.max(tried(b' '));
    }
    let ((_, width), delimiter) = best;
    if width == 0 { None } else { Some((delimiter, width)) }
}

/// Returns the index of the row that names the columns, if there is one. It is recognised by usual names, by names that
/// the user has `chosen`, or by being a first row without digits above a column that has them.
fn find_header(rows: &[Vec<Vec<u8>>], chosen: Option<&ChosenColumns>) -> Option<usize> {
    let is_a_name = |cell: &Vec<u8>| {
        let name = String::from_utf8_lossy(cell);
        let is_chosen =
            |chosen: &ChosenColumns| chosen.all().iter().any(|own| own.eq_ignore_ascii_case(&name));
        is_usual_name(&name) || chosen.is_some_and(is_chosen)
    };
    let has_a_value = |row: &Vec<Vec<u8>>| row.iter().any(|cell| is_digits(cell) || is_date(cell));
    // A single usual word could be an item, such as `basket`. So one name is enough only in the first row, and a later
    // row needs two, since the rows above a header are skipped.
    let is_header = |(at, row): (usize, &Vec<Vec<u8>>)| {
        let names = row.iter().filter(|cell| is_a_name(cell)).count();
        let has_only_words = !row.iter().any(|cell| has_digit(cell));
        !has_a_value(row) && (names > 1 || (names == 1 && at == 0 && has_only_words))
    };
    let named = rows.iter().enumerate().take(MOST_EXTRA_LINES).position(is_header);

    // Names in any language are recognised by having no digits, where nearly all the cells below one of them have.
    let (first, later) = rows.split_first()?;
    let has_digits_below =
        |at: usize| 10 * later.iter().filter(|row| has_digit(&row[at])).count() > 9 * later.len();
    let is_first = !first.iter().any(|cell| has_digit(cell)) && (0..first.len()).any(has_digits_below);
    if named.is_none() && is_first { Some(0) } else { named }
}

impl Delimited {
    /// Works out the format from a file's first lines. Returns the format, the lines of data as a sample, and the
    /// number of lines up to and including the header. Fails if the lines have only one column.
    pub fn of(lines: &[&[u8]], chosen: Option<&ChosenColumns>) -> Result<(Self, Sample, usize)> {
        let Some((delimiter, width)) = delimiter_of(lines) else {
            fail!(
                "a line such as {} has one column, but an event has a session and an item",
                quoted(lines[0])
            );
        };
        let mut syntax = Self { delimiter, width, header: None };
        let (mut places, mut rows) = (Vec::new(), Vec::new());
        for (place, line) in lines.iter().enumerate() {
            // A row with only one filled cell is left out. It may be a title, which a spreadsheet pads with empty
            // cells.
            if let Ok(row) = syntax.cells(line)
                && row.iter().filter(|cell| !cell.is_empty()).count() > 1
            {
                places.push(place);
                rows.push(row.into_iter().map(Cow::into_owned).collect());
            }
        }
        let mut headings = 0;
        if let Some(at) = find_header(&rows, chosen) {
            syntax.header = rows.drain(..=at).next_back();
            headings = places[at] + 1;
        }
        let text = |cell: &Vec<u8>| String::from_utf8_lossy(cell).into_owned();
        let names = syntax.header.as_ref().map(|header| header.iter().map(text).collect());
        Ok((syntax, Sample { names, width, rows }, headings))
    }

    /// Cuts a line into exactly as many cells as the file has columns. Fails if the line has too few or too many. Too
    /// many suggests a delimiter inside a cell, which would shift the cells after it.
    pub fn cells<'a>(&self, line: &'a [u8]) -> Result<Vec<Cow<'a, [u8]>>, Fault> {
        let mut row: Vec<_> = cells(line, self.delimiter).collect();
        let filled = row.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        // A short line is accepted if tabs are the delimiter, because an editor that trims trailing white space removes
        // the tabs before empty last cells.
        if filled > self.width || (row.len() < self.width && self.delimiter != b'\t') {
            let (line, found, width) = (quoted(line), row.len(), self.width);
            return Err(Fault::Bad(format!("{line} has {found} of the file's {width} columns")));
        }
        row.resize(self.width, Cow::default());
        Ok(row)
    }

    /// Returns true if the row repeats the file's header, as happens where files were joined or a directory's parts
    /// follow each other. If the header's names come in another order, the whole file is refused.
    pub fn is_header_again(&self, row: &[Cow<[u8]>]) -> Result<bool, Fault> {
        let Some(header) = &self.header else { return Ok(false) };
        if !row.iter().all(|cell| header.iter().any(|name| name == &**cell)) {
            return Ok(false);
        }
        if row != header {
            return Err(Fault::Fatal("the header comes again with its columns in another order".into()));
        }
        Ok(true)
    }

    /// Joins a line that ends inside a quoted cell with the `later` lines that complete the cell, with a space for each
    /// line break. Returns the joined text and the number of lines added. Returns `None` if the line leaves no quote
    /// open, or if joining gives no valid row.
    pub fn continued(&self, line: &[u8], later: Lines) -> Option<(Vec<u8>, usize)> {
        let is_open = |text: &[u8]| {
            let mut cells = cells(text, self.delimiter);
            cells.by_ref().for_each(drop);
            cells.left_open
        };
        if !line.contains(&b'"') || !is_open(line) {
            return None;
        }
        let mut whole = line.to_vec();
        for (more, next) in (1..=MOST_EXTRA_LINES).zip(later) {
            whole.push(b' ');
            whole.extend_from_slice(next);
            if !is_open(&whole) {
                return self.cells(&whole).is_ok().then_some((whole, more));
            }
        }
        None
    }
}
