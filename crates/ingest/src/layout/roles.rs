//! The roles that have been found for a table's columns, and the refusals for a table whose roles cannot be found.

use super::decided::Proviso;
use super::sheet::Sheet;
use crate::line::{Place, Places};
use crate::table::Table;
use reco_base::error::{Error, error, one_line};

/// The columns that hold a file's keys and its entries.
pub struct Roles {
    /// The column of the keys. It is `None` if the whole file is one row, as with `ROW`.
    pub key: Option<usize>,
    /// The columns of the ids and the scores. A single place may turn out to hold whole lists.
    pub places: Places,
    /// Whether the roles come from the values alone, and not from the user or the header.
    pub is_guessed: bool,
    pub proviso: Option<Proviso>,
}

impl Roles {
    pub fn new(key: Option<usize>, ids: usize, scores: Option<usize>) -> Self {
        Self { key, places: Places::One(Place { id: ids, score: scores }), is_guessed: false, proviso: None }
    }

    /// Makes the roles of a wide row that starts at the column `first`. Each id is followed by its score if every second
    /// column holds fractions.
    pub fn wide(sheet: &Sheet, key: Option<usize>, first: usize) -> Self {
        let alternates = (0..4).all(|at| sheet.profile(first + at).has_proper_fractions == (at % 2 == 1));
        let places = Places::Onward(Place { id: first, score: alternates.then_some(first + 1) });
        Self { key, places, is_guessed: false, proviso: None }
    }

    pub fn with_proviso(self, proviso: Option<Proviso>) -> Self {
        Self { proviso, ..self }
    }

    /// Returns the columns of the first entry.
    pub fn first_place(&self) -> Place {
        match &self.places {
            Places::One(place) | Places::Onward(place) => *place,
            Places::Listed(places) => places[0],
        }
    }
}

/// Makes the error for a table whose columns cannot be told apart. It gives no example with real columns, since a user
/// who copied a wrong one would load a wrong index.
pub fn undecided(sheet: &Sheet) -> Error {
    let may_be_ids = |at| {
        sheet.role(at).is_none() && !sheet.profile(at).has_proper_fractions && !sheet.profile(at).holds_lists
    };
    let may_be_wide = sheet.delimiter().is_some() && sheet.columns_from(0).all(may_be_ids);
    let or_wide = if may_be_wide { ", or add LAYOUT WIDE if each column after the key is an id" } else { "" };
    error!(
        "its columns cannot be told apart ({}); name those of the key, the ids and any scores, as in COLUMNS \
         key,ids,scores{or_wide}",
        sheet.description()
    )
}

/// Makes the error for a table whose key and ids are known, and whose scores are in doubt. It names a column of scores only
/// if one is `likely`.
pub fn undecided_scores(sheet: &Sheet, key: Option<usize>, ids: usize, likely: Option<usize>) -> Error {
    if !sheet.is_named_as_ids(ids) {
        return undecided(sheet);
    }
    let names: Vec<_> =
        key.into_iter().chain([ids]).chain(likely).map(|column| sheet.name_of(column)).collect();
    let otherwise = if likely.is_some() {
        "change its last column if the scores are elsewhere"
    } else {
        "add the scores to it if there are any"
    };
    error!(
        "it is not clear which column has the scores ({}); add COLUMNS {} but {otherwise}",
        sheet.description(),
        one_line(&names.join(","))
    )
}

/// Makes the error for a table that has ids and scores, but no keys.
pub fn lacks_keys(table: &Table) -> Error {
    error!(
        "it seems to be one list without a key, in lines such as {}; add ROW key to load it under that key",
        table.first_record()
    )
}
