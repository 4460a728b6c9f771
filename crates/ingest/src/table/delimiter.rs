//! Finds the byte that separates a file's columns.
//!
//! A tab, Hive's byte 1 or `::` wins if it splits half of the lines, since no value holds one. But the *marks* `;`, `|`
//! and `,` also stand inside lists and names, so that `11;21,22` and `11,21;22` both have two columns. A space is the
//! last resort.

use super::header::{find_header, row_of};
use crate::text::{DOUBLE_COLON, cells};
use crate::value::{
    contains_any, ends_like_a_list, has_digit, has_wide_gap, is_digits, is_fraction, most, trim,
};

const MARKS: &[u8] = b",|;";

/// How well a delimiter suits the sample. Fits compare by their fields in order, and the greater one is better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    /// Whether more than a tenth of the records have a cell in quotes or in brackets.
    has_enclosed_cells: bool,
    /// Whether there is a header that is as wide as the rows below it.
    has_header: bool,
    /// Whether nine in ten of the records that are split at all have the same number of cells.
    is_even: bool,
    /// The percentage of the records whose [`outer_mark`] this is.
    votes: usize,
    /// The number of the header's columns, or 0.
    names: usize,
}

/// Chooses the delimiter. `records_at` gives the sample's records if the file had some delimiter, and `names` are those
/// of the columns that the user has chosen. A file with only one column counts as having tabs.
pub fn delimiter_of<'a>(records_at: impl Fn(u8) -> Vec<&'a [u8]>, names: &[String]) -> u8 {
    let splits_half = |&delimiter: &u8| {
        let records = records_at(delimiter);
        records.iter().filter(|record| splits(delimiter, record)).count() * 2 >= records.len()
    };
    let fit = |delimiter| fit_of(delimiter, &records_at(delimiter), names);
    let best_mark = MARKS.iter().copied().filter(splits_half).map(|mark| (fit(mark), mark)).max();
    // Tabs may also stand in the cells of a file with another delimiter, whose header then has none.
    let sure: Vec<_> = [b'\t', 1, DOUBLE_COLON].into_iter().filter(splits_half).collect();
    let is_csv = best_mark
        .as_ref()
        .is_some_and(|(best, _)| best.names > 2 || (best.has_enclosed_cells && best.has_header));
    if let Some(&sure) = sure.iter().find(|&&sure| fit(sure).has_header).or(sure.first().filter(|_| !is_csv))
    {
        return sure;
    }
    match best_mark {
        // A title can pass for a header of two names between spaces, but hardly for a wider one.
        Some((best, mark)) if best.has_header || fit(b' ').names < 3 => mark,
        None if !splits_half(&b' ') => b'\t',
        _ => b' ',
    }
}

fn fit_of(delimiter: u8, records: &[&[u8]], chosen: &[String]) -> Fit {
    let rows: Vec<_> = records.iter().map(|record| row_of(record, delimiter)).collect();
    let (headings, header) = find_header(&rows, chosen);
    let data = &records[headings..];
    let percent = |test: &dyn Fn(&[u8]) -> bool| {
        data.iter().filter(|record| test(record)).count() * 100 / data.len().max(1)
    };
    let mut widths: Vec<_> =
        data.iter().map(|record| cells(record, delimiter).count()).filter(|&width| width > 1).collect();
    widths.sort_unstable();
    let names = header.map(|at| rows[at].len()).filter(|&names| {
        widths.last() >= Some(&names) && percent(&|record| row_of(record, delimiter).len() > names) <= 10
    });
    Fit {
        has_enclosed_cells: percent(&|record| has_an_enclosed_cell(delimiter, record)) > 10,
        has_header: names.is_some(),
        is_even: widths.chunk_by(|a, b| a == b).any(|alike| alike.len() * 10 >= widths.len() * 9),
        votes: percent(&|record| outer_mark(record) == Some(delimiter)),
        names: names.unwrap_or(0),
    }
}

/// Returns true if the delimiter cuts the record into columns. A delimiter at the end counts only after a bare key, as
/// in `11⇥`, because editors and spreadsheets also leave one after `11,21`.
fn splits(delimiter: u8, record: &[u8]) -> bool {
    let mut cells = cells(if delimiter == b' ' { trim(record) } else { record }, delimiter).peekable();
    let first = cells.next().unwrap_or_default();
    let is_bare_key = !contains_any(&first, MARKS) && !ends_like_a_list(&first);
    let is_plausible = match delimiter {
        // Names such as `Home::Tea` have two colons too, but the files that are cut by them start with a number.
        DOUBLE_COLON => is_digits(&first),
        // The bar in `US|mobile;21,22` is inside the key, since the other marks would make one list of a word and codes.
        b'|' if record.iter().filter(|&&byte| byte == b'|').count() == 1
            && cells.peek().is_some_and(|rest| is_a_word_before_codes(rest)) =>
        {
            false
        }
        // A mark after a run of spaces is inside a field, as in `11   21,22`.
        _ => !(MARKS.contains(&delimiter) && has_wide_gap(&first)),
    };
    is_plausible && cells.peek().is_some() && (is_bare_key || cells.any(|cell| !cell.is_empty()))
}

fn is_a_word_before_codes(text: &[u8]) -> bool {
    let mut pieces = text.split(|byte| MARKS.contains(byte));
    pieces.next().is_some_and(|word| !has_digit(word) && !contains_any(word, b":[({"))
        && most(pieces.clone(), has_digit)
        && !pieces.next().is_some_and(is_fraction)
}

/// Returns true if cutting the record at this delimiter gives several cells, of which one is in quotes or in brackets.
fn has_an_enclosed_cell(delimiter: u8, record: &[u8]) -> bool {
    let mut cells = cells(record, delimiter);
    let next = || cells.next().map(|cell| cells.was_quoted || matches!(*cell, [b'[', .., b']']));
    let are_enclosed: Vec<_> = std::iter::from_fn(next).collect();
    are_enclosed.len() > 1 && are_enclosed.contains(&true)
}

/// Returns the mark that seems to separate this record's columns, and not to stand inside them. That is usually the first
/// one, since the first column is usually a plain key.
fn outer_mark(record: &[u8]) -> Option<u8> {
    // In `Home|Tea,21,0.9` the key has a mark. That shows in a score with a cell to itself, which no list has.
    let sets_scores_apart = |&mark: &u8| {
        let pieces = || record.split(move |&byte| byte == mark);
        let has_fraction = |piece: &&[u8]| piece.split(|byte| MARKS.contains(byte)).any(is_fraction);
        pieces().skip(2).any(is_fraction) && pieces().filter(has_fraction).all(is_fraction)
    };
    if let Some(mark) = MARKS.iter().copied().find(sets_scores_apart) {
        return Some(mark);
    }
    // A mark with a space after it is more likely to be punctuation, as in `Mug, blue;21`.
    let marks = || (0..record.len()).filter(|&at| MARKS.contains(&record[at]));
    marks().find(|&at| record.get(at + 1) != Some(&b' ')).or(marks().next()).map(|at| record[at])
}
