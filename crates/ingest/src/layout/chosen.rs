//! Finds the columns that the user has named with `COLUMNS`, and those of a file that `ROW` loads as one list.

use super::guessed::wide_places;
use super::named::{columns_of_ids, title_of_items};
use super::profile::{has_proper_fractions, holds_lists_beside_numbers, parallel_lists};
use super::roles::Roles;
use super::scores::{role_in_index, with_scores};
use crate::names::Role;
use crate::options::ReadOptions;
use crate::table::Table;
use crate::value::is_digits;
use reco_base::error::{Result, fail, quoted};
use reco_protocol::options::LayoutName;

/// Returns the roles that `COLUMNS` and `ROW` give, or `None` if the user gave neither. Fails if the file lacks a column
/// that is named, or if the columns do not fit together.
pub fn chosen_roles(table: &Table, options: &ReadOptions) -> Result<Option<Roles>> {
    let (key_name, names) = match (&options.columns[..], &options.row) {
        ([], None) => return Ok(None),
        ([], Some(_)) => return roles_of_one_list(table, options).map(Some),
        (names, Some(_)) => (None, names),
        ([key, names @ ..], None) => (Some(key), names),
    };
    let key = key_name.map(|name| table.find(name)).transpose()?;
    if let [name] = names
        && let Some(ids) = ids_among_fields_of(name, table)
    {
        return with_scores(table, key, ids, options).map(Some);
    }
    let found = table.find_all(&options.columns)?;
    let (ids, scores) =
        (found[usize::from(key.is_some())], found.get(usize::from(key.is_some()) + 1).copied());
    if let Some(key) = key.filter(|&key| table.columns.get(key).is_some_and(|key| key.is_list)) {
        fail!(
            "its field {} holds a list, so it cannot be the key that COLUMNS names first",
            quoted(table.name_of(key))
        );
    }
    let mut roles = Roles::new(key, ids, scores);
    match (options.layout, scores) {
        (Some(LayoutName::Wide), Some(_)) => {
            fail!("with LAYOUT WIDE, COLUMNS names only the key and the first id")
        }
        (Some(LayoutName::Wide), None) => roles.places = wide_places(table, ids),
        (None, Some(scores))
            if holds_lists_beside_numbers(table, key, ids, options)
                && parallel_lists(table, ids, scores, options).is_none() =>
        {
            fail!(
                "{} has a list of ids, but no list of as many scores; leave the scores out of COLUMNS, or add LAYOUT PAIRS if that is one id",
                table.first_record()
            )
        }
        _ => {}
    }
    Ok(Some(roles))
}

/// Returns the column of the ids if `name` is the name or the number of a JSON list of objects, as `recs` is in
/// `{"recs":[{"id":21,"score":0.9}]}`.
fn ids_among_fields_of(name: &str, table: &Table) -> Option<usize> {
    let mut outer: Vec<_> = table.columns.iter().filter_map(|column| column.path.first()).collect();
    outer.dedup();
    let name = if is_digits(name.as_bytes()) {
        outer.get(name.parse::<usize>().ok()?.checked_sub(1)?)?
    } else {
        name
    };
    let is_inside =
        |&at: &usize| table.columns[at].is_list && table.columns[at].name.starts_with(&format!("{name}."));
    likeliest_ids((0..table.columns.len()).filter(is_inside), table)
}

/// Returns the first of these columns that is named as ids or, failing that, that does not hold scores or row numbers.
pub fn likeliest_ids(columns: impl Iterator<Item = usize> + Clone, table: &Table) -> Option<usize> {
    let role = |column| role_in_index(table, column);
    let may_be_ids = |&at: &usize| {
        !role(at).is_some_and(|role| role.is_measure() || role == Role::RowNumber)
            && !has_proper_fractions(table, at)
    };
    columns
        .clone()
        .find(|&at| role(at).is_some_and(Role::is_id))
        .or_else(|| columns.into_iter().find(may_be_ids))
}

/// Finds the ids and any scores in a file that has no keys.
fn roles_of_one_list(table: &Table, options: &ReadOptions) -> Result<Roles> {
    if options.layout == Some(LayoutName::Wide) {
        return Ok(Roles { places: wide_places(table, 0), ..Roles::new(None, 0, None) });
    }
    let width = table.columns.len();
    let ids = match columns_of_ids(table)[..] {
        [only] => Some(only),
        [] => title_of_items(table).or(likeliest_ids(0..width, table).filter(|_| width <= 2)),
        _ => None,
    };
    let roles = ids.map(|ids| with_scores(table, None, ids, options)).transpose()?;
    // Without a header, a second column that holds no scores may be what the user wants as the ids.
    match roles.filter(|roles| table.has_header || width == 1 || roles.first_place().score.is_some()) {
        Some(roles) => Ok(roles),
        None => fail!(
            "with ROW, it is not clear which column has the ids ({}); name that and any scores, as in COLUMNS ids,scores",
            table.description()
        ),
    }
}
