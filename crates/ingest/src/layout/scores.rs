//! Finds the column that holds the scores of a column of ids.

use super::decided::Proviso;
use super::profile::{
    has_fractions, has_proper_fractions, holds_lists, holds_lists_beside_numbers, holds_numbers,
    parallel_lists,
};
use super::roles::{Roles, undecided_scores};
use super::syntax::{scoring_of, syntax_of};
use crate::line::Scoring;
use crate::names::Role;
use crate::options::ReadOptions;
use crate::table::Table;
use reco_base::error::Result;
use reco_base::number;
use reco_core::index::EntryOrder;

/// The most columns that are examined for their values. A very wide file is judged by its first ones.
pub const MOST_EXAMINED: usize = 32;

/// Returns the role of a column in an index file, where some names mean what they do not in a log of events.
pub fn role_in_index(table: &Table, column: usize) -> Option<Role> {
    let has_other_ids =
        || (0..table.columns.len()).filter(|&at| table.role(at).is_some_and(Role::is_id)).count() > 1;
    match table.role(column)? {
        Role::Order if table.columns[column].name.eq_ignore_ascii_case("order") && column > 0 => {
            Some(Role::Rank)
        }
        Role::Prediction if has_other_ids() || has_proper_fractions(table, column) => Some(Role::Prediction),
        Role::Prediction => Some(Role::Entry),
        role => Some(role),
    }
}

/// Completes the roles of a table whose key and ids are known. A column that is named as a score is taken first, and then
/// one whose place and values make it likely. Fails if a column may or may not hold the scores.
pub fn with_scores(table: &Table, key: Option<usize>, ids: usize, options: &ReadOptions) -> Result<Roles> {
    let take = |scores| Ok(Roles::new(key, ids, scores));
    let lists = table.cells(ids);
    let syntax = syntax_of(&lists, options);
    let are_lists = holds_lists_beside_numbers(table, key, ids, options);
    if are_lists && scoring_of(&lists, syntax, None) == Scoring::Required {
        return take(None);
    }

    let role = |column| role_in_index(table, column);
    let is_parallel = |column| parallel_lists(table, ids, column, options).is_some();
    let is_list = |column: usize| table.columns[column].is_list;
    let fits = |column: usize| {
        (!are_lists && !is_list(column) && holds_numbers(table, column)) || is_parallel(column)
    };
    let others =
        || (0..table.columns.len()).filter(|&at| Some(at) != key && at != ids && !table.cells(at).is_empty());

    // A column that is named as a score counts even if its values are broken, so that its lines are reported as bad.
    let mut named: Vec<_> =
        others().filter(|&at| role(at).is_some_and(Role::is_measure)).take(MOST_EXAMINED).collect();
    named.retain(|&at| {
        if are_lists {
            is_parallel(at) || (holds_lists(table, at) && is_list(at) == is_list(ids))
        } else {
            !is_list(at)
        }
    });
    named.retain(|&at| options.shaping.order != EntryOrder::Kept || role(at) != Some(Role::Rank));
    let is_ascending = options.shaping.order == EntryOrder::LowestFirst;
    let preference =
        |&at: &usize| (!(is_ascending && role(at) == Some(Role::Rank)), role(at), table.columns[at].meaning);
    named.sort_by_key(preference);
    match named[..] {
        [best, rival, ..] if preference(&best) == preference(&rival) && !options.is_order_given => {
            return Err(undecided_scores(table, key, ids, Some(best)));
        }
        [best, ..] if role(best) < Some(Role::Count) || is_ascending => return take(Some(best)),
        _ => {}
    }

    // What is left are counts, ranks and columns with unusual names. Pairs usually have their score right after the id.
    let is_alone = others().filter(|&at| role(at) != Some(Role::RowNumber)).count() == 1;
    let may_be_scores =
        |&at: &usize| role(at).is_none() || (is_alone && role(at) == Some(Role::Time) && at > ids);
    let unnamed: Vec<_> = others().take(MOST_EXAMINED).filter(may_be_scores).filter(|&at| fits(at)).collect();
    let are_fractions = |at: usize| {
        has_fractions(table, at)
            || (is_parallel(at) && table.cells(at).iter().any(|list| list.contains(&b'.')))
    };
    let next = ids.max(key.unwrap_or(0)) + 1;
    let has_a_rival = unnamed.iter().any(|&at| at != next && are_fractions(at)) && table.role(ids).is_none();
    match (&unnamed[..], named.first()) {
        ([], named) => take(named.copied()),
        (_, Some(&named)) if named == next => take(Some(named)),
        _ if unnamed.contains(&next) && are_fractions(next) && !has_a_rival => take(Some(next)),
        (&[only], None) if are_fractions(only) && (is_alone || are_lists) => take(Some(only)),
        (&[only], None)
            if is_parallel(only) && (options.is_order_given || are_surely_scores(table, ids, only)) =>
        {
            take(Some(only))
        }
        (&[only], None) if is_alone && !is_parallel(only) => {
            let may_be_ids = table.delimiter().is_some()
                && key.is_some()
                && !options.is_order_given
                && role(only).is_none();
            Ok(Roles {
                proviso: may_be_ids.then_some(Proviso::KeysRepeat),
                ..Roles::new(key, ids, Some(only))
            })
        }
        _ => Err(undecided_scores(
            table,
            key,
            ids,
            unnamed.iter().copied().find(|&at| are_fractions(at)).or(named.first().copied()),
        )),
    }
}

/// Returns true if lists of integers are the scores of the `ids`, and not other ids such as those already seen. They are if
/// each shares a JSON object with its id, or if they never rise, and are too many for that to be chance.
fn are_surely_scores(table: &Table, ids: usize, scores: usize) -> bool {
    let parent = |column: usize| table.columns[column].path.split_last().map(|(_, parent)| parent);
    let steps = table.cells(scores).into_iter().flat_map(|list| {
        let numbers: Vec<_> = list.split(|byte| !byte.is_ascii_digit()).filter_map(number::parse).collect();
        numbers.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>()
    });
    let steps: Vec<_> = steps.collect();
    (parent(ids) == parent(scores) && parent(ids).is_some_and(|parent| !parent.is_empty()))
        || (steps.len() >= 4 && steps.iter().all(|&step| step <= 0.0))
}
