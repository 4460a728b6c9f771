//! Finds the columns of the key and the ids by the names in the header.
//!
//! The header decides if it names exactly two columns of ids. The key is then the one that comes first among a user, a
//! source, an item and what is recommended, so `item_id,user_id` and `recommended_sku,source_sku` both have it second.

use super::profile::{Evidence, evidence_of_lists, holds_lists, holds_numbers};
use super::roles::{Roles, lacks_keys};
use super::scores::{MOST_EXAMINED, role_in_index, with_scores};
use super::series::series_roles;
use crate::names::Role;
use crate::options::ReadOptions;
use crate::table::Table;
use crate::value::is_code;
use reco_base::error::Result;
use reco_protocol::options::LayoutName;

/// Returns the roles that the header gives, or `None` if it leaves them open. Fails if it shows that the file has no
/// keys, or leaves the scores in doubt.
pub fn named_roles(table: &Table, options: &ReadOptions) -> Result<Option<Roles>> {
    // The header is not believed if the lines have more columns than it names.
    let too_wide = table.rows.iter().filter(|row| row.len() > table.columns.len()).count();
    if !table.has_header || table.rows.is_empty() || too_wide * 10 > table.rows.len() {
        return Ok(None);
    }
    if let Some(roles) = series_roles(table, options) {
        return Ok(Some(roles));
    }
    let role = |column| role_in_index(table, column);
    let with_role =
        |test: fn(Option<Role>) -> bool| (0..table.columns.len()).filter(move |&at| test(role(at)));
    let unknown: Vec<_> = with_role(|role| role.is_none()).take(MOST_EXAMINED).collect();
    let measure = with_role(|role| role.is_some_and(Role::is_measure)).next();
    let has_lists = |at: usize| evidence_of_lists(table, at, options) == Evidence::Certain;
    let unknown_lists: Vec<_> =
        unknown.iter().copied().filter(|&at| has_lists(at) && !holds_numbers(table, at)).collect();
    let first = usize::from(role(0) == Some(Role::RowNumber));

    let (key, ids) = match columns_of_ids(table)[..] {
        _ if options.layout == Some(LayoutName::Wide) => return Ok(None),
        // In `kunde,item,score,source`, the key has an unusual name, and what follows the score is a further fact.
        [_, other]
            if unknown.contains(&first)
                && (!is_sure(table, other) || measure.is_some_and(|at| at < other && at > first + 1)) =>
        {
            return Ok(None);
        }
        [one, other] if holds_lists(table, one) != holds_lists(table, other) => {
            if holds_lists(table, one) {
                (other, one)
            } else {
                (one, other)
            }
        }
        [_, _] if !unknown_lists.is_empty() && measure.is_none() => return Ok(None),
        // Between spaces, `Similar items` is a title.
        [one, other] if table.delimiter() == Some(b' ') && role(one) == Some(Role::Entry) => (one, other),
        [one, other] if comes_before(role(other), role(one)) => (other, one),
        [one, other] => (one, other),
        [only] if holds_lists(table, only) => return Ok(None),
        [only] if unknown_lists.len() == 1 && measure.is_none() => (only, unknown_lists[0]),
        [only]
            if role(only) <= Some(Role::Order)
                && let Some(title) = title_of_items(table) =>
        {
            (only, title)
        }
        [] | [_] => {
            // The table is one list if it has scores, no column that may be a second one of ids, and nothing repeats.
            let may_be_ids = |&at: &usize| {
                at == first || (Some(at) < measure && (at == first + 1 || table.mostly(at, is_code)))
            };
            let may_be_keys = |at: usize| !role(at).is_some_and(Role::is_measure) && table.has_repeats(at);
            let is_one_list = measure.is_some_and(|at| !holds_lists(table, at))
                && !unknown.iter().any(may_be_ids)
                && !columns_of_ids(table).into_iter().chain([0, first]).any(may_be_keys);
            return if is_one_list && options.layout.is_none() { Err(lacks_keys(table)) } else { Ok(None) };
        }
        _ => return Ok(None),
    };
    if table.columns[key].is_list {
        return Ok(None);
    }
    with_scores(table, Some(key), ids, options).map(Some)
}

/// Returns the columns that are named as ids. Those with loose names, such as `id` or `category`, count only if fewer than
/// two have sure ones.
pub fn columns_of_ids(table: &Table) -> Vec<usize> {
    let all = || (0..table.columns.len()).filter(|&at| role_in_index(table, at).is_some_and(Role::is_id));
    let sure: Vec<_> = all().filter(|&at| is_sure(table, at)).collect();
    if sure.len() >= 2 { sure } else { all().collect() }
}

fn is_sure(table: &Table, column: usize) -> bool {
    table.columns[column].meaning.is_some_and(|meaning| !meaning.is_loose && meaning.role != Role::Group)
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
pub fn title_of_items(table: &Table) -> Option<usize> {
    table.columns.iter().position(|column| {
        column.meaning.is_some_and(|meaning| meaning.role == Role::Title && !meaning.is_loose)
    })
}
