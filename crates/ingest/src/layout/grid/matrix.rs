//! Recognises a similarity matrix or a table of vectors, whose numbers would otherwise be loaded as ids.

use super::cell::{Row, cell_at, is_number, is_whole_float};
use super::sheet::Grid;
use crate::layout::sample::most;
use crate::line::is_fraction;
use ahash::AHashSet;

/// The most columns that are examined to work out a layout. A very wide file is judged by its first ones.
pub const MOST_COLUMNS: usize = 32;

/// Returns true if the grid seems to be a similarity matrix or a table of vectors. `second` is the index of the column
/// after the key.
///
/// The columns after the first must hold numbers, and one more sign is needed: a header that repeats the rows' keys,
/// fractions in both of the columns after the key, or rows in which many values repeat, as ids would not.
pub fn is_matrix(grid: &Grid, second: usize) -> bool {
    let are_numbers =
        (1..grid.greatest_width().min(MOST_COLUMNS)).all(|column| most(grid.column(column), is_number));
    if grid.usual_width() < 3 || !are_numbers {
        return false;
    }
    // A header that consists of ids looks like data, so it may have been taken for the first row.
    let has_unknown_header =
        !is_number(cell_at(&grid.rows[0], 0)) && mirrors_its_header(&grid.rows[0], &grid.rows[1..]);
    let has_scores_in_second_column =
        grid.column(second).into_iter().any(|cell| is_fraction(cell) && !is_whole_float(cell));
    let repeats_values = most(&grid.rows, |row| {
        let values = row.get(1..).unwrap_or_default();
        values.len() > 3 && values.iter().collect::<AHashSet<_>>().len() * 3 <= values.len() * 2
    });
    mirrors_its_header(&grid.names, &grid.rows)
        || has_unknown_header
        || (has_scores_in_second_column && grid.has_fractions(second + 1))
        || repeats_values
}

/// Returns true if the table looks like a symmetric matrix. The rows' keys must be the names of the columns, in the
/// same order, and the first row's value for the second key must equal the second row's value for the first.
fn mirrors_its_header(names: &Row, rows: &[Row]) -> bool {
    let ([_, names @ ..], [first, second, ..]) = (&names[..], rows) else { return false };
    names.len() > 1
        && rows.iter().zip(names).all(|(row, name)| *cell_at(row, 0) == **name)
        && cell_at(first, 2) == cell_at(second, 1)
}
