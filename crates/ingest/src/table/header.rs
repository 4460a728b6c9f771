//! Decides which of a file's first rows are titles, and which one is the header that names the columns.

use crate::names::{Role, meaning_of, role_of};
use crate::text::cells;
use crate::value::{
    has_digit, is_code, is_date, is_digits, is_dimension, is_number, looks_like_a_list, most,
    starts_with_digit, time_of_day,
};
use reco_base::number;
use std::borrow::Cow;

/// The most lines of titles and column names that a file may have above its data.
pub const MOST_HEADINGS: usize = 20;
/// The most columns that are examined, and that can be named.
pub const MOST_COLUMNS: usize = 10_000;

/// The cells of one record of the sample, trimmed and without their quotes. It has no empty cells at its end.
pub type Row<'a> = Vec<Cow<'a, [u8]>>;

pub fn row_of(record: &[u8], delimiter: u8) -> Row<'_> {
    let mut row: Row = cells(record, delimiter).take(MOST_COLUMNS).collect();
    while row.pop_if(|cell| cell.is_empty()).is_some() {}
    row
}

/// Returns the row's cell in this column, which is empty if the row ends before the column.
pub fn cell_at<'a>(row: &'a Row, column: usize) -> &'a [u8] {
    row.get(column).map_or(&[], |cell| cell)
}

/// Returns how many rows come before the data, and the index of the header among them if there is one. `names` are
/// those of the columns that the user has chosen.
pub fn find_header(rows: &[Row], names: &[String]) -> (usize, Option<usize>) {
    let candidates = || 0..rows.len().min(MOST_HEADINGS);
    if let Some(at) = candidates().find(|&at| has_all_names(&rows[at], names)) {
        return (at + 1, Some(at));
    }
    let is_named = |at: usize| is_named_header(&rows[at..], &[]);
    // Between spaces, the title `Similar items` has usual names too, but the real header follows it.
    let is_above_a_header = |at: usize| match &rows[at..] {
        [row, next, below @ ..] => {
            row != next && (is_named(at + 1) || (next.len() > row.len() && names_columns(next, below)))
        }
        _ => false,
    };
    let named = candidates().find(|&at| is_named(at) && !is_above_a_header(at));
    let (mut count, mut header) = (0, None);
    for at in candidates() {
        let (row, below) = (&rows[at], &rows[at + 1..]);
        // A title such as `Model,ALS` can pass for a header, but not above a row that has usual names or is longer.
        let is_above_names =
            named.is_some_and(|named| at + 1 == named || (at < named && row.len() != rows[named].len()));
        if is_above_names && !is_data(cell_at(row, 0)) {
            count = at + 1;
        } else if named == Some(at) || names_columns(row, below) {
            (count, header) = (at + 1, Some(at));
            if named == Some(at) || below.first().is_none_or(|next| next.len() <= row.len()) {
                break;
            }
        } else if header.is_none() && is_title(row, below) {
            count = at + 1;
        } else {
            break;
        }
    }
    (count, header)
}

/// Returns true if the row has each of these names that is not a column's number, and there is such a name.
fn has_all_names(row: &Row, names: &[String]) -> bool {
    let mut names = names.iter().map(String::as_bytes).filter(|name| !is_digits(name)).peekable();
    names.peek().is_some() && names.all(|name| row.iter().any(|cell| cell.eq_ignore_ascii_case(name)))
}

/// Returns true if the first of the rows is a header by its names alone: it has all of the user's `names`, or two usual
/// ones, or one that no value would be, such as `item_id`.
pub fn is_named_header(rows: &[Row], names: &[String]) -> bool {
    let Some((row, below)) = rows.split_first() else { return false };
    let is_usual =
        |cell: &[u8]| role_of(cell).is_some_and(|role| !matches!(role, Role::Detail | Role::RowNumber));
    // Ids such as `user1` and `item2` pass for usual names too, so such a name counts only above values that do not.
    let counts = |&at: &usize| {
        let cells =
            below.iter().take(MOST_HEADINGS).map(|other| cell_at(other, at)).filter(|cell| !cell.is_empty());
        is_usual(&row[at])
            && !(has_digit(&row[at]) && most(cells, |cell| has_digit(cell) && cell[0] == row[at][0]))
    };
    let is_unmistakable = |name: &[u8]| {
        let is_id = meaning_of(name).is_some_and(|meaning| meaning.role.is_id() && !meaning.is_loose);
        let name = name.to_ascii_lowercase();
        is_id && (name.ends_with(b"id") || name.ends_with(b"key") || name == b"session")
    };
    let usual = || (0..row.len().min(64)).filter(counts);
    has_all_names(row, names)
        || (row.len() > 1
            && !row.iter().any(|cell| is_number(cell))
            && (usual().count() > 1 || usual().any(|at| is_unmistakable(&row[at]))))
}

/// Returns true if the cell is a code or a list, which no title and no column's name would be.
fn is_data(cell: &[u8]) -> bool {
    let is_time = || is_date(cell) || time_of_day(cell).is_some();
    is_number(cell) || is_code(cell) || is_dimension(cell) || (looks_like_a_list(cell) && !is_time())
}

/// Returns true if the row is a header because its cells differ in kind from those in the rows `below`, as a word does
/// above a column of codes.
fn names_columns(row: &Row, below: &[Row]) -> bool {
    if row.len() < 2 {
        return false;
    }
    let stem = stem_of_series(&row[1..]);
    if row.iter().skip(1).all(|cell| is_number(cell)) {
        // A row of numbers can still be a header: pandas calls unnamed columns 0, 1, 2, and a matrix has ids above its
        // columns.
        let is_numbered = stem_of_series(row) == Some(b"") && *row[0] == *b"0";
        let has_scores_below = most(below, |row| row.iter().any(|cell| cell.contains(&b'.')));
        let is_like_the_first =
            |key: &[u8]| if row.len() == 2 { is_digits(key) } else { matches!(key, b"0" | b"1") };
        let is_only_such_row =
            !below.is_empty() && !below.iter().any(|row| is_like_the_first(cell_at(row, 0)));
        let is_named_first = role_of(&row[0]).is_some() && !has_digit(&row[0]) && stem.is_some();
        return row[0].is_empty()
            || is_named_first
            || (is_numbered && (has_scores_below || is_only_such_row));
    }
    if is_data(&row[0]) || row.iter().any(|cell| is_number(cell) || starts_with_digit(cell)) {
        return false;
    }
    let others = || below.iter().filter(|&other| other != row);
    let appears_below = |name: &[u8]| {
        others().flatten().flat_map(|cell| cell.split(|&byte| byte == b',')).any(|piece| piece == name)
    };
    let has_dimensions_below = most(others(), |row| is_dimension(cell_at(row, 0)));
    let is_unlike_its_column = |column: usize| {
        let name = cell_at(row, column);
        let cells = || others().map(|row| cell_at(row, column)).filter(|cell| !cell.is_empty());
        let is_a_word = !has_digit(name) && !name.is_empty() && !is_data(name) && !appears_below(name);
        let is_above_numbers = role_of(&row[0]).is_some_and(Role::is_id) && most(cells(), is_number);
        let is_above_data = || most(cells(), |cell| is_data(cell) || is_date(cell));
        is_above_numbers
            || stem.is_some_and(|stem| most(cells(), |cell| !cell.starts_with(stem)))
            || (is_a_word && !name.contains(&b',') && (has_dimensions_below || is_above_data()))
    };
    (1..row.len().min(8)).any(is_unlike_its_column)
}

/// Returns true if the row is a title, such as `Similar items` or `Exported,2026-01-01`, and not data like the rows
/// `below`.
fn is_title(row: &Row, below: &[Row]) -> bool {
    let is_unlike =
        |column| !is_data(cell_at(row, column)) && most(below, |row| is_data(cell_at(row, column)));
    if row.len() < 2 {
        let is_above_columns = below.iter().any(|other| other.len() > 1);
        return is_unlike(0)
            || (!is_data(cell_at(row, 0)) && (is_above_columns || role_of(cell_at(row, 0)).is_some()));
    }
    // `21:17` is a time only among scores with decimal points, or beside a key that is unlike the others.
    let has_points_below = most(below, |other| cell_at(other, 1).contains(&b'.'));
    let is_a_time =
        is_date(&row[1]) || (time_of_day(&row[1]).is_some() && (has_points_below || is_unlike(0)));
    if !row.iter().any(|cell| is_data(cell)) && (is_a_time || !starts_with_digit(&row[1])) {
        let is_shorter = most(below, |other| other.len() > row.len());
        let has_a_date = is_date(&row[1]) && !most(below, |other| is_date(cell_at(other, 1)));
        return is_unlike(1) || has_a_date || (is_shorter && (is_unlike(0) || is_unlike(row.len())));
    }
    // A line such as `Exported,20260101` has a number, but is too short for a row.
    let has_a_list = row.iter().any(|cell| looks_like_a_list(cell) && is_data(cell));
    row.len() == 2 && is_unlike(0) && !has_a_list && below.iter().all(|other| other.len() > row.len())
}

/// Returns the text that the names share before their numbers, if they are a series that counts up from 0 or 1. That is
/// `rec` for `rec1,rec2`, and empty for `0,1,2`. Returns `None` unless two or more names form such a series.
pub fn stem_of_series(names: &[impl AsRef<[u8]>]) -> Option<&[u8]> {
    fn split(name: &[u8]) -> Option<(&[u8], f64)> {
        let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let (stem, digits) = name.split_at(name.len() - digits);
        Some((stem, number::parse(digits)?))
    }
    let (stem, first) = split(names.first()?.as_ref())?;
    let follows =
        names.iter().enumerate().all(|(at, name)| split(name.as_ref()) == Some((stem, first + at as f64)));
    (names.len() > 1 && first <= 1.0 && follows).then_some(stem)
}
