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
        Some((key, ids)) if !sheet.profile(key).is_json_list => with_scores(sheet, Some(key), ids).map(Some),
        None if sheet.options.layout.is_none() && is_one_list(sheet) => Err(lacks_keys(sheet)),
        _ => Ok(None),
    }
}

/// Returns the columns of the key and of the ids, if the names leave no doubt.
fn key_and_ids(sheet: &Sheet) -> Option<(usize, usize)> {
    let holds_lists = |at| sheet.profile(at).holds_lists;
    let (first, measure) = (first_column(sheet), (0..sheet.width).find(|&at| sheet.is_named_as_measure(at)));
    // Unless a column of scores shows that the lines are pairs, lists under an unusual name are likely to be the ids.
    let has_lists = |at| sheet.profile(at).evidence == Evidence::Certain && !sheet.profile(at).holds_numbers;
    let mut unnamed_lists =
        sheet.columns_from(0).filter(|&at| measure.is_none() && sheet.role(at).is_none() && has_lists(at));

    match columns_of_ids(sheet)[..] {
        [one, other] => {
            // In `kunde,item,score,source`, the key has an unusual name, and what follows the score is a further fact.
            let follows_the_score = measure.is_some_and(|at| first + 1 < at && at < other);
            if sheet.role(first).is_none() && (follows_the_score || !is_surely_ids(sheet, other)) {
                return None;
            }
            let is_reversed = match (holds_lists(one), holds_lists(other)) {
                (true, false) => true,
                (false, true) => false,
                _ if unnamed_lists.next().is_some() => return None,
                // Between spaces, `Similar items` is a title.
                _ if sheet.delimiter() == Some(b' ') && sheet.role(one) == Some(Role::Entry) => false,
                _ => comes_before(sheet.role(other), sheet.role(one)),
            };
            Some(if is_reversed { (other, one) } else { (one, other) })
        }
        [only] if !holds_lists(only) => match (unnamed_lists.next(), unnamed_lists.next()) {
            (Some(lists), None) => Some((only, lists)),
            _ if sheet.role(only) <= Some(Role::Order) => Some((only, title_of_items(sheet)?)),
            _ => None,
        },
        _ => None,
    }
}

/// Returns true if the table has scores, no second column that may hold ids, and no column that repeats as keys would.
fn is_one_list(sheet: &Sheet) -> bool {
    let Some(scores) = (0..sheet.width).find(|&at| sheet.is_named_as_measure(at)) else { return false };
    let (ids, first) = (columns_of_ids(sheet), first_column(sheet));
    let may_be_ids = |at| sheet.role(at).is_none() && (at <= first + 1 || sheet.mostly(at, is_code));
    let may_be_keys = |at| !sheet.is_named_as_measure(at) && sheet.has_repeats(at);
    ids.len() < 2
        && !ids.iter().chain([&scores]).any(|&at| sheet.profile(at).holds_lists)
        && !(0..scores).any(may_be_ids)
        && !ids.into_iter().chain([0, first]).any(may_be_keys)
}

/// Returns the first column that does not number the rows.
fn first_column(sheet: &Sheet) -> usize {
    usize::from(sheet.role(0) == Some(Role::RowNumber))
}

/// Returns the columns that are named as ids. Those with loose names, such as `id` or `category`, count only if fewer than
/// two have sure ones.
pub fn columns_of_ids(sheet: &Sheet) -> Vec<usize> {
    let all = || (0..sheet.width).filter(|&at| sheet.is_named_as_ids(at));
    let sure: Vec<_> = all().filter(|&at| is_surely_ids(sheet, at)).collect();
    if sure.len() >= 2 { sure } else { all().collect() }
}

fn is_surely_ids(sheet: &Sheet, column: usize) -> bool {
    sheet.columns[column].meaning.is_some_and(|meaning| !meaning.is_loose && meaning.role != Role::Group)
}

/// Returns true if, of two columns of ids, the one with the role `one` is the key wherever it stands.
pub fn comes_before(one: Option<Role>, other: Option<Role>) -> bool {
    match (one, other) {
        (Some(one), Some(Role::Entry)) => one < Role::Entry,
        (Some(one), Some(Role::Item | Role::Variant | Role::Id)) => one <= Role::Source,
        _ => false,
    }
}

/// Returns the column that names the items, as `title` and `product_name` do and a bare `name` may not.
pub fn title_of_items(sheet: &Sheet) -> Option<usize> {
    sheet
        .columns
        .iter()
        .position(|column| column.meaning == Some(Meaning { role: Role::Title, is_loose: false }))
}
