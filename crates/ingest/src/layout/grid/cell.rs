//! The cells and rows of a grid, and small tests of what a cell looks like.

use crate::line::{has_digit, is_digits};
use reco_base::number;
use std::borrow::Cow;

/// The text of one cell, trimmed and without its quotes.
pub type Cell<'a> = Cow<'a, [u8]>;
/// The cells of one line of the sample, without any empty cells at its end.
pub type Row<'a> = Vec<Cell<'a>>;

/// Returns the row's cell in this column, which is empty if the row ends before the column.
pub fn cell_at<'a>(row: &'a Row, column: usize) -> &'a [u8] {
    row.get(column).map_or(&[], |cell| cell)
}

pub fn is_number(cell: &[u8]) -> bool {
    number::parse(cell).is_some()
}

/// Returns true if the cell looks like a *code*: an id with a digit and no space, such as `21` or `85123A`. `Mug 2`, a
/// date and a time are not codes.
pub fn is_code(cell: &[u8]) -> bool {
    let is_date_or_time = cell.split(|byte| b"-/:".contains(byte)).all(is_digits) && !is_digits(cell);
    has_digit(cell) && !cell.contains(&b' ') && !is_date_or_time
}

/// Returns true for a number such as `21.0`, which is how pandas writes an integer in a column that has missing values.
pub fn is_whole_float(cell: &[u8]) -> bool {
    cell.strip_suffix(b".0").is_some_and(is_digits)
}

/// Returns the text that the names share before their numbers, if they are a series that counts up from 0 or 1. That is
/// `rec` for `rec1,rec2`, and empty for `0,1,2`. Returns `None` unless two or more names form such a series.
pub fn stem_of_series<'a>(names: &'a [Cell]) -> Option<&'a [u8]> {
    let split = |name: &'a [u8]| {
        let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let (stem, digits) = name.split_at(name.len() - digits);
        Some((stem, number::parse(digits)?))
    };
    let (stem, first) = split(names.first()?)?;
    let follows = |(at, name): (usize, &'a Cell)| split(name) == Some((stem, first + at as f64));
    if names.len() > 1 && first <= 1.0 && names.iter().enumerate().all(follows) { Some(stem) } else { None }
}
