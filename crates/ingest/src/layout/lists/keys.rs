//! What the key column looks like, and where it is.

use crate::layout::sample::{DELIMITERS, MOST_HEADINGS, most};
use crate::line::{Splitter, cells, starts_with_digit};
use crate::names::{is_key_column, is_measure_name, is_usual_name};
use reco_base::number::is_plain_integer;

/// True for `platform:pc`, but not for `Exported: today`.
pub fn is_dimension(key: &[u8]) -> bool {
    let Some(colon) = memchr::memchr(b':', key) else { return false };
    !key[..colon].contains(&b' ') && !matches!(key.get(colon + 1), None | Some(b' '))
}

pub fn has_dimension_keys(sample: &[Vec<u8>]) -> bool {
    // `21:0.9` is an entry.
    let is_key = |word: &[u8]| is_dimension(word) && !(starts_with_digit(word) && word.contains(&b'.'));
    most(sample, |line| line.split(|byte| DELIMITERS.contains(byte)).next().is_some_and(is_key))
}

/// Where `item_id` or its like stands in a header. In `user_id,item_id,score` it names the entries.
fn named_key_column(line: &[u8], delimiter: u8) -> Option<usize> {
    let names = || cells(line, delimiter);
    let column = names().take(4).position(|name| is_key_column(&name))?;
    let follows_a_key = names().take(column).any(|name| is_usual_name(&name));
    if follows_a_key && names().skip(column + 1).all(|name| is_measure_name(&name)) {
        None
    } else {
        Some(column)
    }
}

/// The first column, unless the column names say otherwise, or it has none, as pandas' row numbers.
pub fn key_column(sample: &[Vec<u8>], delimiter: u8) -> usize {
    if let Some(column) = sample.iter().take(MOST_HEADINGS).find_map(|line| named_key_column(line, delimiter))
    {
        return column;
    }
    let mut names = cells(&sample[0], delimiter);
    let is_first_unnamed = names.next().is_some_and(|name| name.is_empty());
    let are_next_named = names.take(2).filter(|name| !name.is_empty() && !name.contains(&b':')).count() == 2;
    if is_first_unnamed && are_next_named { 1 } else { 0 }
}

/// True if the first column may be row numbers or a date, and no column name says that it is not.
pub fn is_key_ambiguous(sample: &[Vec<u8>], splitter: &Splitter) -> bool {
    let is_numbered = |(number, line): (usize, &Vec<u8>)| {
        let mut cells = cells(line, b',');
        cells.next().is_some_and(|cell| *cell == *number.to_string().as_bytes())
            && cells.next().is_some_and(|cell| is_plain_integer(&cell))
    };
    let has_row_numbers =
        splitter.list_column == 2 && sample.len() > 2 && sample.iter().enumerate().take(3).all(is_numbered);
    let is_named = sample.iter().take(MOST_HEADINGS).any(|line| is_key_column(&splitter.key_cell(line)));
    !is_named && (splitter.list_column > splitter.key_column + 2 || has_row_numbers)
}
