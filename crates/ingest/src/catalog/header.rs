//! Decides which column of a product file holds the ids, and which fields the others are.

use super::leaves::json_names;
use crate::names::rank_as_product_id;
use crate::table::{Headings, MOST_HEADINGS, Row, Sample, row_of};
use crate::text::{Dialect, cells};
use reco_base::error::{Result, fail, quoted};
use reco_core::catalog::{MOST_FIELDS, field_name};
use reco_protocol::catalog::CatalogOptions;

/// The name of the field that a column is, or `None` if its header has no letter or digit.
pub fn name_of(header: &[u8]) -> Option<String> {
    // pandas calls the column of its row numbers `Unnamed: 0`.
    field_name(header).ok().filter(|name| name != "unnamed_0").map(String::from)
}

/// The user's wishes for the column of ids.
#[derive(Clone, Copy)]
pub struct IdChoice<'a> {
    /// The column that `ID` names.
    pub given: Option<&'a str>,
    /// The column from which the live catalogue has its ids, which comes before any other usual name.
    pub earlier: Option<&'a str>,
}

impl IdChoice<'_> {
    /// Finds the column of ids among the cells of a header.
    pub fn find(self, header: &[impl AsRef<[u8]>]) -> Option<usize> {
        let names: Vec<_> = header.iter().map(|cell| name_of(cell.as_ref())).collect();
        let named = |name: &str| names.iter().position(|own| own.as_deref() == Some(name));
        let Some(given) = self.given else {
            let ranks = names
                .iter()
                .enumerate()
                .filter_map(|(at, name)| Some((rank_as_product_id(name.as_ref()?)?, at)));
            return self.earlier.and_then(named).or(ranks.min().map(|(_, at)| at));
        };
        let exact = header.iter().position(|cell| cell.as_ref() == given.as_bytes());
        let numbered = || given.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < header.len());
        exact.or_else(|| named(&name_of(given.as_bytes())?)).or_else(numbered)
    }

    fn require(self, header: &[impl AsRef<[u8]>]) -> Result<usize> {
        let all = || quoted(header.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(&b','));
        match (self.find(header), self.given) {
            (Some(column), _) => Ok(column),
            (None, Some(given)) => {
                fail!("it has no column {} for ID; its columns are {}", quoted(given), all())
            }
            (None, None) => {
                fail!("none of its columns, {}, has a usual name for ids; name one with ID", all())
            }
        }
    }
}

/// How the records of a product file hold its items.
pub struct Layout {
    /// The column of ids, as the file names it.
    pub id_header: String,
    /// The names of the fields that `FIELDS` has chosen, if it was given.
    chosen: Option<Vec<String>>,
    /// `None` for JSON Lines, in which any line may bring a new field.
    pub columns: Option<Columns>,
}

/// The columns of a delimited file.
pub struct Columns {
    pub delimiter: u8,
    pub headings: Headings,
    pub id: usize,
    /// For each cell of a record, the position in `fields` of the field that it holds, if any.
    pub field_of_cell: Vec<Option<usize>>,
    /// The header of each field that is loaded.
    pub fields: Vec<String>,
}

impl Layout {
    pub fn of(sample: &Sample, id: IdChoice, options: &CatalogOptions) -> Result<Self> {
        let records = sample.records();
        if records.is_empty() {
            fail!("it has no items");
        }
        let given = options.fields.as_ref().map(|fields| fields.names());
        let chosen = given.map(|names| names.iter().filter_map(|name| name_of(name.as_bytes())).collect());
        let Dialect::Delimited(delimiter) = sample.dialect else {
            let mut names = json_names(&records);
            return Ok(Self { id_header: names.swap_remove(id.require(&names)?), chosen, columns: None });
        };

        let rows: Vec<_> =
            records.iter().take(MOST_HEADINGS).map(|record| row_of(record, delimiter)).collect();
        let at = find_header(&rows, id);
        let (header, id) = (&rows[at], id.require(&rows[at])?);
        if str::from_utf8(records[at]).is_err() {
            fail!("its header is not UTF-8; name the file's encoding, as in ENCODING windows-1252");
        }
        let mut layout =
            Self { id_header: String::from_utf8_lossy(&header[id]).into(), chosen, columns: None };
        let mut columns = Columns {
            delimiter,
            headings: Headings::without_guessing(&records, at, sample.dialect),
            id,
            field_of_cell: vec![None; cells(records[at], delimiter).count()],
            fields: Vec::new(),
        };
        let mut names = Vec::new();
        for (cell, text) in header.iter().enumerate().filter(|&(cell, _)| cell != id) {
            let Some(name) = name_of(text).filter(|name| layout.wants(name)) else { continue };
            let is_named_exactly =
                |text: &[u8]| given.unwrap_or_default().iter().any(|given| given.as_bytes() == text);
            let twins = || header.iter().filter(|other| name_of(other).as_ref() == Some(&name));
            if !is_named_exactly(text) && given.is_some() && twins().any(|twin| is_named_exactly(twin)) {
                continue;
            }
            if let Some(earlier) = names.iter().position(|earlier| *earlier == name) {
                let (one, other, name) = (quoted(&columns.fields[earlier]), quoted(text), quoted(&name));
                fail!(
                    "the columns {one} and {other} would both be the field {name}; rename one, or choose with FIELDS"
                );
            }
            require_room_for_field(names.len())?;
            columns.field_of_cell[cell] = Some(names.len());
            columns.fields.push(String::from_utf8_lossy(text).into());
            names.push(name);
        }
        layout.columns = Some(columns);
        Ok(layout)
    }

    /// Whether the field with this name is to be loaded.
    pub fn wants(&self, name: &str) -> bool {
        self.chosen.as_ref().is_none_or(|chosen| chosen.iter().any(|chosen| chosen == name))
    }
}

/// Fails if a file that has this many fields may have no more.
pub fn require_room_for_field(fields: usize) -> Result<()> {
    if fields >= MOST_FIELDS {
        fail!("it has more than {MOST_FIELDS} fields; choose some with FIELDS");
    }
    Ok(())
}

/// The position of the header among the first rows. A title above it is shorter than most rows, or names no ids.
fn find_header(rows: &[Row], id: IdChoice) -> usize {
    let mut widths: Vec<_> = rows.iter().map(Vec::len).collect();
    widths.sort_unstable();
    let is_wide = |row: &Row| row.len() >= widths[(widths.len() - 1) / 2];
    let names_ids = |row: &Row| id.find(row).is_some();
    let named = rows.iter().position(|row| is_wide(row) && names_ids(row));
    named.or_else(|| rows.iter().position(names_ids)).or_else(|| rows.iter().position(is_wide)).unwrap_or(0)
}
