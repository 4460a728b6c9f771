//! Guesses the roles of JSON fields whose names leave them open: the key comes first, then the ids, and then any scores.

use super::decided::Proviso;
use super::roles::{Roles, undecided};
use super::scores::with_scores;
use super::sheet::Sheet;
use crate::names::Role;
use reco_base::error::{Result, fail};

/// Returns the roles of the fields by their order. Fails if another field could hold the ids just as well.
pub fn roles_in_written_order(sheet: &Sheet) -> Result<Roles> {
    if sheet.width < 2 {
        fail!("its first {} lines have no field of ids; put a line with ids among them", sheet.records.len());
    }
    let (lists, scalars): (Vec<_>, Vec<_>) = (0..sheet.width).partition(|&at| sheet.columns[at].is_list);
    let candidates = if lists.is_empty() { &scalars[1..] } else { &lists[..] };
    // pandas puts a named index last in a Parquet file, so the only field that is not a list is the key wherever it stands.
    let (key, ids) = match (&scalars[..], likeliest_ids(candidates, sheet)) {
        (&[key @ 0, ..] | &[key], Some(ids)) if !sheet.is_named_as_measure(key) => (key, ids),
        _ => return Err(undecided(sheet)),
    };
    let roles = with_scores(sheet, Some(key), ids)?;

    let scores = roles.first_place().score;
    let is_a_rival = |&other: &usize| {
        let is_spoken_for = sheet.share_an_object(ids, other) || Some(other) == scores;
        let follows_a_pair = lists.is_empty() && scores.is_some_and(|scores| other > scores);
        let may_be_ids = sheet.role(other).is_none_or(|role| role.is_id() || role == Role::Title);
        may_be_ids && !is_spoken_for && !follows_a_pair && !sheet.cells(other).is_empty()
    };
    if candidates.iter().any(is_a_rival) {
        return Err(undecided(sheet));
    }
    Ok(roles.with_proviso((scalars.len() > 1).then_some(Proviso::FewListsAreReplaced)))
}

/// Returns the first of these columns that is named as ids or, failing that, that may hold some.
pub fn likeliest_ids(columns: &[usize], sheet: &Sheet) -> Option<usize> {
    let may_be_ids = |at| {
        sheet.role(at).is_none_or(|role| role.is_id() || role == Role::Title)
            && !sheet.profile(at).has_proper_fractions
    };
    columns
        .iter()
        .find(|&&at| sheet.is_named_as_ids(at) && sheet.role(at) != Some(Role::Group))
        .or_else(|| columns.iter().find(|&&at| may_be_ids(at)))
        .copied()
}
