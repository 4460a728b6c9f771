//! Guesses what a grid's columns mean from their names and values, where the user has not given `COLUMNS`.
//!
//! In this file, the *second* and *third* columns are counted from the key's column, which is the first.

use super::cell::{cell_at, is_code, is_number, is_whole_float, stem_of_series};
use super::matrix::{MOST_COLUMNS, is_matrix};
use super::sheet::Grid;
use crate::layout::decided::{Layout, Proviso};
use crate::layout::sample::most;
use crate::layout::syntax::{facts_of, syntax_of};
use crate::line::{
    Colon, Content, Form, ListSyntax, contains_any, ends_like_a_list, is_fraction, is_lone_entry, is_phrase,
    looks_like_a_list, with_decimal_point,
};
use crate::names::{
    is_id_name, is_measure_name, is_row_number_name, is_score_name, is_title_name, is_usual_name_of_keys,
};
use crate::options::ReadOptions;
use reco_base::error::{Error, Result, error, fail, one_line, quoted};
use reco_protocol::presets::Kind;

/// A grid whose key column has been found. It answers questions about the other columns, and makes a layout of pairs or
/// of wide rows from them.
pub struct Guess<'a> {
    pub grid: Grid<'a>,
    options: &'a ReadOptions,
    /// The index of the key's column. It is 1 if a column of row numbers comes first, and otherwise 0.
    key: usize,
    /// The index of the column right after the key, where pairs have their id.
    second: usize,
    /// The index of the column after `second`, where pairs have their score.
    third: usize,
}

impl<'a> Guess<'a> {
    pub fn new(grid: Grid<'a>, options: &'a ReadOptions) -> Self {
        let key = usize::from(has_row_numbers(&grid));
        Self { grid, options, key, second: key + 1, third: key + 2 }
    }

    pub fn keys_repeat(&self) -> bool {
        self.grid.has_repeats(self.key)
    }

    /// Returns true if the commonest width of a row leaves at least two columns after the key.
    pub fn has_third_column(&self) -> bool {
        self.grid.usual_width() > self.third
    }

    /// Returns the indexes of the columns from `from` to the last, or to [`MOST_COLUMNS`] in a very wide file.
    fn later_columns(&self, from: usize) -> std::ops::Range<usize> {
        from..self.grid.greatest_width().min(MOST_COLUMNS)
    }

    /// Returns true if the third column holds scores with decimal commas, such as `0,9`.
    ///
    /// A cell such as `21,22` may also be two ids, so a further sign is needed: a name for a score or a rank above the
    /// column, values that mostly start with `0,`, or lines that look like pairs because their keys repeat.
    fn has_decimal_commas(&self) -> bool {
        let cells = self.grid.column(self.third);
        let with_comma: Vec<_> = cells.iter().filter(|cell| with_decimal_point(cell).is_some()).collect();
        let is_shown = is_measure_name(self.grid.name(self.third))
            || most(&with_comma, |cell| cell.starts_with(b"0,"))
            || (most(self.grid.column(self.second), is_code) && self.keys_repeat());
        !with_comma.is_empty()
            && most(&cells, |cell| is_number(cell) || with_decimal_point(cell).is_some())
            && is_shown
    }

    /// Returns true if the third column holds scores that cannot be mistaken for ids: they have fractions or decimal
    /// commas, or the header names them as scores or ranks.
    pub fn has_evident_scores(&self) -> bool {
        let is_evident = self.grid.has_fractions(self.third) || is_measure_name(self.grid.name(self.third));
        self.has_third_column()
            && (self.has_decimal_commas() || (is_evident && self.has_numbers_in_third_column()))
    }

    fn has_numbers_in_third_column(&self) -> bool {
        most(self.grid.column(self.third), is_number)
    }

    /// Returns true if the lines could each be a key, one id and a score: the second column holds no lists, and the
    /// third holds numbers.
    pub fn may_be_scored_pairs(&self) -> bool {
        // A cell such as `12:345` looks like an entry with a score, but it is an id if the next column clearly has the
        // score.
        let is_odd_id =
            |cell: &[u8]| is_lone_entry(cell) && !cell.contains(&b'.') && self.has_evident_scores();
        let has_lists =
            most(self.grid.column(self.second), |cell| looks_like_a_list(cell) && !is_odd_id(cell));
        self.has_third_column()
            && !has_lists
            && (self.has_numbers_in_third_column() || self.has_decimal_commas())
    }

    /// Returns true if the grid's cells seem to be lists or pieces of lists, well-formed or not. Reading the columns as
    /// single values would then be wrong.
    pub fn cuts_through_lists(&self) -> bool {
        let holds_lists = |column| most(self.grid.column(column), looks_like_a_list);
        let is_cut_late = self.grid.names.is_empty() && most(self.grid.column(self.key), ends_like_a_list);
        let has_later_lists = is_cut_late || self.later_columns(self.second).take(3).any(holds_lists);
        let syntax = ListSyntax { form: Form::COMMAS, colon: Colon::First };
        let has_lists_first =
            most(self.grid.column(self.key), |key| facts_of(key, syntax).has_fractions_as_scores);
        has_lists_first || (has_later_lists && !self.may_be_scored_pairs())
    }

    /// Returns true if lists without scores stand in a column after the second, and the second holds no lists. In such
    /// a line, as in `11,5,"[21,22]"`, either number could be the key.
    pub fn has_unscored_lists_later(&self) -> bool {
        let holds_lists = |column| {
            most(self.grid.column(column), |cell| looks_like_a_list(cell) && !contains_any(cell, b":."))
        };
        !holds_lists(self.second) && self.later_columns(self.third).any(holds_lists)
    }

    /// Returns true if the lines are pairs without scores, in which any comma belongs to an occasional id such as
    /// `Mug, blue` and does not make a list.
    pub fn has_phrases_among_pairs(&self) -> bool {
        let ids = self.grid.column(self.second);
        let is_list = |id: &&[u8]| looks_like_a_list(id) || (id.contains(&b',') && !is_phrase(id));
        !self.has_third_column()
            && self.keys_repeat()
            && !ids.iter().any(is_list)
            && !most(ids, |id| id.contains(&b','))
    }

    /// Returns true if the lines' spaces seem to be inside the grid's cells, and not to separate fields. The signs are
    /// a header, or a space after the key's column on most rows.
    pub fn has_spaces_in_fields(&self) -> bool {
        !self.grid.names.is_empty()
            || most(&self.grid.rows, |row| row.iter().skip(self.second).any(|cell| cell.contains(&b' ')))
    }

    /// Returns the layout of a file whose lists are spread over several columns, and `None` for any other file. There
    /// are two such layouts: an entry in each column, as in `11,21:0.9,22:0.8`, and a list of ids beside a list of
    /// scores, as in `11,"[21, 22]","[0.9, 0.8]"`. Fails if nothing shows whether a second list holds scores.
    pub fn of_spread_lists(&self) -> Result<Option<Layout>> {
        let Self { grid, options, key, second, third } = self;
        // If spaces are the delimiter, a space inside a key or an id makes a few lines too wide, so the usual width is
        // a better guide than the greatest.
        let width = if grid.delimiter == b' ' { grid.usual_width() } else { grid.greatest_width() };
        let is_spread = width > *third
            && !most(grid.column(*key), |key| {
                (is_lone_entry(key) && key.contains(&b'.')) || key.contains(&b' ')
            })
            && self.later_columns(*second).all(|column| grid.holds_entries(column, options))
            && !most(grid.column(*second), |cell| cell.contains(&b' '))
            && !self.keys_repeat();
        if is_spread {
            return self.wide().map(Some);
        }
        let Some(content) = grid.with_score_lists_in(*second, *third, options) else { return Ok(None) };
        let cells = grid.column(*third);
        let is_numeric = |cell: &&[u8]| cell.iter().any(u8::is_ascii_digit) && !contains_any(cell, b":=");
        let are_evident = is_measure_name(grid.name(*third))
            || options.is_order_given
            || cells.iter().any(|cell| cell.contains(&b'.'));
        if !most(&cells, is_numeric) || most(grid.column(*second), |cell| contains_any(cell, b":")) {
            Ok(None)
        } else if are_evident {
            grid.layout(*key, *second, content, options).map(Some)
        } else if options.preset == Some(Kind::Interest) {
            // An interest file may have any columns after its list.
            Ok(None)
        } else {
            Err(self.undecided())
        }
    }

    /// Makes the layout in which each column after the key holds one entry.
    pub fn wide(&self) -> Result<Layout> {
        let is_scored = self.grid.holds_entries(self.second, self.options);
        self.grid.layout(self.key, self.second, Content::Wide { is_scored }, self.options)
    }

    /// Makes the layout in which a line is a key, one id and, if there is a third column, a score. Fails if the third
    /// column holds no numbers, or if the header or the later columns suggest that the score is elsewhere.
    pub fn pairs(&self) -> Result<Layout> {
        let Self { grid, options, key, second, third } = self;
        let has_scores_in_second_column =
            is_measure_name(grid.name(*second)) && !is_id_name(grid.name(*second));
        if !self.has_third_column() {
            return grid.layout(*key, *second, grid.single_content(*second, options), options);
        }
        let has_other_scores = self.later_columns(third + 1).any(|column| {
            if grid.names.is_empty() {
                self.grid.has_fractions(column)
            } else {
                is_score_name(grid.name(column)) && !options.is_order_given
            }
        });
        let is_misnamed = has_scores_in_second_column || is_id_name(grid.name(*third));
        if is_misnamed
            || has_other_scores
            || !(self.has_numbers_in_third_column() || self.has_decimal_commas())
        {
            return Err(self.undecided());
        }
        grid.layout(*key, *second, grid.with_scores_in(*third), options)
    }

    /// Chooses between pairs and wide rows, for a grid that holds single values. If the sample cannot settle the
    /// choice, the layout gets a proviso for the whole file. Fails for a matrix of numbers, and for columns whose
    /// meaning cannot be told.
    pub fn pairs_or_wide(&self) -> Result<Layout> {
        let Self { grid, options, second, third, .. } = self;
        if is_matrix(grid, *second) {
            fail!(
                "it seems to be a similarity matrix or a table of vectors, with lines such as {}; export each \
                 key's best ids",
                grid.first_data_line()
            );
        }
        if self.is_wide() {
            return Ok(self.wide()?.with_proviso(Proviso::NoKeyRepeats));
        }
        if !self.has_third_column() {
            let ids = grid.column(*second);
            return Ok(self.pairs()?.with_proviso_for_words(syntax_of(&ids, options), options));
        }
        let has_more_columns = grid.usual_width() > third + 1;
        let has_names_in_second_column = is_title_name(grid.name(*second));
        if self.has_evident_scores() && !(has_more_columns && has_names_in_second_column) {
            self.pairs()
        } else if has_more_columns {
            Err(self.undecided())
        } else if options.is_order_given {
            self.pairs()
        } else {
            Ok(self.pairs()?.with_proviso(Proviso::KeysRepeat))
        }
    }

    /// Returns true if the lines look like wide rows, with an id in each column after the key.
    ///
    /// These columns must all hold ids of one sort, either codes or words, and no key may repeat. Something must also
    /// rule out pairs with scores: four or more columns, rows of different lengths, or names in a series such as
    /// `rec1,rec2`.
    pub fn is_wide(&self) -> bool {
        let grid = &self.grid;
        // For a column, this gives `None` if it holds scores or titles, and otherwise whether its ids are mostly codes.
        let sort_of = |column| {
            let cells = grid.column(column);
            let is_score = |cell: &&[u8]| is_fraction(cell) && !is_whole_float(cell);
            let is_named_otherwise = is_measure_name(grid.name(column)) || is_title_name(grid.name(column));
            if cells.iter().any(is_score) || is_named_otherwise { None } else { Some(most(cells, is_code)) }
        };
        // A column that at most half of the rows reach may hold either sort of id, since so few cells prove nothing. It
        // still must not hold scores or titles.
        let first = sort_of(self.second);
        let is_alike = |column| {
            let is_filled = grid.column(column).len() * 2 > grid.rows.len();
            sort_of(column) == first || (!is_filled && sort_of(column).is_some())
        };
        let are_ids = first.is_some() && self.later_columns(self.third).all(is_alike);

        let is_ragged =
            grid.rows.iter().any(|row| row.len() > self.second && row.len() != grid.greatest_width());
        let is_series =
            grid.names.get(self.second..).and_then(stem_of_series).is_some_and(|stem| !stem.is_empty());
        let has_four_columns = grid.greatest_width() > self.third + 1;
        let has_one_float_column = !has_four_columns && self.grid.has_fractions(self.third);
        grid.greatest_width() > self.third
            && are_ids
            && (has_four_columns || is_ragged || is_series)
            && !has_one_float_column
            && !self.keys_repeat()
    }

    /// Makes the error for a file whose columns cannot be told apart. It suggests a `COLUMNS` option, with the file's
    /// own column names where they make the choice clear.
    pub fn undecided(&self) -> Error {
        let grid = &self.grid;
        let name = |column| String::from_utf8_lossy(grid.name(column));
        let named_as = |is_name: fn(&[u8]) -> bool| -> Vec<_> {
            self.later_columns(self.second).filter(|&column| is_name(grid.name(column))).collect()
        };
        let scores = [named_as(is_score_name), named_as(is_measure_name)].concat();
        let example = match (&named_as(is_id_name)[..], scores.first()) {
            _ if grid.names.is_empty() => "by their numbers from 1, as in COLUMNS 1,2,3".into(),
            (&[ids], Some(&scores)) if is_usual_name_of_keys(grid.name(self.key)) => {
                format!("as in COLUMNS {}", one_line(&[self.key, ids, scores].map(name).join(",")))
            }
            _ => format!("from {}, as in COLUMNS key,ids,scores", quoted(grid.names.join(&b","[..]))),
        };
        error!(
            "the columns of {} cannot be told apart; name the key, the ids and any scores, {example}, or add \
             LAYOUT WIDE if each column is an id",
            grid.first_data_line()
        )
    }
}

/// Returns true if the first column only numbers the rows, as the index that pandas writes does, so that the key is in
/// the next column.
///
/// The column must have a name that is usual for row numbers. Even then it is the key itself if too few columns would
/// be left without it, if lists come right after it, or if the other columns are a numbered series of ids.
fn has_row_numbers(grid: &Grid) -> bool {
    if grid.names.len() < 3 || !is_row_number_name(grid.name(0)) {
        return false;
    }
    let last = grid.names.len() - 1;
    let ends_with_scores = is_measure_name(grid.name(last))
        || grid.column(last).into_iter().any(|cell| is_fraction(cell) && !is_whole_float(cell));
    let starts_with_lists = most(grid.column(1), looks_like_a_list);
    if stem_of_series(&grid.names[1..]).is_some() {
        let counts_from_zero =
            grid.rows.iter().enumerate().all(|(at, row)| *cell_at(row, 0) == *at.to_string().as_bytes());
        let has_pairs = last == 2 && counts_from_zero && grid.has_repeats(1);
        return !starts_with_lists && (has_pairs || (last == 3 && ends_with_scores));
    }
    !starts_with_lists && (last > 2 || !ends_with_scores)
}
