//! Guesses the roles of the columns from their order and their values, where neither the user nor the header gives them.
//!
//! In this file, the *second* and *third* columns are counted from the key's column, which is the first. An integer can be
//! an id or a score, so the guess also goes by the shape of the file. Pairs repeat their keys, while a wide file has each
//! key once and often has rows of different lengths:
//!
//! ```text
//! pairs, with integer scores     wide, with an id in each column
//! 11,21,5                        11,21,22,23
//! 11,22,3                        12,21,24
//! ```

use super::decided::Proviso;
use super::matrix::is_matrix;
use super::profile::{
    Evidence, evidence_of_lists, has_fractions, has_proper_fractions, holds_lists,
    holds_lists_beside_numbers, holds_numbers, mark_of_entries, parallel_lists,
};
use super::roles::{Roles, lacks_keys, undecided};
use super::scores::{MOST_EXAMINED, role_in_index, with_scores};
use super::syntax::{scoring_of, syntax_of};
use crate::line::{Place, Places, Scoring};
use crate::names::Role;
use crate::options::ReadOptions;
use crate::table::{Table, cell_at, stem_of_series};
use crate::value::{has_digit, is_code, is_dimension, is_number, looks_like_a_list};
use reco_base::error::{Result, fail};
use reco_protocol::options::{IdMode, LayoutName};
use reco_protocol::presets::Kind;

/// Guesses the roles in a delimited table. Fails if it could be read in two ways, or seems to hold no lists at all.
pub fn guessed_roles(table: &Table, options: &ReadOptions) -> Result<Roles> {
    let key = usize::from(has_row_numbers(table));
    let guess = Guess { table, options, key, second: key + 1, third: key + 2 };
    if table.greatest_width() < 2 {
        return guess.without_columns();
    }
    let roles = match options.layout {
        Some(LayoutName::Pairs) => guess.pairs(),
        Some(LayoutName::Wide) => Ok(guess.wide(None)),
        Some(LayoutName::Spaced) if table.delimiter() == Some(b' ') => Ok(guess.wide(None)),
        // Keys with scores are a fault, which is named if the lines are read as lists.
        _ if table
            .mostly(key, |key| looks_like_a_list(key) && key.contains(&b':') && key.contains(&b'.')) =>
        {
            guess.lists(guess.second)
        }
        _ if guess.has_an_entry_in_each_column() => Ok(guess.wide(None)),
        layout => match guess.column_of_lists()? {
            Some(column) => guess.lists(column),
            None if layout.is_some() => guess.lists(guess.second),
            None => guess.pairs_or_wide(),
        },
    };
    Ok(Roles { is_guessed: true, ..roles? })
}

/// Returns the places of a wide row that starts at the column `first`. Each id is followed by its score if the columns
/// after the first ids hold fractions, and the ids do not.
pub fn wide_places(table: &Table, first: usize) -> Places {
    let alternates =
        (first..first + 4).all(|column| has_proper_fractions(table, column) == ((column - first) % 2 == 1));
    Places::Onward(Place { id: first, score: alternates.then_some(first + 1) })
}

/// A table whose key column has been found. It answers questions about the other columns.
struct Guess<'a> {
    table: &'a Table<'a>,
    options: &'a ReadOptions,
    /// The index of the key's column. It is 1 if a column of row numbers comes first, and otherwise 0.
    key: usize,
    /// The index of the column right after the key, where pairs have their id.
    second: usize,
    /// The index of the column after `second`, where pairs have their score.
    third: usize,
}

impl Guess<'_> {
    fn keys_repeat(&self) -> bool {
        self.table.has_repeats(self.key)
    }

    fn role(&self, column: usize) -> Option<Role> {
        role_in_index(self.table, column)
    }

    /// Returns true if the commonest width of a row leaves at least two columns after the key.
    fn has_third_column(&self) -> bool {
        self.table.usual_width() > self.third
    }

    /// Returns the indexes of the columns from `from` to the last, or to [`MOST_EXAMINED`] in a very wide file.
    fn columns_from(&self, from: usize) -> std::ops::Range<usize> {
        from..self.table.greatest_width().min(MOST_EXAMINED)
    }

    /// Returns the roles of a table with nothing after its keys. If its lines have a delimiter, their lists are empty.
    fn without_columns(&self) -> Result<Roles> {
        let has_delimiters = self
            .table
            .records
            .iter()
            .any(|record| self.table.delimiter().is_some_and(|own| record.contains(&own)));
        if !has_delimiters
            && !self.table.rows.is_empty()
            && !self.table.mostly(0, |cell| looks_like_a_list(cell) || is_dimension(cell))
        {
            return Err(lacks_keys(self.table));
        }
        Ok(Roles::new(Some(0), 1, None))
    }

    /// Returns true for lines such as `11,21:0.9,22:0.8`.
    fn has_an_entry_in_each_column(&self) -> bool {
        let Self { table, options, second, third, .. } = *self;
        // If spaces are the delimiter, a space inside a key or an id makes a few lines too wide, so the usual width is a
        // better guide than the greatest.
        let width =
            if table.delimiter() == Some(b' ') { table.usual_width() } else { table.greatest_width() };
        width > third
            && self.columns_from(second).all(|column| mark_of_entries(table, column, options).is_some())
            && !self.keys_repeat()
    }

    /// Returns the column that holds a list on each line, if there is one. A name may stand between the key and the list.
    /// Fails if anything else does, since that may be the real key.
    fn column_of_lists(&self) -> Result<Option<usize>> {
        let Self { table, options, key, second, third } = *self;
        let evidence = |column| evidence_of_lists(table, column, options);
        let is_scored = |column| {
            let lists = table.cells(column);
            evidence(column) > Evidence::None
                && scoring_of(&lists, syntax_of(&lists, options), None) == Scoring::Required
        };
        let has_scored_lists = |&column: &usize| is_scored(column) && evidence(column) == Evidence::Certain;
        let has_numbers_third = self.has_third_column() && holds_numbers(table, third);
        let has_lists_second = match has_numbers_third {
            true if parallel_lists(table, second, third, options).is_some() => true,
            true if table.mostly(key, is_dimension) && !self.keys_repeat() => {
                evidence(second) > Evidence::None
            }
            true => holds_lists_beside_numbers(table, Some(key), second, options),
            false => {
                evidence(second) == Evidence::Certain
                    || parallel_lists(table, second, third, options).is_some()
            }
        };
        let later_lists = self.columns_from(third).take(2).find(has_scored_lists);
        let has_names_second = table
            .mostly(second, |name| (!has_digit(name) || name.contains(&b' ')) && !looks_like_a_list(name));

        let column = match later_lists {
            _ if has_lists_second
                && (later_lists.is_none() || is_scored(second) && holds_lists(table, second)) =>
            {
                second
            }
            Some(column) if column == third || !(has_numbers_third && self.keys_repeat()) => column,
            _ if has_numbers_third => return Ok(None),
            _ if is_scored(third) || (has_names_second && evidence(third) == Evidence::Certain) => third,
            _ if has_names_second
                && evidence(third) == Evidence::Some
                && !self.is_wide()
                && !self.keys_repeat() =>
            {
                third
            }
            _ if self.columns_from(third).any(|column| holds_lists(table, column)) => {
                return Err(undecided(table));
            }
            _ => return Ok(None),
        };
        // Between spaces, a name cannot be told from the second word of a key.
        if column > second && table.delimiter() == Some(b' ') {
            return Err(undecided(table));
        }
        let counts_from_zero = table.rows.len() > 2
            && table.delimiter() == Some(b',')
            && counts_rows(table)
            && table.mostly(second, is_number);
        if (column > third || (column == third && counts_from_zero && !table.has_header))
            && self.role(key) != Some(Role::Item)
        {
            fail!(
                "the item in {} could be in its first or its second column; add a first line of column names with item_id \
                 among them, or give the numbers of the item's and the list's columns, as in COLUMNS item,{}",
                table.first_record(),
                column + 1
            );
        }
        Ok(Some(column))
    }

    /// Returns the roles for lists in this column, and for their scores if those have the next column to themselves.
    fn lists(&self, column: usize) -> Result<Roles> {
        let roles = with_scores(self.table, Some(self.key), column, self.options);
        let has_score_lists = parallel_lists(self.table, column, column + 1, self.options).is_some();
        match roles {
            Ok(roles) if has_score_lists => Ok(roles),
            // An interest file may have any columns after its list.
            Err(error) if has_score_lists && self.options.preset != Some(Kind::Interest) => Err(error),
            _ => Ok(Roles::new(Some(self.key), column, None)),
        }
    }

    fn wide(&self, proviso: Option<Proviso>) -> Roles {
        Roles {
            places: wide_places(self.table, self.second),
            proviso,
            ..Roles::new(Some(self.key), self.second, None)
        }
    }

    /// Returns the roles for a key, one id and, if there are more columns, a score. Fails if none of those holds the
    /// scores, or if the header says that the ids are elsewhere.
    fn pairs(&self) -> Result<Roles> {
        let Self { table, options, key, second, third } = *self;
        let is_measure = |column| self.role(column).is_some_and(Role::is_measure);
        let has_ids_third = self.role(third).is_some_and(|role| role.is_id() && role != Role::Variant);
        if !self.has_third_column() {
            let has_scores_second = has_proper_fractions(table, second)
                && table.mostly(second, is_number)
                && self.role(second).is_none();
            if has_scores_second
                && !has_proper_fractions(table, key)
                && options.ids != IdMode::Text
                && options.layout.is_none()
            {
                return Err(lacks_keys(table));
            }
            return Ok(Roles::new(Some(key), second, None));
        }
        if is_measure(key) || is_measure(second) || has_ids_third || !holds_numbers(table, third) {
            return Err(undecided(table));
        }
        let is_given = options.layout == Some(LayoutName::Pairs);
        match with_scores(table, Some(key), second, options) {
            Ok(roles) if roles.first_place().score.is_some() => {
                Ok(Roles { proviso: roles.proviso.filter(|_| !is_given), ..roles })
            }
            _ if (is_given || self.role(third) == Some(Role::Variant))
                && !self.columns_from(third + 1).any(|column| has_fractions(table, column)) =>
            {
                Ok(Roles::new(Some(key), second, Some(third)))
            }
            _ => Err(undecided(table)),
        }
    }

    /// Chooses between pairs and wide rows, for a table that holds single values.
    fn pairs_or_wide(&self) -> Result<Roles> {
        if is_matrix(self.table, self.second) {
            fail!(
                "it seems to be a similarity matrix or a table of vectors, with lines such as {}; export each key's best ids",
                self.table.first_record()
            );
        }
        let alternates =
            matches!(wide_places(self.table, self.second), Places::Onward(Place { score: Some(_), .. }));
        if self.is_wide() || (alternates && !self.keys_repeat()) {
            return Ok(self.wide(Some(Proviso::NoKeyRepeats)));
        }
        if self.table.usual_width() > self.third + 1 && self.role(self.second) == Some(Role::Title) {
            return Err(undecided(self.table));
        }
        self.pairs()
    }

    /// Returns true if the lines look like wide rows, with an id in each column after the key.
    ///
    /// These columns must all hold ids of one sort, either codes or words, and no key may repeat. Something must also
    /// rule out pairs with scores: four or more columns, rows of different lengths, or names in a series.
    fn is_wide(&self) -> bool {
        let table = self.table;
        // For a column, this gives `None` if it holds scores or titles, and otherwise whether its ids are mostly codes.
        let sort_of = |column| {
            let is_named_otherwise =
                self.role(column).is_some_and(|role| !role.is_id() && role != Role::RowNumber);
            (!has_proper_fractions(table, column) && !is_named_otherwise)
                .then(|| table.mostly(column, is_code))
        };
        // A column that at most half of the rows reach may hold either sort of id, since so few cells prove nothing.
        let first = sort_of(self.second);
        let is_alike = |column| {
            let is_filled = table.cells(column).len() * 2 > table.rows.len();
            sort_of(column) == first || (!is_filled && sort_of(column).is_some())
        };
        let widest = table.greatest_width();
        let is_ragged = table.rows.iter().any(|row| row.len() > self.second && row.len() != widest);
        let is_series = stem_of_series(&names_from(table, self.second)).is_some_and(|stem| !stem.is_empty());
        let has_four_columns = widest > self.third + 1;
        widest > self.third
            && first.is_some()
            && self.columns_from(self.third).all(is_alike)
            && (has_four_columns || ((is_ragged || is_series) && !has_fractions(table, self.third)))
            && !self.keys_repeat()
    }
}

fn names_from<'a>(table: &'a Table, first: usize) -> Vec<&'a str> {
    table.columns.iter().skip(first).map(|column| &column.name[..]).collect()
}

/// Returns true if the first column counts the rows from 0.
fn counts_rows(table: &Table) -> bool {
    table.rows.iter().enumerate().all(|(at, row)| *cell_at(row, 0) == *at.to_string().as_bytes())
}

/// Returns true if the first column only numbers the rows, as the index that pandas writes does, so that the key is in
/// the next column.
///
/// The column must have a name that is usual for row numbers. Even then it is the key itself if too few columns would be
/// left without it, if lists come right after it, or if the other columns are a numbered series of ids.
fn has_row_numbers(table: &Table) -> bool {
    if table.columns.len() < 3 || table.role(0) != Some(Role::RowNumber) || holds_lists(table, 1) {
        return false;
    }
    let last = table.columns.len() - 1;
    let ends_with_scores =
        role_in_index(table, last).is_some_and(Role::is_measure) || has_proper_fractions(table, last);
    if stem_of_series(&names_from(table, 1)).is_some() && !holds_lists(table, last) {
        return (last == 2 && counts_rows(table) && table.has_repeats(1)) || (last == 3 && ends_with_scores);
    }
    last > 2 || !ends_with_scores
}
