//! Cuts one block of a product file into ids and cells.

use super::header::{Columns, Layout, name_of, require_room_for_field};
use super::leaves::{Leaf, each_leaf};
use crate::options::ERRORS_KEPT;
use crate::table::{Comments, Cut, Cutter, comment_in};
use crate::text::{Block, Dialect, cells};
use crate::value::{Fault, bad, check_lone, is_null};
use ahash::AHashMap;
use reco_base::error::quoted;
use reco_core::host::giving_way;
use reco_core::list::IdList;
use reco_protocol::options::IdMode;
use std::borrow::Cow;

/// What a spreadsheet's line of sums has in place of an id.
const TOTALS: [&str; 6] = ["Total", "TOTAL", "Totals", "Grand Total", "Grand total", "Sum"];

/// The cells that one block has in one column.
#[derive(Default)]
pub struct Cells<'a> {
    pub header: String,
    /// Each cell with its row in the block. Empty cells are left out, except for JSON's `null`. An array is its
    /// elements, with [`HIVE_ELEMENTS`](crate::value::HIVE_ELEMENTS) before each.
    pub cells: Vec<(u32, Cow<'a, [u8]>)>,
    /// Whether any cell was a JSON number.
    pub has_numbers: bool,
}

/// The content of one block. A *row* is a record that has been accepted.
#[derive(Default)]
pub struct Rows<'a> {
    pub ids: IdList,
    /// The line on which each row starts, counted from 1 in the block.
    pub first_lines: Vec<u64>,
    pub columns: Vec<Cells<'a>>,
    pub lines: u64,
    pub skipped: u64,
    pub bad: u64,
    /// The first bad lines, each with its fault.
    pub errors: Vec<(u64, String)>,
    /// The line that refuses the whole file, if there is one.
    pub fatal: Option<(u64, String)>,
}

/// What a JSON field's path stands for.
#[derive(Clone, Copy)]
enum Use {
    Id,
    Column(usize),
    Unwanted,
}

/// The state of the parsing of one block.
struct Parser<'a, 'l> {
    layout: &'l Layout,
    id_mode: IdMode,
    rows: Rows<'a>,
    cut: Cut<'a>,
    /// The use of each JSON field so far, by its path.
    uses: AHashMap<Vec<u8>, Use>,
    /// The wanted values of the present JSON line.
    values: Vec<(Use, Leaf<'a>)>,
    path: Vec<u8>,
}

pub fn parse_block<'a>(block: &'a Block, dialect: Dialect, layout: &Layout, id_mode: IdMode) -> Rows<'a> {
    let headers = layout.columns.iter().flat_map(|columns| &columns.fields);
    let columns = headers.map(|header| Cells { header: header.clone(), ..Cells::default() }).collect();
    let rows = Rows { columns, ..Rows::default() };
    let (cut, uses, values, path) = Default::default();
    let mut parser = Parser { layout, id_mode, rows, cut, uses, values, path };
    let mut records = dialect.records(&block.text);
    let numbered = std::iter::from_fn(|| Some((records.lines + 1, records.next()?)));
    for (line, record) in giving_way(numbered).filter(|(_, record)| holds_an_item(record, layout)) {
        let added = match &layout.columns {
            Some(columns) => parser.add_delimited(record, columns),
            None => parser.add_json(record),
        };
        let rows = &mut parser.rows;
        match added {
            Ok(()) => rows.first_lines.resize(rows.ids.len(), line),
            Err(Fault::Bad(cause)) => {
                rows.bad += 1;
                rows.errors.extend((rows.errors.len() < ERRORS_KEPT).then_some((line, cause)));
            }
            Err(Fault::Fatal(cause)) => {
                rows.fatal = Some((line, cause));
                break;
            }
        }
    }
    Rows { lines: records.lines, ..parser.rows }
}

/// False for an empty line or a comment. A line of full width is no comment if its `#` starts a field, such as a name.
#[inline]
fn holds_an_item(record: &[u8], layout: &Layout) -> bool {
    let starts_a_field = |columns: &Columns| {
        columns.id > 0
            && comment_in(record).is_some()
            && cells(record, columns.delimiter).count() == columns.field_of_cell.len()
    };
    !Comments::NotIds.ignores(record) || layout.columns.as_ref().is_some_and(starts_a_field)
}

impl<'a> Parser<'a, '_> {
    /// Starts a row with this id, and gives its number.
    #[inline]
    fn add_row(rows: &mut Rows, id: &[u8], mode: IdMode, record: &[u8]) -> Result<u32, Fault> {
        if id.is_empty() || (is_null(id) && mode != IdMode::Text) {
            bad!("{} has no id", quoted(record));
        }
        rows.ids.push(&check_lone("id", id, mode)?);
        Ok(rows.ids.len() as u32 - 1)
    }

    #[inline]
    fn add_delimited(&mut self, record: &'a [u8], columns: &Columns) -> Result<(), Fault> {
        let Self { rows, cut, .. } = self;
        if columns.headings.include(record)? {
            rows.skipped += 1;
            return Ok(());
        }
        if !record.is_ascii() && str::from_utf8(record).is_err() {
            bad!("{} is not UTF-8; name the file's encoding, as in ENCODING windows-1252", quoted(record));
        }
        let cutter = Cutter::Delimited(columns.delimiter);
        cutter.cut(record, cut)?;
        cutter.require_width(record, cut, columns.field_of_cell.len())?;
        if TOTALS.iter().any(|label| label.as_bytes() == cut.cell(columns.id)) {
            rows.skipped += 1;
            return Ok(());
        }
        let row = Self::add_row(rows, cut.cell(columns.id), self.id_mode, record)?;
        for (cell, field) in cut.cells.drain(..).zip(&columns.field_of_cell) {
            if let Some(field) = field.filter(|_| !cell.is_empty()) {
                rows.columns[field].cells.push((row, cell));
            }
        }
        Ok(())
    }

    fn add_json(&mut self, record: &'a [u8]) -> Result<(), Fault> {
        let Self { layout, rows, uses, values, path, .. } = self;
        let mut has_too_many_fields = Ok(());
        values.clear();
        each_leaf(record, path, &mut |path, leaf| {
            let known = uses.get(path).copied().unwrap_or_else(|| {
                let header = String::from_utf8_lossy(path).into_owned();
                let new = match name_of(path) {
                    name if name == name_of(layout.id_header.as_bytes()) => Use::Id,
                    Some(name) if layout.wants(&name) && has_too_many_fields.is_ok() => {
                        has_too_many_fields = require_room_for_field(rows.columns.len());
                        rows.columns.push(Cells { header, ..Cells::default() });
                        Use::Column(rows.columns.len() - 1)
                    }
                    _ => Use::Unwanted,
                };
                *uses.entry(path.into()).or_insert(new)
            });
            values.push((known, leaf));
        })?;
        has_too_many_fields.map_err(|error| Fault::Fatal(error.message))?;
        let id = values.iter().find(|(known, _)| matches!(known, Use::Id));
        let row = Self::add_row(rows, id.map_or(&[], |(_, leaf)| &leaf.text), self.id_mode, record)?;
        for (known, Leaf { text, is_number }) in values.drain(..) {
            if let Use::Column(column) = known {
                rows.columns[column].has_numbers |= is_number;
                rows.columns[column].cells.push((row, text));
            }
        }
        Ok(())
    }
}
