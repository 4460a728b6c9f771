//! Recognises a wide file by a header that numbers its columns, such as `user,rec1,rec2` or `item,id1,score1,id2,score2`.

use super::decided::Proviso;
use super::profile::has_proper_fractions;
use super::roles::Roles;
use super::scores::role_in_index;
use crate::line::{Place, Places};
use crate::names::Role;
use crate::options::ReadOptions;
use crate::table::{MOST_COLUMNS, Table};
use reco_protocol::options::LayoutName;
use std::collections::BTreeMap;

/// Returns the roles of a table whose header has a series of columns of ids, and perhaps one of their scores. The entries
/// go by the numbers in the names, so `rec10` follows `rec9` even if the columns were sorted as text.
pub fn series_roles(table: &Table, options: &ReadOptions) -> Option<Roles> {
    if !matches!(options.layout, None | Some(LayoutName::Wide | LayoutName::Json))
        || table.columns.len() >= MOST_COLUMNS
    {
        return None;
    }
    let all = all_series(table);
    let role = |series: &[usize]| table.role(series[0]);
    let has_fractions =
        |series: &[usize]| series.iter().take(3).any(|&column| has_proper_fractions(table, column));
    let is_of_scores = |series: &[usize]| {
        has_fractions(series)
            || role(series)
                .is_some_and(|role| role.is_measure() && role != Role::Rank && role != Role::Prediction)
    };
    // Ids are preferred to series with unusual names, and those to titles.
    let preference =
        |series: &&Vec<usize>| (!role(series).is_some_and(Role::is_id), role(series).is_some(), series[0]);
    let ids = all.iter().filter(|series| !is_of_scores(series)).min_by_key(preference)?;
    let scores =
        all.iter().filter(|series| is_of_scores(series) && series.len() == ids.len()).min_by_key(preference);

    let others: Vec<_> =
        (0..table.columns.len()).filter(|column| !all.iter().any(|series| series.contains(column))).collect();
    let of_others = |test: fn(Option<Role>) -> bool| {
        others.iter().copied().filter(move |&at| test(role_in_index(table, at)))
    };
    let named_keys: Vec<_> = of_others(|role| role.is_some_and(Role::is_id)).collect();
    let key = match named_keys[..] {
        [only] => only,
        [] => of_others(|role| role != Some(Role::RowNumber)).next().or(others.first().copied())?,
        _ => return None,
    };
    // The two columns `item1,item2` are a pair if a score follows them, or if only row numbers stand before them.
    let has_a_score = of_others(|role| role.is_some_and(Role::is_measure)).next().is_some()
        || others.iter().any(|&at| at != key && has_proper_fractions(table, at));
    let may_be_a_pair =
        has_a_score || (table.role(key) == Some(Role::RowNumber) && table.has_repeats(ids[0]));
    if (ids.len() == 2 && may_be_a_pair)
        || ids.iter().chain([&key]).any(|&at| table.columns[at].is_list)
        || (named_keys.is_empty() && key > ids[0])
    {
        return None;
    }
    let places = ids.iter().enumerate().map(|(at, &id)| Place { id, score: scores.map(|scores| scores[at]) });
    let proviso = options.layout.is_none().then_some(Proviso::NoKeyRepeats);
    Some(Roles { key: Some(key), places: Places::Listed(places.collect()), is_guessed: false, proviso })
}

/// Returns each group of two or more columns whose names differ only in a number that counts up from 0 or 1, in the order
/// of those numbers. Names that a tool has made up, such as `_c1` or a bare number, show nothing and are left out.
fn all_series(table: &Table) -> Vec<Vec<usize>> {
    let mut groups = BTreeMap::<_, Vec<(usize, usize)>>::new();
    for (at, column) in table.columns.iter().enumerate() {
        let stem = column.name.replace(|letter: char| letter.is_ascii_digit(), "");
        let number = column.name.matches(|letter: char| letter.is_ascii_digit()).collect::<String>().parse();
        let is_made_up = column.meaning.is_some_and(|meaning| meaning.role == Role::Unnamed)
            || ["", "_", "V", "X"].contains(&&stem[..]);
        if let (Ok(number), false) = (number, is_made_up) {
            groups.entry(stem).or_default().push((number, at));
        }
    }
    groups.values_mut().for_each(|group| group.sort_unstable());
    groups.retain(|_, group| group.len() > 1 && group[0].0 <= 1 && group.is_sorted_by(|a, b| a.0 + 1 == b.0));
    groups.into_values().map(|group| group.into_iter().map(|(_, column)| column).collect()).collect()
}
