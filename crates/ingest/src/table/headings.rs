//! Recognises headings anywhere in a file. The parts of a directory, and files that were joined, repeat them.

use super::header::{Row, row_of};
use crate::names::{Role, role_of};
use crate::text::{Dialect, cells};
use crate::value::{Fault, has_digit, most, trim};
use reco_base::error::quoted;

/// The lines above a file's data, by which any later line can be told from data.
#[derive(Clone)]
pub struct Headings {
    /// The lines above the data, trimmed.
    pub lines: Vec<Vec<u8>>,
    /// The line that names the columns, if there is one.
    header: Option<Vec<u8>>,
    dialect: Dialect,
    /// Whether most lines of data have a digit, so that a line without any stands out.
    has_digits_in_data: bool,
}

impl Headings {
    /// Takes the first `count` of the sample's records as headings, of which the one at `header` names the columns.
    pub fn new(records: &[&[u8]], (count, header): (usize, Option<usize>), dialect: Dialect) -> Self {
        Self {
            lines: records[..count].iter().map(|line| trim(line).to_vec()).collect(),
            header: header.map(|at| records[at].to_vec()),
            dialect,
            has_digits_in_data: most(&records[count..], |record| has_digit(record)),
        }
    }

    /// Takes the records down to the `header` as headings, for a file whose cells may be any words. A later line then
    /// counts as a header only if it has the same names.
    pub fn without_guessing(records: &[&[u8]], header: usize, dialect: Dialect) -> Self {
        Self { has_digits_in_data: false, ..Self::new(records, (header + 1, Some(header)), dialect) }
    }

    /// Returns true if a record is a heading, and so is to be skipped. Fails at a header that differs from the file's
    /// first one in its order or its meaning, because the columns below it would be misread.
    #[inline]
    pub fn include(&self, record: &[u8]) -> Result<bool, Fault> {
        let Dialect::Delimited(delimiter) = self.dialect else { return Ok(false) };
        if self.lines.iter().any(|heading| heading == trim(record)) {
            return Ok(true);
        }
        let is_as_long = self.header.as_ref().is_some_and(|header| header.len() == record.len());
        let may_be_a_header = (self.has_digits_in_data && !has_digit(record))
            || (is_as_long && !record.first().is_some_and(u8::is_ascii_digit));
        if may_be_a_header { self.is_like_the_header(record, delimiter) } else { Ok(false) }
    }

    fn is_like_the_header(&self, record: &[u8], delimiter: u8) -> Result<bool, Fault> {
        let row = row_of(record, delimiter);
        let roles = |row: &Row| row.iter().map(|name| role_of(name)).collect::<Vec<_>>();
        // A record with empty cells is data, even if the others are words such as `anonymous` and `cart`.
        let is_full = cells(record, delimiter).skip(1).all(|cell| !cell.is_empty());
        let usual_names = roles(&row).into_iter().flatten().filter(|&role| role != Role::RowNumber).count();
        let has_usual_names = self.has_digits_in_data && !has_digit(record) && is_full && usual_names > 1;
        let Some(header) = &self.header else { return Ok(has_usual_names) };
        let header = row_of(header, delimiter);
        if row == header || (has_usual_names && roles(&row) == roles(&header)) {
            return Ok(true);
        }
        if has_usual_names || (row.len() == header.len() && header.iter().all(|name| row.contains(name))) {
            let cause = "is another header than the first, so its columns may be in another order";
            return Err(Fault::Fatal(format!("{} {cause}", quoted(record))));
        }
        Ok(false)
    }
}
