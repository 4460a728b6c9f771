//! Finds the columns that the user has named with `COLUMNS`, and those of a file that `ROW` loads as one list.

use super::fields::likeliest_ids;
use super::named::columns_of_ids;
use super::roles::Roles;
use super::scores::with_scores;
use super::sheet::Sheet;
use reco_base::error::{Result, fail, quoted};
use reco_protocol::options::LayoutName;

/// Returns the roles that `COLUMNS` and `ROW` give, or `None` if the user gave neither. Fails if the file lacks a column
/// that is named, or if the columns do not fit together.
pub fn chosen_roles(sheet: &Sheet) -> Result<Option<Roles>> {
    let (key, names) = match (&sheet.options.columns[..], &sheet.options.row) {
        ([], None) => return Ok(None),
        ([], Some(_)) => return roles_of_one_list(sheet).map(Some),
        (names, Some(_)) => (None, names),
        ([key, names @ ..], None) => (Some(sheet.find(key)?), names),
    };
    if let Some(key) = key.filter(|&key| sheet.profile(key).is_json_list && sheet.columns[key].path.len() > 1)
    {
        fail!("its field {} holds a list, so it cannot be the key", quoted(sheet.name_of(key)));
    }
    if let [name] = names
        && let Some(ids) = ids_among_fields_of(name, sheet)
    {
        return with_scores(sheet, key, ids).map(Some);
    }
    let found = sheet.find_all(&sheet.options.columns)?.split_off(usize::from(key.is_some()));
    let lacks_score_lists = |ids, scores| {
        sheet.holds_lists_beside_numbers(key, ids) && sheet.parallel_lists(ids, scores).is_none()
    };
    Ok(Some(match (sheet.options.layout, &found[..]) {
        (_, []) => fail!("COLUMNS names no column of ids"),
        (Some(LayoutName::Wide), &[ids]) => Roles::wide(sheet, key, ids),
        (Some(LayoutName::Wide), _) => fail!("with LAYOUT WIDE, COLUMNS names only the key and the first id"),
        (None, &[ids, scores]) if lacks_score_lists(ids, scores) => fail!(
            "{} has a list of ids, but no list of as many scores; leave the scores out of COLUMNS, or add LAYOUT \
             PAIRS if that is one id",
            sheet.first_record()
        ),
        (_, [ids, scores @ ..]) => Roles::new(key, *ids, scores.first().copied()),
    }))
}

/// Returns the column of the ids if `name` is the name or the number of a JSON list of objects, as `recs` is in
/// `{"recs":[{"id":21,"score":0.9}]}`.
fn ids_among_fields_of(name: &str, sheet: &Sheet) -> Option<usize> {
    let mut outer: Vec<_> = sheet.columns.iter().filter_map(|column| column.path.first()).collect();
    outer.dedup();
    let numbered = name.parse::<usize>().ok().and_then(|number| outer.get(number.checked_sub(1)?));
    let prefix = format!("{}.", numbered.map_or(name, |name| name));
    let is_inside = |&at: &usize| sheet.columns[at].is_list && sheet.columns[at].name.starts_with(&prefix);
    likeliest_ids(&Vec::from_iter((0..sheet.columns.len()).filter(is_inside)), sheet)
}

/// Finds the ids and any scores in a file that has no keys.
fn roles_of_one_list(sheet: &Sheet) -> Result<Roles> {
    if sheet.options.layout == Some(LayoutName::Wide) {
        return Ok(Roles::wide(sheet, None, 0));
    }
    let ids = match columns_of_ids(sheet)[..] {
        [only] => Some(only),
        [] if sheet.has_header || sheet.width <= 2 => {
            likeliest_ids(&Vec::from_iter(sheet.columns_from(0).take(2)), sheet)
        }
        _ => None,
    };
    // Without a header, a second column that holds no scores may be what the user wants as the ids.
    match ids.map(|ids| with_scores(sheet, None, ids)).transpose()? {
        Some(roles) if sheet.has_header || sheet.width == 1 || roles.first_place().score.is_some() => {
            Ok(roles)
        }
        _ => fail!(
            "with ROW, it is not clear which column has the ids ({}); name that and any scores, as in COLUMNS \
             ids,scores",
            sheet.description()
        ),
    }
}
