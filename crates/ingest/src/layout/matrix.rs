//! Recognises a similarity matrix or a table of vectors, whose numbers would otherwise be loaded as ids.

use super::sheet::Sheet;
use crate::table::{Row, cell_at};
use crate::value::{is_number, most};
use ahash::AHashSet;

/// Returns true if the table seems to be a similarity matrix or a table of vectors. `second` is the index of the column
/// after the key.
///
/// The columns after the first must hold numbers, and one more sign is needed: a header that repeats the rows' keys,
/// fractions in both of the columns after the key, or rows in which many values repeat, as ids would not.
pub fn is_matrix(sheet: &Sheet, second: usize) -> bool {
    let are_numbers = sheet.columns_from(1).all(|column| sheet.mostly(column, is_number));
    if sheet.usual_width() < 3 || !are_numbers {
        return false;
    }
    // A header that consists of ids looks like data, so it may have been taken for the first row.
    let rows = &sheet.rows;
    let has_unknown_header = !is_number(cell_at(&rows[0], 0)) && mirrors_its_header(&rows[0], &rows[1..]);
    let repeats_values = most(rows, |row| {
        let values = row.get(1..).unwrap_or_default();
        values.len() > 3 && values.iter().collect::<AHashSet<_>>().len() * 3 <= values.len() * 2
    });
    mirrors_its_header(&sheet.columns.iter().map(|column| column.name.as_bytes().into()).collect(), rows)
        || has_unknown_header
        || (sheet.profile(second).has_proper_fractions && sheet.profile(second + 1).has_fractions)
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
