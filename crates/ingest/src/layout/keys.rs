//! What the key column looks like, and where it is.

use crate::line::{Splitter, cells};
use reco_base::number::is_plain_integer;

pub const MOST_HEADINGS: usize = 20;

/// In order of preference. The comma is late, because lists hold commas whatever the delimiter is.
pub const DELIMITERS: [u8; 6] = [b'\t', 1, b';', b'|', b',', b' '];

/// Column names that are never a row's id.
const KEY_COLUMNS: [&str; 6] = ["item_id", "itemid", "dimension_key", "dimensionkey", "column1", "_c0"];

pub fn is_key_column(cell: &[u8]) -> bool {
    KEY_COLUMNS.iter().any(|name| cell.eq_ignore_ascii_case(name.as_bytes()))
}

/// True for `platform:pc`, but not for `Exported: today`.
pub fn is_dimension(key: &[u8]) -> bool {
    let Some(colon) = memchr::memchr(b':', key) else { return false };
    !key[..colon].contains(&b' ') && !matches!(key.get(colon + 1), None | Some(b' '))
}

pub fn has_dimension_keys(sample: &[&[u8]]) -> bool {
    let first_word =
        |line: &&[u8]| line.split(|byte| DELIMITERS.contains(byte)).next().is_some_and(is_dimension);
    sample.iter().filter(|line| first_word(line)).count() * 2 > sample.len()
}

/// The first column, unless the column names say otherwise, or it has none, as pandas' row numbers.
pub fn key_column(sample: &[&[u8]], delimiter: u8) -> usize {
    let named = |line: &&[u8]| cells(line, delimiter).take(4).position(|cell| is_key_column(&cell));
    if let Some(column) = sample.iter().take(MOST_HEADINGS).find_map(named) {
        return column;
    }
    let mut names = cells(sample[0], delimiter);
    let is_first_unnamed = names.next().is_some_and(|name| name.is_empty());
    let are_next_named = names.take(2).filter(|name| !name.is_empty() && !name.contains(&b':')).count() == 2;
    if is_first_unnamed && are_next_named { 1 } else { 0 }
}

/// True if the first column may be row numbers or a date, and no column name says that it is not.
pub fn is_key_ambiguous(sample: &[&[u8]], splitter: &Splitter) -> bool {
    let is_numbered = |(number, line): (usize, &&[u8])| {
        let mut cells = cells(line, b',');
        cells.next().is_some_and(|cell| *cell == *number.to_string().as_bytes())
            && cells.next().is_some_and(|cell| is_plain_integer(&cell))
    };
    let has_row_numbers =
        splitter.list_column == 2 && sample.len() > 2 && sample.iter().enumerate().take(3).all(is_numbered);
    let is_named = sample.iter().take(MOST_HEADINGS).any(|line| is_key_column(&splitter.key_cell(line)));
    !is_named && (splitter.list_column > splitter.key_column + 2 || has_row_numbers)
}
