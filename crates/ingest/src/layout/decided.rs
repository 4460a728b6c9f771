//! The layout that has been chosen for a file, and the checks that it makes during the read: whether a line is a
//! heading, and whether the whole file confirms the choice.

use super::sample::most;
use crate::line::{Form, Format, ListSyntax, PlainPairs, cells, has_digit, trim};
use crate::names::{is_key_column, is_usual_name};
use crate::options::ReadOptions;
use reco_base::error::{Result, fail, quoted};
use reco_core::index::{Batch, Built};
use reco_protocol::options::{IdMode, LayoutName};

/// The decision on how one file is read: the format of its lines, its headings, and any condition that the whole file
/// must still meet.
#[derive(Clone, Debug)]
pub struct Layout {
    pub format: Format,
    /// The layout's name for the report. If the lists turn out to have one entry each, the report says pairs instead.
    pub name: LayoutName,
    /// The lines above the data, trimmed. They are skipped wherever they appear, because the parts of a directory and
    /// files that were joined repeat them.
    pub(super) headings: Vec<Vec<u8>>,
    pub(super) proviso: Option<Proviso>,
    /// Whether a later line that looks like a header with different names refuses the file. It is false if the file has
    /// no headings, and for lists that are loaded as a preset, where such a line is only a bad line.
    pub(super) refuses_other_headers: bool,
    /// The first line below the headings. Messages quote it, and it shows what the data looks like.
    pub(super) first_data_line: Vec<u8>,
}

/// A condition on which a layout was chosen, and which only the whole file can confirm. If it does not hold, the file
/// could be read in two ways, and is refused.
#[derive(Clone, Copy, Debug)]
pub enum Proviso {
    /// Lines such as `11,21,3` were read as pairs with scores, so some key must repeat. Otherwise the third column may
    /// hold ids.
    KeysRepeat,
    /// The lines were read as wide rows, so no key may repeat. Otherwise they may be pairs with further columns.
    NoKeyRepeats,
    /// Words such as `A10 B20` were read as one id. If most rows have such an id, some key must repeat or some line
    /// must hold a list of several entries. Otherwise the words may be separate ids.
    KeysRepeatOrListsHaveCommas,
    /// The first of several JSON fields was taken for the key, so fewer than half of the lists may be replaced by a
    /// later one with the same key. Otherwise that field may be a model's name or a date, and another field the key.
    FewListsAreReplaced,
}

/// The answer to whether a line is a heading.
#[derive(PartialEq)]
pub enum Heading {
    /// The line is to be parsed as data.
    No,
    /// The line is a title or a header, and is skipped.
    Yes,
    /// The line is a header that differs from the file's first one, in its names or in their order. The columns below
    /// it may mean something else, so the file is refused.
    Other,
}

impl Layout {
    /// Makes a layout without a proviso. `lines` are the sample's lines, and `headings` is how many of them, from the
    /// top, are headings.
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

    /// Adds [`Proviso::KeysRepeatOrListsHaveCommas`] where words such as `A10 B20` would be read as one id by a mere
    /// guess. That is so if the sample showed no list syntax, and the user gave no `LAYOUT`.
    pub(super) fn with_proviso_for_words(self, syntax: ListSyntax, options: &ReadOptions) -> Self {
        if options.layout.is_none() && syntax.form == Form::Unsettled {
            self.with_proviso(Proviso::KeysRepeatOrListsHaveCommas)
        } else {
            self
        }
    }

    /// Returns the fast parser for pairs, if it suits this file. It does not if the lines are not simple pairs, or if
    /// it would take one of the headings, such as `0,1,2`, for a pair.
    pub fn plain_pairs(&self, mode: IdMode) -> Option<PlainPairs> {
        let pairs = PlainPairs::of(&self.format, mode)?;
        let is_pair = |heading: &Vec<u8>| {
            pairs.add_line(&[heading, &b"\n"[..]].concat(), &mut Batch::default()).is_some()
        };
        if self.headings.iter().any(is_pair) { None } else { Some(pairs) }
    }

    /// Decides whether a line from anywhere in the file is a heading, a conflicting header or data.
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
        // A line whose key is `item_id`, `dimension_key` or the like is a header. Testing the first byte spares most
        // lines from being cut into cells for that check.
        let may_name_columns = matches!(line, [b'i' | b'I' | b'd' | b'D' | b'"', ..]);
        if may_name_columns && cells(line, delimiter).nth(key_column).is_some_and(|key| is_key_column(&key)) {
            return Heading::Yes;
        }
        // A header with other names is recognised by having no digits. That works only if the data has digits.
        let is_unlike_the_data =
            self.refuses_other_headers && !has_digit(line) && has_digit(&self.first_data_line);
        if is_unlike_the_data && cells(line, delimiter).filter(|cell| is_usual_name(cell)).count() >= 2 {
            return Heading::Other;
        }
        Heading::No
    }

    /// Checks the layout's proviso against what the whole file gave. If it does not hold, the error names the option
    /// that settles how to read the file.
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

/// Returns true if every row came from one line with one entry, and most of those entries have no score and an id with
/// a space in it.
fn is_mostly_single_ids_with_spaces(Built { table, is_pairs, has_repeated_keys, .. }: &Built) -> bool {
    *is_pairs
        && !has_repeated_keys
        && most(table.rows(), |row| row.score(0).is_none() && table.id(row.number(0)).contains(&b' '))
}

/// Returns true if two lines have the same cells, in any order.
fn have_same_cells(one: &[u8], other: &[u8], delimiter: u8) -> bool {
    let sorted = |line| {
        let mut cells: Vec<_> = cells(line, delimiter).collect();
        cells.sort_unstable();
        cells
    };
    sorted(one) == sorted(other)
}
