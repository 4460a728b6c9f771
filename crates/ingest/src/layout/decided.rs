//! A file's layout, once it is decided.

use super::sample::most;
use crate::line::{Form, Format, ListSyntax, PlainPairs, cells, has_digit, trim};
use crate::names::{is_key_column, is_usual_name};
use crate::options::ReadOptions;
use reco_base::error::{Result, fail, quoted};
use reco_core::index::{Batch, Built};
use reco_protocol::options::{IdMode, LayoutName};

#[derive(Clone, Debug)]
pub struct Layout {
    pub format: Format,
    /// Lists that turn out to have one entry each are reported as pairs.
    pub name: LayoutName,
    /// The lines above the data. Part files and joined files repeat them.
    pub(super) headings: Vec<Vec<u8>>,
    pub(super) proviso: Option<Proviso>,
    /// False for a preset's lists, where a header with other names is a bad line.
    pub(super) refuses_other_headers: bool,
    /// For messages.
    pub(super) first_data_line: Vec<u8>,
}

/// What the whole file must bear out, because its sample cannot.
#[derive(Clone, Copy, Debug)]
pub enum Proviso {
    /// Otherwise a third column of integers may hold ids.
    KeysRepeat,
    /// Otherwise the columns may be pairs, with more beside them.
    NoKeyRepeats,
    /// Otherwise `A10 B20` may be one id or two.
    KeysRepeatOrListsHaveCommas,
    /// Otherwise the first field may be the model's name or a date, and a later one the key.
    FewListsAreReplaced,
}

#[derive(PartialEq)]
pub enum Heading {
    No,
    Yes,
    /// The header's names in another order, or other names.
    Other,
}

impl Layout {
    /// The first `headings` of the sample's lines are headings.
    pub(super) fn new(format: Format, name: LayoutName, lines: &[Vec<u8>], headings: usize) -> Self {
        Self {
            format,
            name,
            headings: lines[..headings].iter().map(|line| trim(line).to_vec()).collect(),
            proviso: None,
            refuses_other_headers: headings > 0,
            first_data_line: lines.get(headings).cloned().unwrap_or_default(),
        }
    }

    pub(super) fn with_proviso(self, proviso: Proviso) -> Self {
        Self { proviso: Some(proviso), ..self }
    }

    /// Adds the proviso for words, if the syntax takes them for one id.
    pub(super) fn with_proviso_for_words(self, syntax: ListSyntax, options: &ReadOptions) -> Self {
        if options.layout.is_none() && syntax.form == Form::Unsettled {
            self.with_proviso(Proviso::KeysRepeatOrListsHaveCommas)
        } else {
            self
        }
    }

    /// `None` if the lines are not pairs, or if a heading such as `0,1,2` would pass for one.
    pub fn plain_pairs(&self, mode: IdMode) -> Option<PlainPairs> {
        let pairs = PlainPairs::of(&self.format, mode)?;
        let is_pair = |heading: &Vec<u8>| {
            pairs.add_line(&[heading, &b"\n"[..]].concat(), &mut Batch::default()).is_some()
        };
        if self.headings.iter().any(is_pair) { None } else { Some(pairs) }
    }

    pub fn heading(&self, line: &[u8]) -> Heading {
        let line = trim(line);
        if self.headings.iter().any(|heading| heading == line) {
            return Heading::Yes;
        }
        let (delimiter, key_column) = match &self.format {
            Format::Lists(splitter) => (splitter.delimiter, splitter.key_column),
            Format::Columns(columns) => (columns.delimiter, columns.key),
            Format::Json(_) => return Heading::No,
        };
        if let Some(header) = self.headings.last()
            && header.len() == line.len()
            && !line.first().is_some_and(u8::is_ascii_digit)
            && have_same_cells(header, line, delimiter)
        {
            return Heading::Other;
        }
        // Most lines are told from `item_id` and `dimension_key` by their first byte.
        let may_name_columns = matches!(line, [b'i' | b'I' | b'd' | b'D' | b'"', ..]);
        if may_name_columns && cells(line, delimiter).nth(key_column).is_some_and(|key| is_key_column(&key)) {
            return Heading::Yes;
        }
        // Among words, names cannot be told from data.
        let is_unlike_the_data =
            self.refuses_other_headers && !has_digit(line) && has_digit(&self.first_data_line);
        if is_unlike_the_data && cells(line, delimiter).filter(|cell| is_usual_name(cell)).count() >= 2 {
            return Heading::Other;
        }
        Heading::No
    }

    /// Fails if the whole file has left two readings.
    pub fn require_borne_out(&self, built: &Built) -> Result<()> {
        let line = quoted(&self.first_data_line);
        match self.proviso {
            Some(Proviso::KeysRepeat) if !built.has_repeated_keys => fail!(
                "no key repeats, so the third column of {line} could be a score or an id; add LAYOUT PAIRS or \
                 LAYOUT WIDE"
            ),
            Some(Proviso::NoKeyRepeats) if built.has_repeated_keys => fail!(
                "keys repeat, so {line} could be a list or a pair with more columns; add LAYOUT WIDE, or name \
                 the columns, as in COLUMNS 1,2,3"
            ),
            Some(Proviso::KeysRepeatOrListsHaveCommas) if is_mostly_single_ids_with_spaces(built) => fail!(
                "most lines hold words that could be several ids or one, from {line} on; add LAYOUT SPACED for \
                 several, or LAYOUT PAIRS for one"
            ),
            Some(Proviso::FewListsAreReplaced)
                if !built.is_pairs && built.duplicates >= built.table.shape.rows =>
            {
                fail!(
                    "the first field of {line} mostly repeats, so it may not be the key; name the fields, as in \
                     COLUMNS key,ids"
                )
            }
            _ => Ok(()),
        }
    }
}

fn is_mostly_single_ids_with_spaces(Built { table, is_pairs, has_repeated_keys, .. }: &Built) -> bool {
    *is_pairs
        && !has_repeated_keys
        && most(table.rows(), |row| row.score(0).is_none() && table.id(row.number(0)).contains(&b' '))
}

fn have_same_cells(one: &[u8], other: &[u8], delimiter: u8) -> bool {
    let sorted = |line| {
        let mut cells: Vec<_> = cells(line, delimiter).collect();
        cells.sort_unstable();
        cells
    };
    sorted(one) == sorted(other)
}
