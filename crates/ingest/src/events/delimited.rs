//! Events as CSV, or with another delimiter.

use super::columns::{Sample, is_usual_name};
use super::time::is_date;
use crate::line::{Fault, cells, has_digit, is_digits};
use crate::text::Lines;
use reco_base::error::{Result, fail, quoted};
use reco_protocol::options::ChosenColumns;
use std::borrow::Cow;
use std::collections::BTreeMap;

/// A header is looked for below this many lines of titles, and a quoted cell may have as many.
const MOST_EXTRA_LINES: usize = 20;

pub struct Delimited {
    delimiter: u8,
    width: usize,
    header: Option<Vec<Vec<u8>>>,
}

/// The commonest number of cells above one, after the number of lines that have it.
fn fit_of(lines: &[&[u8]], delimiter: u8) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    for line in lines {
        *counts.entry(cells(line, delimiter).count()).or_default() += 1;
    }
    counts.range(2..).map(|(&width, &lines)| (lines, width)).max().unwrap_or_default()
}

/// The delimiter that cuts most lines alike, and the number of cells that it gives.
fn delimiter_of(lines: &[&[u8]]) -> Option<(u8, usize)> {
    let tried = |delimiter: u8| (fit_of(lines, delimiter), delimiter);
    let mut best = b"\x01|,;\t".map(tried).into_iter().max_by_key(|&(fit, _)| fit)?;
    let ((fitting_lines, _), _) = best;
    // Spaces also stand within times and names.
    if 2 * fitting_lines < lines.len() {
        best = best.max(tried(b' '));
    }
    let ((_, width), delimiter) = best;
    if width == 0 { None } else { Some((delimiter, width)) }
}

/// The header's place among the rows.
fn find_header(rows: &[Vec<Vec<u8>>], chosen: Option<&ChosenColumns>) -> Option<usize> {
    let is_a_name = |cell: &Vec<u8>| {
        let name = String::from_utf8_lossy(cell);
        let is_chosen =
            |chosen: &ChosenColumns| chosen.all().iter().any(|own| own.eq_ignore_ascii_case(&name));
        is_usual_name(&name) || chosen.is_some_and(is_chosen)
    };
    let has_a_value = |row: &Vec<Vec<u8>>| row.iter().any(|cell| is_digits(cell) || is_date(cell));
    // One such word could be an item, like `basket`, so it takes two to pass over the lines above.
    let is_header = |(at, row): (usize, &Vec<Vec<u8>>)| {
        let names = row.iter().filter(|cell| is_a_name(cell)).count();
        let has_only_words = !row.iter().any(|cell| has_digit(cell));
        !has_a_value(row) && (names > 1 || (names == 1 && at == 0 && has_only_words))
    };
    let named = rows.iter().enumerate().take(MOST_EXTRA_LINES).position(is_header);

    // Names in any language are told by the digits below them.
    let (first, later) = rows.split_first()?;
    let has_digits_below =
        |at: usize| 10 * later.iter().filter(|row| has_digit(&row[at])).count() > 9 * later.len();
    let is_first = !first.iter().any(|cell| has_digit(cell)) && (0..first.len()).any(has_digits_below);
    if named.is_none() && is_first { Some(0) } else { named }
}

impl Delimited {
    /// Also gives how many of the lines are headings.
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
            // A spreadsheet pads a title with empty cells.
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

    /// A line with more cells than the others may have a delimiter within one, which moves those after it.
    pub fn cells<'a>(&self, line: &'a [u8]) -> Result<Vec<Cow<'a, [u8]>>, Fault> {
        let mut row: Vec<_> = cells(line, self.delimiter).collect();
        let filled = row.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        // An editor that trims white space takes the tabs before empty last cells with it.
        if filled > self.width || (row.len() < self.width && self.delimiter != b'\t') {
            let (line, found, width) = (quoted(line), row.len(), self.width);
            return Err(Fault::Bad(format!("{line} has {found} of the file's {width} columns")));
        }
        row.resize(self.width, Cow::default());
        Ok(row)
    }

    /// Joined files and the parts of a directory each have the header. It must be the same in all.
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

    /// If a quoted cell of the line goes on in the next ones: the whole, and how many more lines it has.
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
