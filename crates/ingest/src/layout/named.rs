//! Finds the columns of the key and the ids by the names in the header.
//!
//! The header decides if it names exactly two columns of ids. The key is then the one that comes first among a user, a
//! source, an item and what is recommended, so `item_id,user_id` and `recommended_sku,source_sku` both have it second.

use super::roles::{Roles, lacks_keys};
use super::scores::with_scores;
use super::series::series_roles;
use super::sheet::{Evidence, Sheet};
use crate::names::{Meaning, Role};
use crate::value::is_code;
use reco_base::error::Result;
use reco_protocol::options::LayoutName;

/// Returns the roles that the header gives, or `None` if it leaves them open. Fails if it shows that the file has no
/// keys, or leaves the scores in doubt.
pub fn named_roles(sheet: &Sheet) -> Result<Option<Roles>> {
    // The header is not believed if the lines have more columns than it names.
    let too_wide = sheet.rows.iter().filter(|row| row.len() > sheet.columns.len()).count();
    if !sheet.has_header || sheet.rows.is_empty() || too_wide * 10 > sheet.rows.len() {
        return Ok(None);
    }
    let series = series_roles(sheet);
    if series.is_some() || sheet.options.layout == Some(LayoutName::Wide) {
        return Ok(series);
    }
    match key_and_ids(sheet) {
        Some((key, ids)) if !sheet.profile(key).is_json_list || sheet.role(key) == Some(Role::Source) => {
            with_scores(sheet, Some(key), ids).map(Some)
        }
        None if sheet.options.layout.is_none() && is_one_list(sheet) => Err(lacks_keys(sheet)),
        _ => Ok(None),
    }
}

/// Returns the columns of the key and of the ids, if the names leave no doubt.
fn key_and_ids(sheet: &Sheet) -> Option<(usize, usize)> {
    let measure = (0..sheet.width).find(|&at| sheet.is_named_as_measure(at));
    let has_lists = |at| {
        let profile = sheet.profile(at);
        profile.is_json_list || (profile.evidence == Evidence::Certain && !profile.holds_numbers)
    };
    let may_be_ids = |&at: &usize| {
        sheet.role(at).is_none() && !sheet.profile(at).has_fractions && !sheet.cells(at).is_empty()
    };
    let unnamed: Vec<_> = sheet.columns_from(0).filter(may_be_ids).collect();

    let (one, other) = match (&columns_of_ids(sheet)[..], &unnamed[..]) {
        (&[only], &[lists, ..]) if has_lists(lists) && !has_lists(only) && !sheet.has_points(lists) => {
            return Some((only, lists));
        }
        (&[only], _) => (only, partner_of(only, unnamed.first().copied(), sheet)?),
        // Unless a column of scores shows that the lines are pairs, lists under an unusual name may be the ids.
        (&[_, _], _) if measure.is_none() && unnamed.iter().any(|&at| has_lists(at)) => return None,
        // In `kunde,item,score,sku`, the key has an unusual name, and what follows the score is a further fact.
        (&[one, other], &[first, ..]) if first < one && measure.is_some_and(|at| one < at && at < other) => {
            return None;
        }
        // A user and a session are not a key and ids, if the table has any other column that may hold the ids.
        (&[one, other], _)
            if sheet.role(one).max(sheet.role(other)) <= Some(Role::Order)
                && has_other_ids(sheet, &unnamed) =>
        {
            return None;
        }
        (&[one, other], _) => (one, other),
        _ => return None,
    };
    let (one, other) = (one.min(other), one.max(other));
    let is_reversed = match (sheet.profile(one).holds_lists, sheet.profile(other).holds_lists) {
        (true, false) => true,
        (false, true) => false,
        // Between spaces, `Similar items` is a title.
        _ if sheet.delimiter() == Some(b' ') && sheet.role(one) == Some(Role::Entry) => false,
        _ => comes_before(sheet, other, one),
    };
    Some(if is_reversed { (other, one) } else { (one, other) })
}

fn has_other_ids(sheet: &Sheet, unnamed: &[usize]) -> bool {
    !unnamed.is_empty() || (0..sheet.width).any(|at| sheet.role(at) == Some(Role::Id))
}

/// Returns the column that goes with the `only` one that surely holds ids. It is one with a loose name, such as `anime_id`,
/// `id` or `category`, or else a title. But it must not be one that an `unnamed` column could stand in for.
fn partner_of(only: usize, unnamed: Option<usize>, sheet: &Sheet) -> Option<usize> {
    let mut loose: Vec<_> = (0..sheet.width).filter(|&at| at != only && sheet.is_named_as_ids(at)).collect();
    let names_a_thing =
        |&at: &usize| sheet.columns[at].meaning == Some(Meaning { role: Role::Id, is_loose: false });
    if loose.iter().any(names_a_thing) {
        loose.retain(names_a_thing);
    } else if let Some(title) = title_of_items(sheet).filter(|_| sheet.role(only) <= Some(Role::Order)) {
        return unnamed.is_none_or(|unnamed| unnamed > title).then_some(title);
    }
    match loose[..] {
        // Beside ids that never repeat, a category is a fact about each of them.
        [group] if sheet.role(group) == Some(Role::Group) && group > only && !sheet.has_repeats(only) => None,
        [partner] => unnamed.is_none().then_some(partner),
        _ => None,
    }
}

/// Returns true if the table has scores, no second column that may hold ids, and no column that repeats as keys would.
fn is_one_list(sheet: &Sheet) -> bool {
    let Some(scores) = (0..sheet.width).find(|&at| sheet.is_named_as_measure(at)) else { return false };
    let first = usize::from(sheet.role(0) == Some(Role::RowNumber));
    let ids: Vec<_> = (0..sheet.width)
        .filter(|&at| sheet.is_named_as_ids(at) && (at == first || sheet.role(at) != Some(Role::Group)))
        .collect();
    let may_be_ids = |at| sheet.role(at).is_none() && (at <= first + 1 || sheet.mostly(at, is_code));
    let may_be_keys = |at| !sheet.is_named_as_measure(at) && sheet.has_repeats(at);
    ids.len() + (0..scores).filter(|&at| may_be_ids(at)).count() < 2
        && !ids.iter().chain([&scores]).any(|&at| sheet.profile(at).holds_lists)
        && !ids.into_iter().chain([0, first]).any(may_be_keys)
}

/// Returns the columns whose names surely stand for ids, which `id`, `anime_id` and `category` do not.
pub fn columns_of_ids(sheet: &Sheet) -> Vec<usize> {
    let is_sure = |meaning: Meaning| !meaning.is_loose && !matches!(meaning.role, Role::Id | Role::Group);
    (0..sheet.width)
        .filter(|&at| sheet.is_named_as_ids(at) && sheet.columns[at].meaning.is_some_and(is_sure))
        .collect()
}

/// Returns true if, of two columns of ids, the column `one` is the key wherever it stands.
pub fn comes_before(sheet: &Sheet, one: usize, other: usize) -> bool {
    match (sheet.role(one), sheet.role(other)) {
        (Some(one), Some(Role::Entry)) => one < Role::Entry && columns_of_ids(sheet).contains(&other),
        (Some(one), Some(Role::Item | Role::Variant | Role::Id)) => one <= Role::Source,
        _ => false,
    }
}

/// Returns the column that names the items, as `title` and `product_name` do and a bare `name` may not.
fn title_of_items(sheet: &Sheet) -> Option<usize> {
    sheet
        .columns
        .iter()
        .position(|column| column.meaning == Some(Meaning { role: Role::Title, is_loose: false }))
}
