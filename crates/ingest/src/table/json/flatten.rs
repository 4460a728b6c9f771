//! Finds the columns of a sample of JSON Lines, and writes their values as cells.

use super::scan::{fields_in_written_order, text_of};
use crate::names::{Role, role_of};
use crate::table::header::Row;
use crate::text::one_json_document;
use crate::value::{HIVE_ELEMENTS, HIVE_VALUES, has_digit, is_digits, is_number, trim};
use ahash::AHashMap;
use reco_base::error::Result;
use serde_json::value::RawValue;

/// How many levels of objects are entered. `COLUMNS` cannot name a field that lies deeper.
const DEEPEST: usize = 8;
/// How many columns are kept. `COLUMNS` cannot name a later field.
const MOST_FIELDS: usize = 2000;
/// How many elements of each array are examined.
const MOST_ELEMENTS: usize = 20;

/// The path of a column's field, and whether the column is a list.
type Field = (Vec<String>, bool);

/// Returns the fields of these records in the order in which they first come, and a row for each record that is an
/// object. `chosen` are the paths that the user has named. Fails if the first record is a whole document.
pub fn flatten(records: &[&[u8]], chosen: &[String]) -> Result<(Vec<Field>, Vec<Row<'static>>)> {
    let mut flattening =
        Flattening { chosen, fields: Vec::new(), columns: AHashMap::new(), rows: Vec::new() };
    for fields in records
        .iter()
        .filter_map(|record| fields_in_written_order(str::from_utf8(trim(record)).ok()?, MOST_FIELDS))
    {
        let is_a_row = |(name, value): &(String, &RawValue)| {
            is_digits(name.as_bytes()) && value.get().starts_with(['[', '{'])
        };
        if flattening.rows.is_empty() && !fields.is_empty() && fields.iter().all(is_a_row) {
            return one_json_document();
        }
        flattening.rows.push(Row::new());
        for (name, value) in fields {
            flattening.add(&mut vec![name], value, false);
        }
    }

    // A field that was null on one line and an object on another is no column itself.
    let Flattening { mut fields, mut rows, .. } = flattening;
    for column in (0..fields.len()).rev() {
        let path = &fields[column].0;
        let is_empty = rows.iter().all(|row| row.get(column).is_none_or(|cell| cell.is_empty()));
        if is_empty && fields.iter().any(|(other, _)| other.len() > path.len() && other.starts_with(path)) {
            fields.remove(column);
            rows.iter_mut().filter(|row| column < row.len()).for_each(|row| drop(row.remove(column)));
        }
    }
    Ok((fields, rows))
}

/// The columns and the rows that have been found so far.
struct Flattening<'a> {
    chosen: &'a [String],
    fields: Vec<Field>,
    /// The index in `fields` of each path.
    columns: AHashMap<Vec<String>, usize>,
    rows: Vec<Row<'static>>,
}

impl Flattening<'_> {
    /// Adds the value at `path` to the last row. `is_in_list` says whether the way to it has led through an array.
    fn add(&mut self, path: &mut Vec<String>, value: &RawValue, is_in_list: bool) {
        let text = |value: &RawValue| text_of(value.get()).unwrap_or_default().into_owned();
        if let Some(fields) =
            fields_in_written_order(value.get(), MOST_FIELDS).filter(|fields| !fields.is_empty())
        {
            let is_map = !is_in_list && self.is_a_map_of_scores(path, &fields);
            for (name, value) in fields {
                if is_map {
                    self.push(path, &[name.into_bytes(), text(value)].join(&HIVE_VALUES), true);
                } else if path.len() < DEEPEST {
                    path.push(name);
                    self.add(path, value, is_in_list);
                    path.pop();
                }
            }
        } else if let Some(list) = elements(value) {
            if list.is_empty() {
                self.push(path, b"", true);
            }
            for element in list.iter().take(MOST_ELEMENTS) {
                match elements(element) {
                    Some(tuple) => {
                        let parts: Vec<_> = tuple.iter().take(2).map(|part| text(part)).collect();
                        self.push(path, &parts.join(&HIVE_VALUES), true);
                    }
                    None => self.add(path, element, true),
                }
            }
        } else {
            self.push(path, &text(value), is_in_list && value.get() != "null");
        }
    }

    /// Returns true if an object's names are ids and its values their scores, as in `{"21":0.9}` but not in `{"id":21}`.
    fn is_a_map_of_scores(&self, path: &[String], fields: &[(String, &RawValue)]) -> bool {
        let name = path.join(".");
        let is_usual =
            |name: &[u8]| !has_digit(name) && role_of(name).is_some_and(|role| role <= Role::Score);
        let is_entered = self.chosen.iter().any(|chosen| chosen.starts_with(&format!("{name}.")));
        let is_known =
            self.chosen.contains(&name) || self.columns.get(path).is_some_and(|&at| self.fields[at].1);
        fields.iter().all(|(_, value)| text_of(value.get()).is_some_and(|text| is_number(&text)))
            && !is_entered
            && (is_known || !fields.iter().any(|(name, _)| is_usual(name.as_bytes())))
    }

    /// Appends a value to the last row's cell for `path`.
    fn push(&mut self, path: &[String], text: &[u8], is_list: bool) {
        if !self.columns.contains_key(path) && self.fields.len() < MOST_FIELDS {
            self.columns.insert(path.into(), self.fields.len());
            self.fields.push((path.into(), false));
        }
        let (Some(&column), Some(row)) = (self.columns.get(path), self.rows.last_mut()) else { return };
        self.fields[column].1 |= is_list;
        if !text.is_empty() {
            row.resize(row.len().max(column + 1), Default::default());
            let cell = row[column].to_mut();
            cell.extend(cell.first().map(|_| HIVE_ELEMENTS));
            cell.extend(text);
        }
    }
}

/// Returns the unparsed elements of an array, or `None` for any other value.
fn elements(value: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(value.get()).ok()
}
