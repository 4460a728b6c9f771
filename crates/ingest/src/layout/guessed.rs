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
use super::roles::{Roles, lacks_keys, undecided};
use super::scores::with_scores;
use super::sheet::{Evidence, Sheet};
use crate::names::Role;
use crate::table::{cell_at, stem_of_series};
use crate::value::{has_digit, is_code, is_dimension, is_number, looks_like_a_list};
use reco_base::error::{Result, fail};
use reco_protocol::options::{IdMode, LayoutName};
use reco_protocol::presets::Kind;

/// Guesses the roles in a delimited table. Fails if it could be read in two ways, or seems to hold no lists at all.
pub fn guessed_roles(sheet: &Sheet) -> Result<Roles> {
    if sheet.greatest_width() < 2 {
        // If the lines have a delimiter after their only value, they are keys with empty lists.
        let are_ids =
            sheet.usual_cells() < 2 && sheet.mostly(0, |id| !looks_like_a_list(id) && !is_dimension(id));
        if are_ids && sheet.options.is_patch {
            fail!(
                "{} could be a key or an id; to remove rows, put a tab after each key",
                sheet.first_record()
            );
        }
        return if are_ids { Err(lacks_keys(sheet)) } else { Ok(Roles::new(Some(0), 1, None)) };
    }
    if only_removes_named_rows(sheet) {
        return Ok(Roles::new(Some(0), 2, None));
    }
    let key = usize::from(has_row_numbers(sheet));
    let guess = Guess { sheet, key, second: key + 1, third: key + 2, keys_repeat: sheet.has_repeats(key) };
    let roles = match sheet.options.layout {
        Some(LayoutName::Pairs) => guess.pairs()?,
        Some(LayoutName::Wide) => guess.wide(),
        Some(LayoutName::Spaced) if sheet.delimiter() == Some(b' ') => guess.wide(),
        // Keys with scores are a fault, which is named if the lines are read as lists.
        _ if sheet.profile(key).is_scored && sheet.mostly(key, |key| key.contains(&b'.')) => {
            guess.lists(guess.second)?
        }
        _ if guess.has_an_entry_in_each_column() => guess.wide(),
        layout => match guess.column_of_lists()? {
            Some(column) => guess.lists(column)?,
            None if layout.is_some() => guess.lists(guess.second)?,
            None => guess.pairs_or_wide()?,
        },
    };
    Ok(Roles { is_guessed: true, ..roles })
}

/// Returns true for a patch whose lines all have a key, a name and an empty list. No line shows where the list is, but
/// the name cannot be it, since the rows that are patched have scores.
fn only_removes_named_rows(sheet: &Sheet) -> bool {
    let lacks_a_third_value = sheet.greatest_width() == 2 && sheet.usual_cells() == 3;
    // A list that has lost its scores must not pass for a name, or its row would be removed.
    let is_a_name = |cell: &[u8]| {
        !cell.split(|byte| b" ,;|".contains(byte)).filter(|word| !word.is_empty()).all(has_digit)
    };
    sheet.options.patches_scored_rows
        && lacks_a_third_value
        && !sheet.profile(1).is_scored
        && !sheet.profile(1).holds_lists
        && sheet.mostly(1, is_a_name)
}

/// A table whose key column has been found. It answers questions about the other columns.
#[derive(Clone, Copy)]
struct Guess<'a> {
    sheet: &'a Sheet<'a>,
    /// The index of the key's column. It is 1 if a column of row numbers comes first, and otherwise 0.
    key: usize,
    second: usize,
    third: usize,
    keys_repeat: bool,
}

impl Guess<'_> {
    /// Returns true if the commonest width of a row leaves at least two columns after the key.
    fn has_third_column(self) -> bool {
        self.sheet.usual_width() > self.third
    }

    /// Returns true for lines such as `11,21:0.9,22:0.8`.
    fn has_an_entry_in_each_column(self) -> bool {
        let Self { sheet, second, third, keys_repeat, .. } = self;
        // If spaces are the delimiter, a space inside a key or an id makes a few lines too wide.
        let is_wide = if sheet.delimiter() == Some(b' ') {
            self.has_third_column()
        } else {
            sheet.greatest_width() > third
        };
        is_wide && !keys_repeat && sheet.columns_from(second).all(|at| sheet.profile(at).mark.is_some())
    }

    /// Returns true if the second column holds lists. Beside a column of numbers, which may be the scores of pairs, that
    /// takes more proof.
    fn has_lists_second(self) -> bool {
        let Self { sheet, key, second, third, keys_repeat } = self;
        if sheet.parallel_lists(second, third).is_some() {
            true
        } else if !self.has_third_column() || !sheet.profile(third).holds_numbers {
            sheet.profile(second).evidence == Evidence::Certain
        } else if sheet.mostly(key, is_dimension) && !keys_repeat {
            sheet.profile(second).evidence > Evidence::None
        } else {
            sheet.holds_lists_beside_numbers(Some(key), second)
        }
    }

    /// Returns the column that holds a list on each line, if there is one. A name may stand between the key and the list.
    /// Fails if anything else does, since that may be the real key.
    fn column_of_lists(self) -> Result<Option<usize>> {
        let Self { sheet, key, second, third, keys_repeat } = self;
        let has_scored_lists =
            |at| sheet.profile(at).is_scored && sheet.profile(at).evidence == Evidence::Certain;
        let later_lists = [third, third + 1].into_iter().find(|&at| has_scored_lists(at));
        let is_second_best =
            later_lists.is_none() || (sheet.profile(second).is_scored && sheet.profile(second).holds_lists);
        if is_second_best && self.has_lists_second() {
            return Ok(Some(second));
        }

        let has_numbers_third = self.has_third_column() && sheet.profile(third).holds_numbers;
        let is_a_name = |name: &[u8]| (!has_digit(name) || name.contains(&b' ')) && !looks_like_a_list(name);
        let has_lists_after_names = sheet.mostly(second, is_a_name)
            && match sheet.profile(third).evidence {
                Evidence::Some => !keys_repeat && !self.is_wide(),
                evidence => evidence == Evidence::Certain,
            };
        let column = match later_lists {
            Some(column) if column == third || !(has_numbers_third && keys_repeat) => column,
            _ if has_numbers_third => return Ok(None),
            _ if has_lists_after_names || sheet.profile(third).is_scored => third,
            _ if sheet.columns_from(third).any(|at| sheet.profile(at).holds_lists) => {
                return Err(undecided(sheet));
            }
            _ => return Ok(None),
        };
        // Between spaces, a name cannot be told from the second word of a key.
        if sheet.delimiter() == Some(b' ') {
            return Err(undecided(sheet));
        }
        let may_number_rows = !sheet.has_header
            && sheet.rows.len() > 2
            && counts_rows(sheet)
            && sheet.mostly(second, is_number);
        if (column > third || (may_number_rows && sheet.delimiter() == Some(b',')))
            && sheet.role(key) != Some(Role::Item)
        {
            fail!(
                "the item in {} could be in its first or its second column; add a first line of column names with \
                 item_id among them, or give the item's column by its number, as in COLUMNS item,{}",
                sheet.first_record(),
                column + 1
            );
        }
        Ok(Some(column))
    }

    /// Returns the roles for lists in this column, and for their scores if those have the next column to themselves.
    fn lists(self, column: usize) -> Result<Roles> {
        let alone = Roles::new(Some(self.key), column, None);
        match self
            .sheet
            .parallel_lists(column, column + 1)
            .map(|_| with_scores(self.sheet, Some(self.key), column))
        {
            // An interest file may have any columns after its list.
            Some(Err(_)) if self.sheet.options.preset == Some(Kind::Interest) => Ok(alone),
            roles => roles.unwrap_or(Ok(alone)),
        }
    }

    fn wide(self) -> Roles {
        Roles::wide(self.sheet, Some(self.key), self.second)
    }

    /// Returns the roles for a key, one id and, if there are more columns, a score. Fails if none of those holds the
    /// scores, or if the header says that the ids are elsewhere.
    fn pairs(self) -> Result<Roles> {
        let Self { sheet, key, second, third, .. } = self;
        let is_given = sheet.options.layout == Some(LayoutName::Pairs);
        if !self.has_third_column() {
            let has_scores = |at| {
                sheet.profile(at).has_proper_fractions
                    && sheet.mostly(at, is_number)
                    && sheet.role(at).is_none()
            };
            let is_one_list =
                has_scores(second) && !has_scores(key) && sheet.options.ids != IdMode::Text && !is_given;
            return if is_one_list {
                Err(lacks_keys(sheet))
            } else {
                Ok(Roles::new(Some(key), second, None))
            };
        }
        // After two ids, `target` is what a model was trained to predict.
        let has_targets = sheet.role(third) == Some(Role::Variant);
        let is_misnamed = sheet.is_named_as_measure(key)
            || sheet.is_named_as_measure(second)
            || (sheet.is_named_as_ids(third) && !has_targets);
        if is_misnamed || !sheet.profile(third).holds_numbers {
            return Err(undecided(sheet));
        }
        if (is_given || has_targets)
            && !sheet.columns_from(third + 1).any(|at| sheet.profile(at).has_fractions)
        {
            return Ok(Roles::new(Some(key), second, Some(third)));
        }
        let roles = with_scores(sheet, Some(key), second).ok();
        roles.filter(|roles| roles.first_place().score.is_some()).ok_or_else(|| undecided(sheet))
    }

    /// Chooses between pairs and wide rows, for a table that holds single values.
    fn pairs_or_wide(self) -> Result<Roles> {
        let sheet = self.sheet;
        if is_matrix(sheet, self.second) {
            fail!(
                "it seems to be a similarity matrix or a table of vectors, with lines such as {}; export each key's \
                 best ids",
                sheet.first_record()
            );
        }
        if !self.keys_repeat && (self.is_wide() || self.wide().first_place().score.is_some()) {
            return Ok(self.wide().with_proviso(Some(Proviso::NoKeyRepeats)));
        }
        if sheet.usual_width() > self.third + 1 && sheet.role(self.second) == Some(Role::Title) {
            return Err(undecided(sheet));
        }
        self.pairs()
    }

    /// Returns true if the lines look like wide rows, with an id in each column after the key.
    ///
    /// These columns must all hold ids of one sort, either codes or words. Something must also rule out pairs with
    /// scores: four or more columns, rows of different lengths, or names in a series.
    fn is_wide(self) -> bool {
        let Self { sheet, second, third, .. } = self;
        let may_be_ids = |at| {
            !sheet.profile(at).has_proper_fractions && (sheet.role(at).is_none() || sheet.is_named_as_ids(at))
        };
        // A column that at most half of the rows reach may hold either sort of id, since so few cells prove nothing.
        let is_alike = |at| {
            sheet.mostly(at, is_code) == sheet.mostly(second, is_code)
                || sheet.cells(at).len() * 2 <= sheet.rows.len()
        };
        let widest = sheet.greatest_width();
        let is_ragged = sheet.rows.iter().any(|row| row.len() > second && row.len() != widest);
        let is_series = stem_from(sheet, second).is_some_and(|stem| !stem.is_empty());
        let is_no_pair =
            widest > third + 1 || ((is_ragged || is_series) && !sheet.profile(third).has_fractions);
        widest > third && is_no_pair && sheet.columns_from(second).all(|at| may_be_ids(at) && is_alike(at))
    }
}

/// Returns the text before the numbers, if the names from the column `first` on are a numbered series.
fn stem_from(sheet: &Sheet, first: usize) -> Option<Vec<u8>> {
    let names: Vec<_> = sheet.columns.iter().skip(first).map(|column| &column.name).collect();
    stem_of_series(&names).map(Vec::from)
}

/// Returns true if the first column counts the rows from 0.
fn counts_rows(sheet: &Sheet) -> bool {
    sheet.rows.iter().enumerate().all(|(at, row)| *cell_at(row, 0) == *at.to_string().as_bytes())
}

/// Returns true if the first column only numbers the rows, as the index that pandas writes does, so that the key is in
/// the next column.
///
/// The column must have a name that is usual for row numbers. Even then it is the key itself if too few columns would be
/// left without it, if lists come right after it, or if the other columns are a numbered series of ids.
fn has_row_numbers(sheet: &Sheet) -> bool {
    if sheet.columns.len() < 3 || sheet.role(0) != Some(Role::RowNumber) || sheet.profile(1).holds_lists {
        return false;
    }
    let last = sheet.columns.len() - 1;
    let ends_with_scores = sheet.is_named_as_measure(last) || sheet.profile(last).has_proper_fractions;
    if stem_from(sheet, 1).is_some() && !sheet.profile(last).holds_lists {
        return (last == 2 && counts_rows(sheet) && sheet.has_repeats(1)) || (last == 3 && ends_with_scores);
    }
    last > 2 || !ends_with_scores
}
