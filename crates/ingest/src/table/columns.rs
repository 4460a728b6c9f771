//! Shows the sample as a spreadsheet would: as named columns above rows of cells.

use super::header::{Row, cell_at, find_header, is_named_header, row_of};
use super::headings::Headings;
use super::json::flatten;
use super::sample::Sample;
use crate::names::{Meaning, Role, meaning_of};
use crate::text::{Dialect, cells};
use crate::value::{HIVE_ELEMENTS, HIVE_VALUES, is_null, most};
use ahash::AHashSet;
use reco_base::error::{Result, fail, quoted};

/// How many records are searched for a repeated value. Even if pairs are shuffled, some key repeats among so many,
/// unless the file has many millions of keys.
const RECORDS_FOR_REPEATS: usize = 10_000;

/// One column of a table, or one field of its JSON objects.
#[derive(Default)]
pub struct Column {
    /// The column's name, which is empty if it has none. A nested field has dots between the parts of its path.
    pub name: String,
    pub meaning: Option<Meaning>,
    /// The names of the JSON fields that lead to this one, including its own.
    pub path: Vec<String>,
    /// Whether a JSON record has several values here, because the field is an array, lies inside one, or maps ids to
    /// scores.
    pub is_list: bool,
}

/// The first records of a file, cut into cells. Columns are numbered from 0.
pub struct Table<'a> {
    pub sample: &'a Sample,
    pub columns: Vec<Column>,
    pub has_header: bool,
    pub headings: Headings,
    /// The records below the headings.
    pub records: Vec<&'a [u8]>,
    /// The cells of those records. A JSON list is one cell, written as Hive writes lists.
    pub rows: Vec<Row<'a>>,
}

impl<'a> Table<'a> {
    /// Makes a table of the sample. `names` are those of the columns that the user has chosen.
    pub fn of(sample: &'a Sample, names: &[String]) -> Result<Self> {
        let mut records = sample.records();
        let Dialect::Delimited(delimiter) = sample.dialect else {
            let (fields, rows) = flatten(&records, names)?;
            let column = |(path, is_list): (Vec<String>, bool)| {
                let name = path.join(".");
                Column { meaning: meaning_of(name.as_bytes()), name, path, is_list }
            };
            let columns = fields.into_iter().map(column).collect();
            let headings = Headings::new(&records, (0, None), Dialect::Json);
            return Ok(Self { sample, columns, has_header: true, headings, records, rows });
        };

        let mut rows: Vec<_> = records.iter().map(|record| row_of(record, delimiter)).collect();
        let (count, header) = find_header(&rows, names);
        let headings = Headings::new(&records, (count, header), sample.dialect);
        let mut header = header.map(|at| rows[at].clone());
        records.drain(..count);
        rows.drain(..count);
        if header.is_none()
            && let Some(comment) = sample.last_comment.as_ref().map(|comment| row_of(comment, delimiter))
            && rows.first().is_some_and(|first| first.len() == comment.len())
            && is_named_header(std::slice::from_ref(&comment), names)
        {
            header = Some(comment);
        }
        // A header such as `user,recs` above `11,21,22,23`, or a title that passes for one, does not name the columns.
        let are_rows_wider = rows.iter().filter(|row| row.len() > 2).count() * 10 > rows.len();
        let is_numbered = |(row, number): (&Row, u32)| *cell_at(row, 0) == *number.to_string().as_bytes();
        let has_row_numbers = rows.iter().zip(1..).all(is_numbered)
            && header.as_ref().is_some_and(|header| rows.iter().all(|row| row.len() == header.len() + 1))
            && (rows.len() > 1 || records.first().is_some_and(|first| first.starts_with(b"\"")));
        header = header
            .filter(|header| header.len() > 2 || !are_rows_wider || has_row_numbers || !names.is_empty());
        // R gives no name to the row numbers that it writes.
        if let Some(header) = header.as_mut().filter(|_| has_row_numbers) {
            header.insert(0, Default::default());
        }

        let column = |name: &[u8]| Column {
            name: String::from_utf8_lossy(name).into(),
            meaning: meaning_of(name),
            ..Column::default()
        };
        let mut columns: Vec<_> = header.iter().flatten().map(|name| column(name)).collect();
        if header.is_none() {
            columns.resize_with(rows.iter().map(Vec::len).max().unwrap_or(0), Column::default);
        }
        Ok(Self { sample, columns, has_header: header.is_some(), headings, records, rows })
    }

    /// Returns the delimiter, or `None` for JSON.
    pub fn delimiter(&self) -> Option<u8> {
        if let Dialect::Delimited(delimiter) = self.sample.dialect { Some(delimiter) } else { None }
    }

    /// Returns the role that a column's name gives it, if the name is a usual one.
    pub fn role(&self, column: usize) -> Option<Role> {
        Some(self.columns.get(column)?.meaning?.role).filter(|&role| role != Role::Unnamed)
    }

    /// Returns what a user would call this column in `COLUMNS`: its name, or else its number from 1.
    pub fn name_of(&self, column: usize) -> String {
        match self.columns.get(column) {
            Some(Column { name, .. }) if !name.is_empty() && !name.contains(',') => name.clone(),
            _ => (column + 1).to_string(),
        }
    }

    /// Returns the column that `COLUMNS` calls `name`. It tries the exact name, then the name in any case, and then a
    /// number from 1. But a number is never taken for a name in a header such as `0,1,2`.
    pub fn find(&self, name: &str) -> Result<usize> {
        let numbered = name.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let named = |is_it: &dyn Fn(&str) -> bool| self.columns.iter().position(|column| is_it(&column.name));
        let named = named(&|own| own == name).or_else(|| named(&|own| own.eq_ignore_ascii_case(name)));
        match (named.filter(|_| numbered.is_none() || self.delimiter().is_none()), numbered) {
            (Some(column), _) => Ok(column),
            (_, Some(column)) if column < self.columns.len().max(self.greatest_width()) => Ok(column),
            (_, Some(_)) => fail!("it has no column {name} for COLUMNS; {}", self.description()),
            _ => fail!("it has no column {} for COLUMNS; {}", quoted(name), self.description()),
        }
    }

    /// Returns the columns that `COLUMNS` names. Fails if one is missing, or is named twice.
    pub fn find_all(&self, names: &[String]) -> Result<Vec<usize>> {
        let found = names.iter().map(|name| self.find(name)).collect::<Result<Vec<_>>>()?;
        if (1..found.len()).any(|at| found[..at].contains(&found[at])) {
            fail!("COLUMNS names one column twice");
        }
        Ok(found)
    }

    /// Returns true if two JSON fields lie within the same field, as `recs.id` and `recs.score` do.
    pub fn share_an_object(&self, one: usize, other: usize) -> bool {
        let outer = |column: usize| self.columns.get(column)?.path.first();
        outer(one).is_some() && outer(one) == outer(other)
    }

    /// Describes the columns for an error message, by their names or else by a line of data.
    pub fn description(&self) -> String {
        if !self.has_header {
            return format!("it has no header, so number the columns of {} from 1", self.first_record());
        }
        let names: Vec<_> = self.columns.iter().map(|column| &column.name[..]).collect();
        format!(
            "its {} {}",
            if self.delimiter().is_some() { "header has" } else { "fields are" },
            quoted(names.join(","))
        )
    }

    /// Returns the first record below the headings, in quotes for a message.
    pub fn first_record(&self) -> String {
        quoted(self.records.first().copied().unwrap_or_default())
    }

    /// Returns a column's cells, without those that are empty or hold a missing value such as `null`.
    pub fn cells(&self, column: usize) -> Vec<&[u8]> {
        self.rows.iter().map(|row| cell_at(row, column)).filter(|cell| !is_null(cell)).collect()
    }

    /// Returns what [`Self::cells`] does, but with each JSON list cut into its elements.
    pub fn values(&self, column: usize) -> Vec<&[u8]> {
        let elements =
            self.cells(column).into_iter().flat_map(|cell| cell.split(|&byte| byte == HIVE_ELEMENTS));
        elements.filter_map(|element| element.split(|&byte| byte == HIVE_VALUES).next()).collect()
    }

    /// Returns true if more than half of a column's values pass the test.
    pub fn mostly(&self, column: usize, test: impl FnMut(&[u8]) -> bool) -> bool {
        most(self.values(column), test)
    }

    /// Returns the commonest number of cells in a row.
    pub fn usual_width(&self) -> usize {
        commonest(self.rows.iter().map(Vec::len).collect())
    }

    /// Returns how many cells a whole record has: as many as the header names, or as most records have. Unlike the usual
    /// width, this counts empty cells at the end.
    pub fn usual_cells(&self) -> usize {
        let (Some(delimiter), false) = (self.delimiter(), self.has_header) else { return self.columns.len() };
        commonest(self.records.iter().map(|record| cells(record, delimiter).count()).collect())
    }

    pub fn greatest_width(&self) -> usize {
        self.rows.iter().map(Vec::len).max().unwrap_or(0)
    }

    /// Returns true if some value appears twice in a column. Except in JSON, the search goes well beyond the table's own
    /// rows.
    pub fn has_repeats(&self, column: usize) -> bool {
        let mut seen = AHashSet::new();
        let Some(delimiter) = self.delimiter() else {
            return self.cells(column).into_iter().any(|cell| !seen.insert(cell.into()));
        };
        let is_data = |record: &&[u8]| matches!(self.headings.include(record), Ok(false));
        let records = self.sample.more_records(RECORDS_FOR_REPEATS).filter(is_data);
        records
            .filter_map(|record| cells(record, delimiter).nth(column))
            .any(|cell| !is_null(&cell) && !seen.insert(cell))
    }
}

/// Returns the commonest of these numbers of cells, and the larger of two that are equally common. A record with one cell,
/// such as a key with an empty list, counts only if there are no others.
fn commonest(widths: Vec<usize>) -> usize {
    let count = |width: usize| widths.iter().filter(|&&other| other == width).count();
    widths.iter().copied().max_by_key(|&width| (width > 1, count(width), width)).unwrap_or(0)
}
