//! What a cell looks like.

use crate::line::{has_digit, is_digits};
use reco_base::number;
use std::borrow::Cow;

pub type Cell<'a> = Cow<'a, [u8]>;
/// Without the empty cells at its end.
pub type Row<'a> = Vec<Cell<'a>>;

pub fn cell_at<'a>(row: &'a Row, column: usize) -> &'a [u8] {
    row.get(column).map_or(&[], |cell| cell)
}

pub fn is_number(cell: &[u8]) -> bool {
    number::parse(cell).is_some()
}

/// True for `21` and `85123A`, but not for `Mug 2`, a date or a time.
pub fn is_code(cell: &[u8]) -> bool {
    let is_date_or_time = cell.split(|byte| b"-/:".contains(byte)).all(is_digits) && !is_digits(cell);
    has_digit(cell) && !cell.contains(&b' ') && !is_date_or_time
}

/// True for `21.0`, which is what pandas makes of an integer in a column with gaps.
pub fn is_whole_float(cell: &[u8]) -> bool {
    cell.strip_suffix(b".0").is_some_and(is_digits)
}

/// What comes before the numbers of names such as `rec1,rec2` or `0,1,2`, if they count up.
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
