//! Finds the column that holds the key in a file of lists, and recognises the keys of an interest file.

use crate::layout::sample::{DELIMITERS, MOST_HEADINGS, most};
use crate::line::{Splitter, cells, starts_with_digit};
use crate::names::{is_key_column, is_measure_name, is_usual_name};
use reco_base::number::is_plain_integer;

/// Returns true if the key is a *dimension*: a name and a value with a colon between them, such as `platform:pc`.
/// Interest files usually have such keys. A title such as `Exported: today` is none, because of its space.
pub fn is_dimension(key: &[u8]) -> bool {
    let Some(colon) = memchr::memchr(b':', key) else { return false };
    !key[..colon].contains(&b' ') && !matches!(key.get(colon + 1), None | Some(b' '))
}

/// Returns true if most of the sample's lines start with a key such as `platform:pc`.
pub fn has_dimension_keys(sample: &[Vec<u8>]) -> bool {
    // `21:0.9` has the form of a dimension, but is an entry with a score.
    let is_key = |word: &[u8]| is_dimension(word) && !(starts_with_digit(word) && word.contains(&b'.'));
    most(sample, |line| line.split(|byte| DELIMITERS.contains(byte)).next().is_some_and(is_key))
}

/// Returns the index of the column named `item_id` or the like, if the line is a header with such a name among its
/// first four. Returns `None` for a header such as `user_id,item_id,score`, where that column holds the entries and not
/// the key.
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

/// Returns the index of the column that holds the key. That is the column which a header names as the key, if any.
/// Otherwise it is 1 if the header leaves its first column unnamed, as pandas does for row numbers, and 0 if not.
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

/// Returns true if the key could as well be in the column after the one that the splitter takes, and no header settles
/// the matter. The doubt arises if the supposed key counts 0, 1, 2 like row numbers. It also arises if two columns
/// stand between the supposed key and the list, as when a line has a date, an item and a name.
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
