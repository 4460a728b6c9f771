//! Cuts the sample into rows and columns, as a spreadsheet would show it, and makes a layout once the columns' roles
//! are known.

use super::cell::{Row, cell_at, is_number};
use super::header::{Headings, find_headings, has_usual_names};
use crate::layout::decided::Layout;
use crate::layout::sample::{DELIMITERS, Sample, has_list_commas, most};
use crate::layout::syntax::syntax_of;
use crate::line::{
    Colon, Columns, Content, Format, cells, contains_any, is_fraction, is_null, looks_like_a_list,
    split_at_colon, trim, with_decimal_point,
};
use crate::names::require_known_order;
use crate::options::ReadOptions;
use reco_base::error::{Result, fail, quoted};
use reco_protocol::options::LayoutName;
use reco_protocol::presets::Kind;

/// The sample as a table: its delimiter, the names of its columns, and its rows of data. Columns are numbered from 0.
pub struct Grid<'a> {
    sample: &'a Sample<'a>,
    pub delimiter: u8,
    /// How many of the sample's first lines are titles or the header.
    headings: usize,
    /// The names of the columns. It is empty if the file has no header.
    pub(super) names: Row<'a>,
    /// The rows below the headings. There is at least one.
    pub(super) rows: Vec<Row<'a>>,
}

/// Cuts a line into cells, and drops the empty ones at its end.
pub fn row_of(line: &[u8], delimiter: u8) -> Row<'_> {
    let mut row: Row = cells(line, delimiter).collect();
    while row.pop_if(|cell| cell.is_empty()).is_some() {}
    row
}

/// Chooses the delimiter of the columns, or returns `None` if none splits at least half of the lines.
///
/// A tab or Hive's delimiter wins if it splits that many, since no field holds one. But `;`, `|` and `,` may also be
/// inside fields, so of these the one wins that leaves the most cells free of all three. A space is the last resort.
fn delimiter_of(lines: &[Vec<u8>]) -> Option<u8> {
    const MARKS: &[u8] = b";|,";
    let has_list_commas = has_list_commas(lines);
    let splits = |&delimiter: &u8| {
        let split = lines.iter().filter(|line| cells(trim(line), delimiter).nth(1).is_some());
        split.count() * 2 >= lines.len() && !(delimiter == b',' && has_list_commas)
    };
    let clean_cells = |&delimiter: &u8| {
        let all = lines.iter().flat_map(|line| cells(line, delimiter).take(8));
        all.filter(|cell| !contains_any(cell, MARKS)).count()
    };
    let first = DELIMITERS.into_iter().find(splits)?;
    if !MARKS.contains(&first) {
        return Some(first);
    }
    MARKS.iter().copied().rev().filter(splits).max_by_key(clean_cells)
}

impl<'a> Grid<'a> {
    /// Makes a grid of the sample, finding its delimiter and its headings. Returns `None` if the lines have only one
    /// column, or are all headings.
    pub fn of(sample: &'a Sample) -> Option<Self> {
        let delimiter = delimiter_of(&sample.lines)?;
        let rows = sample.lines.iter().map(|line| row_of(line, delimiter)).collect::<Vec<_>>();
        let headings = find_headings(&rows);
        Self::with_headings(sample, delimiter, headings)
    }

    /// Makes a grid of the sample with this delimiter and these headings. If there is no header, a comment above the
    /// data serves as one, provided that it has usual column names and is as wide as the first row. Returns `None` if
    /// all the lines are headings.
    pub(super) fn with_headings(sample: &'a Sample, delimiter: u8, headings: Headings) -> Option<Self> {
        let commented = sample.last_comment().map(|line| row_of(line, delimiter)).filter(has_usual_names);
        let header = headings.header.map(|at| row_of(&sample.lines[at], delimiter));
        let rows: Vec<_> =
            sample.lines[headings.count..].iter().map(|line| row_of(line, delimiter)).collect();
        let width = rows.first()?.len();
        let names = header.or(commented.filter(|names| names.len() == width)).unwrap_or_default();
        Some(Self { sample, delimiter, headings: headings.count, names, rows })
    }

    pub fn data_lines(&self) -> usize {
        self.rows.len()
    }

    /// Returns the first line below the headings, in quotes for a message.
    pub(super) fn first_data_line(&self) -> String {
        quoted(&self.sample.lines[self.headings])
    }

    /// Returns the name of a column, which is empty if the column has none.
    pub(super) fn name(&self, column: usize) -> &[u8] {
        cell_at(&self.names, column)
    }

    /// Returns a column's cells, without those that are empty or hold a missing value such as `null`.
    pub(super) fn column(&self, column: usize) -> Vec<&[u8]> {
        self.rows.iter().map(|row| cell_at(row, column)).filter(|cell| !is_null(cell)).collect()
    }

    /// Returns true if a column holds mostly numbers, and at least one is a fraction such as `0.9`.
    pub(super) fn has_fractions(&self, column: usize) -> bool {
        let cells = self.column(column);
        most(&cells, |cell| is_number(cell)) && cells.into_iter().any(is_fraction)
    }

    /// Returns the commonest number of cells in a row. Of two numbers that are equally common, it returns the larger.
    pub(super) fn usual_width(&self) -> usize {
        let count = |width: usize| self.rows.iter().filter(|row| row.len() == width).count();
        self.rows.iter().map(Vec::len).max_by_key(|&width| (count(width), width)).unwrap_or(0)
    }

    pub(super) fn greatest_width(&self) -> usize {
        self.rows.iter().map(Vec::len).max().unwrap_or(0)
    }

    /// Returns true if some value appears twice in a column. The search goes well beyond the grid's own rows.
    pub(super) fn has_repeats(&self, column: usize) -> bool {
        self.sample.has_repeats(self.delimiter, column, self.headings)
    }

    /// Returns the content for lines that have one id, with its score in `column`. Commas in the scores are read as
    /// decimal commas, unless every one in the sample could separate thousands, as in `1,234`.
    pub(super) fn with_scores_in(&self, column: usize) -> Content {
        let with_comma: Vec<_> =
            self.column(column).into_iter().filter(|cell| with_decimal_point(cell).is_some()).collect();
        let may_be_thousands = |cell: &&[u8]| matches!(cell, [b'1'..=b'9', .., b',', _, _, _]);
        Content::IdWithScoreIn { column, has_decimal_comma: !with_comma.iter().all(may_be_thousands) }
    }

    /// Makes the layout that takes the key and the ids from these columns. Fails if the scores are named as ranks and
    /// the user gave no order, or if an i2i preset would get no scores.
    pub(super) fn layout(
        &self,
        key: usize,
        ids: usize,
        content: Content,
        options: &ReadOptions,
    ) -> Result<Layout> {
        let most_cells = if self.names.is_empty() { self.usual_width() } else { self.names.len() };
        // Rows are measured without their empty last cells. If most lines do have a further column, only empty, then
        // some lines may fill it, so a file without a header gets no limit on its cells.
        let has_room =
            |width: usize| most(&self.sample.lines, |line| cells(line, self.delimiter).count() >= width);
        let most_cells =
            if self.names.is_empty() && has_room(most_cells + 1) { usize::MAX } else { most_cells };
        let columns = Columns { delimiter: self.delimiter, key, ids, content, most_cells };
        if let Some(column) = columns.score_column() {
            require_known_order(self.name(column), options)?;
        }
        if options.preset == Some(Kind::I2i) && !columns.has_scores() {
            fail!(
                "{} has no score, which an i2i index needs; load it with RECO.LOAD",
                self.first_data_line()
            );
        }
        let name = match content {
            Content::Id | Content::Entry | Content::IdWithScoreIn { .. } => LayoutName::Pairs,
            Content::Wide { .. } => LayoutName::Wide,
            Content::List(..) | Content::ListWithScoresIn { .. } => LayoutName::Lists,
        };
        Ok(Layout::new(Format::Columns(columns), name, &self.sample.lines, self.headings))
    }

    /// Returns the content for a column that is known to hold one entry on each line: `id:score` if most cells have
    /// that form, and otherwise a bare id.
    pub(super) fn single_content(&self, ids: usize, options: &ReadOptions) -> Content {
        if self.holds_entries(ids, options) { Content::Entry } else { Content::Id }
    }

    /// Returns true if most of the column's cells are a single `id:score`. Ids with a shared prefix, such as `sku:1`
    /// and `sku:2`, do not count.
    pub(super) fn holds_entries(&self, column: usize, options: &ReadOptions) -> bool {
        let cells = self.column(column);
        let is_entry = |cell: &&[u8]| {
            let (id, score) = split_at_colon(cell, Colon::Last);
            score.is_some() && !looks_like_a_list(id) && !contains_any(id, b",[{")
        };
        most(&cells, is_entry) && syntax_of(&cells, options).colon != Colon::None
    }
}
