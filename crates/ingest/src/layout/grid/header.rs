//! Decides which of a grid's first rows are titles, and which one is the header that names the columns.

use super::cell::{Row, cell_at, is_code, is_number, stem_of_series};
use crate::layout::sample::{MOST_HEADINGS, most};
use crate::line::{has_digit, starts_with_digit};
use crate::names::{is_key_column, is_usual_name};

/// The rows above a grid's data: any titles, and perhaps a header.
#[derive(Default)]
pub struct Headings {
    /// How many rows come before the data, including the header.
    pub count: usize,
    /// The index of the row that names the columns, if there is one.
    pub header: Option<usize>,
}

/// Finds the titles and the header at the top of the sample's rows.
pub fn find_headings(rows: &[Row]) -> Headings {
    let mut found = Headings::default();
    for (at, row) in rows.iter().enumerate().take(MOST_HEADINGS) {
        let below = &rows[at + 1..];
        if names_columns(row, below) {
            found = Headings { count: at + 1, header: Some(at) };
            // A title such as `Model,ALS` can pass for a header. So the search goes on if the next row is longer, or
            // has usual column names.
            if !below.first().is_some_and(|next| next.len() > row.len() || has_usual_names(next)) {
                break;
            }
        } else if found.header.is_none() && is_title(row, below) {
            found.count = at + 1;
        } else {
            break;
        }
    }
    found
}

/// Returns true if at least two of the row's cells are usual names of columns, such as `user` and `score`, and no cell
/// is a number.
pub fn has_usual_names(row: &Row) -> bool {
    row.iter().filter(|cell| is_usual_name(cell)).count() >= 2 && !row.iter().any(|cell| is_number(cell))
}

/// Returns true if the row is a header. Either its cells are usual names of columns, or they differ in kind from the
/// cells in the rows `below`, as a word does above a column of codes.
fn names_columns(row: &Row, below: &[Row]) -> bool {
    if row.len() < 2 {
        return false;
    }
    let is_first_unnamed = row[0].is_empty();
    let follows_the_first = stem_of_series(&row[1..]);
    if row.iter().skip(1).all(|cell| is_number(cell)) {
        // A row of numbers can still be a header: pandas calls unnamed columns 0, 1, 2, and a matrix has ids above its
        // columns.
        let has_scores_below = most(below, |row| row.iter().any(|cell| cell.contains(&b'.')));
        let is_numbered = stem_of_series(row) == Some(b"") && *row[0] == *b"0";
        let is_only_such_row = !below.iter().any(|row| *cell_at(row, 0) == *b"0")
            && !below.iter().any(|row| *cell_at(row, 0) == *b"1");
        let is_named_first = is_usual_name(&row[0]) && !has_digit(&row[0]) && follows_the_first.is_some();
        return is_first_unnamed || is_named_first || (is_numbered && (has_scores_below || is_only_such_row));
    }
    if row.iter().any(|cell| is_number(cell) || starts_with_digit(cell)) {
        return false;
    }
    // Ids such as `user1` and `item2` pass for usual names too, so such names count only if most rows below lack them.
    if is_key_column(&row[0]) || (has_usual_names(row) && !most(below, has_usual_names)) {
        return true;
    }
    let appears_below =
        |cell: &[u8]| below.iter().filter(|&other| other != row).flatten().any(|other| **other == *cell);
    let is_unlike_its_column = |column: usize| {
        let (name, cells) = (cell_at(row, column), below.iter().map(|row| cell_at(row, column)));
        let is_a_word = !has_digit(name) && !name.is_empty() && !appears_below(name);
        let is_in_series = follows_the_first.is_some() && most(cells.clone(), is_number);
        is_in_series || (is_a_word && most(cells.filter(|cell| !cell.is_empty()), is_code))
    };
    !is_code(&row[0]) && (1..row.len().min(8)).any(is_unlike_its_column)
}

/// Returns true if the row is a title, such as `Similar items` or `Exported,2026-01-01`, and not data like the rows
/// `below`.
fn is_title(row: &Row, below: &[Row]) -> bool {
    let key = cell_at(row, 0);
    if row.len() < 2 {
        return !is_code(key);
    }
    let is_key_unlike = !is_code(key) && !is_number(key) && most(below, |row| is_code(cell_at(row, 0)));
    let is_id_unlike = !is_code(&row[1]) && most(below, |row| is_code(cell_at(row, 1)));
    let is_shorter = !below.is_empty() && below.iter().all(|other| other.len() > row.len());
    let has_a_score = row.len() > 2 && row.last().is_some_and(|last| is_number(last));
    let is_above_names = below.first().is_some_and(has_usual_names) && !has_usual_names(row);
    is_above_names || (is_key_unlike && !has_a_score && (is_id_unlike || is_shorter))
}
