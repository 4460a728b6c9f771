//! Finds the column that holds the scores of a column of ids.

use super::decided::Proviso;
use super::roles::{Roles, undecided_scores};
use super::sheet::{MOST_EXAMINED, Sheet};
use crate::names::Role;
use reco_base::error::Result;
use reco_base::number;
use reco_core::index::EntryOrder;

/// The fewest steps from one number to the next that show, if none rises, that lists of integers are scores.
const FEWEST_FALLING_STEPS: usize = 4;

/// Completes the roles of a table whose key and ids are known. A column that is named as a score is taken first, and then
/// one whose place and values make it likely. Fails if a column may or may not hold the scores.
pub fn with_scores(sheet: &Sheet, key: Option<usize>, ids: usize) -> Result<Roles> {
    let take = |scores| Ok(Roles::new(key, ids, scores));
    let are_lists = sheet.holds_lists_beside_numbers(key, ids);
    if are_lists && sheet.profile(ids).is_scored {
        return take(None);
    }
    let is_other = |&at: &usize| Some(at) != key && at != ids && sheet.role(at) != Some(Role::RowNumber);
    let others: Vec<_> =
        (0..sheet.width).filter(is_other).filter(|&at| !sheet.cells(at).is_empty()).collect();

    let named = named_scores(sheet, ids, are_lists, &others);
    let is_order_given = sheet.options.is_order_given;
    match named[..] {
        [best, rival, ..]
            if sheet.columns[best].meaning == sheet.columns[rival].meaning && !is_order_given =>
        {
            return Err(undecided_scores(sheet, key, ids, Some(best)));
        }
        [best, ..] if sheet.role(best) < Some(Role::Count) || is_order_given => return take(Some(best)),
        _ => {}
    }

    // What is left are counts, ranks and columns with unusual names. A time serves only if there is nothing else.
    let is_parallel = |at| sheet.parallel_lists(ids, at).is_some();
    let is_unnamed =
        |at| sheet.role(at).is_none() || (others == [at] && at > ids && sheet.role(at) == Some(Role::Time));
    let has_single_numbers =
        |at| !are_lists && sheet.profile(at).holds_numbers && !sheet.profile(at).is_json_list;
    let mut unnamed: Vec<_> = others.iter().copied().take(MOST_EXAMINED).collect();
    unnamed.retain(|&at| is_unnamed(at) && (has_single_numbers(at) || is_parallel(at)));
    let mut with_fractions = unnamed.clone();
    with_fractions.retain(|&at| sheet.has_points(at));

    // Pairs usually have their score right after the id.
    let next = ids.max(key.unwrap_or(0)) + 1;
    match (&unnamed[..], &with_fractions[..], named.first().copied()) {
        ([], _, named) => take(named),
        (_, _, Some(named)) if named == next => take(Some(named)),
        (_, &[first, ref rivals @ ..], _)
            if first == next && (rivals.is_empty() || sheet.role(ids).is_some()) =>
        {
            take(Some(next))
        }
        (&[only], [_], None) if are_lists || others == [only] => take(Some(only)),
        (&[only], _, None)
            if is_parallel(only) && (is_order_given || are_surely_scores(sheet, ids, only)) =>
        {
            take(Some(only))
        }
        (&[only], _, None) if !is_parallel(only) && others == [only] => {
            let may_be_ids =
                sheet.delimiter().is_some() && key.is_some() && !is_order_given && sheet.role(only).is_none();
            Ok(Roles::new(key, ids, Some(only)).with_proviso(may_be_ids.then_some(Proviso::KeysRepeat)))
        }
        (_, likely, named) => Err(undecided_scores(sheet, key, ids, likely.first().copied().or(named))),
    }
}

/// Returns those of the `others` that are named as scores or ranks and suit the `ids`, best first. Such a column counts even
/// if its values are broken, so that its lines are reported as bad.
fn named_scores(sheet: &Sheet, ids: usize, are_lists: bool, others: &[usize]) -> Vec<usize> {
    let (order, is_rank) = (sheet.options.shaping.order, |at| sheet.role(at) == Some(Role::Rank));
    let suits = |at| {
        let is_json_list = sheet.profile(at).is_json_list;
        let are_lists_too = sheet.profile(at).holds_lists && is_json_list == sheet.profile(ids).is_json_list;
        if are_lists { are_lists_too || sheet.parallel_lists(ids, at).is_some() } else { !is_json_list }
    };
    let mut named: Vec<_> =
        others.iter().copied().filter(|&at| sheet.is_named_as_measure(at)).take(MOST_EXAMINED).collect();
    // Under `KEEPORDER`, ranks would be stored as scores with the worst the highest.
    named.retain(|&at| suits(at) && !(order == EntryOrder::Kept && is_rank(at)));
    // A rating or a count after a rank is likely to be a fact about the item, and not what it was ranked by.
    let first_rank = named.iter().copied().find(|&at| is_rank(at));
    named.retain(|&at| {
        is_rank(at) || sheet.role(at) < Some(Role::Rating) || first_rank.is_none_or(|rank| at < rank)
    });
    named.sort_by_key(|&at| {
        (!(order == EntryOrder::LowestFirst && is_rank(at)), sheet.role(at), sheet.columns[at].meaning)
    });
    named
}

/// Returns true if lists of integers are the scores of the `ids`, and not other ids such as those already seen. They are if
/// each shares a JSON object with its id, or if they never rise, and are too many for that to be chance.
fn are_surely_scores(sheet: &Sheet, ids: usize, scores: usize) -> bool {
    let numbers = |list: &[u8]| list.split(|byte| !byte.is_ascii_digit()).filter_map(number::parse).collect();
    let lists: Vec<Vec<f64>> = sheet.cells(scores).into_iter().map(numbers).collect();
    let steps: usize = lists.iter().map(|list| list.len().saturating_sub(1)).sum();
    sheet.share_an_object(ids, scores)
        || (steps >= FEWEST_FALLING_STEPS && lists.iter().all(|list| list.is_sorted_by(|a, b| a >= b)))
}
