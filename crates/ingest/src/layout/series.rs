//! Recognises a wide file by a header that numbers its columns, such as `user,rec1,rec2` or `item,id1,score1,id2,score2`.

use super::decided::Proviso;
use super::roles::Roles;
use super::sheet::{MOST_EXAMINED, Sheet};
use crate::line::{Place, Places};
use crate::names::Role;
use crate::table::{MOST_COLUMNS, Table};
use reco_protocol::options::LayoutName;
use std::collections::BTreeMap;

/// Returns the roles of a table whose header has a series of columns of ids, and perhaps one of their scores. The entries
/// go by the numbers in the names, so `rec10` follows `rec9` even if the columns were sorted as text.
pub fn series_roles(sheet: &Sheet) -> Option<Roles> {
    let layout = sheet.options.layout;
    if !matches!(layout, None | Some(LayoutName::Wide | LayoutName::Json)) || sheet.width >= MOST_COLUMNS {
        return None;
    }
    let mut all = all_series(sheet);
    // Ids are preferred to series with unusual names, and those to titles.
    all.sort_by_key(|series| (!sheet.is_named_as_ids(series[0]), sheet.role(series[0]).is_some(), series[0]));
    let is_of_scores = |series: &[usize]| {
        (sheet.is_named_as_measure(series[0])
            && !matches!(sheet.role(series[0]), Some(Role::Rank | Role::Prediction)))
            || series.iter().take(3).any(|&at| sheet.profile(at).has_proper_fractions)
    };
    let ids = all.iter().find(|series| !is_of_scores(series))?;
    let has_measures = |series: &[usize]| is_of_scores(series) || sheet.is_named_as_measure(series[0]);
    let scores =
        all.iter().find(|&series| series != ids && has_measures(series) && series.len() == ids.len());

    let others: Vec<_> =
        (0..sheet.width).filter(|at| !all.iter().any(|series| series.contains(at))).collect();
    let mut named_keys = others.iter().copied().filter(|&at| sheet.is_named_as_ids(at));
    let key = match (named_keys.next(), named_keys.next()) {
        (Some(only), None) => only,
        (None, _) => others
            .iter()
            .copied()
            .filter(|&at| at < ids[0])
            .min_by_key(|&at| sheet.role(at) == Some(Role::RowNumber))?,
        _ => return None,
    };
    // The two columns `item1,item2` are a pair if a score follows them, or if only row numbers stand before them.
    let is_a_score = |&at: &usize| {
        at != key
            && !(ids[0]..ids[1]).contains(&at)
            && (sheet.is_named_as_measure(at) || sheet.profile(at).has_proper_fractions)
    };
    let are_pairs = ids.len() == 2
        && (others.iter().any(is_a_score)
            || (sheet.role(key) == Some(Role::RowNumber) && sheet.has_repeats(ids[0])));
    // A series such as `category1,category2` only describes the key, and so does any series beside a column of lists.
    let is_a_description = matches!(sheet.role(ids[0]), Some(Role::Group | Role::Detail))
        || others
            .iter()
            .take(MOST_EXAMINED)
            .any(|&at| sheet.profile(at).holds_lists && !sheet.is_named_as_ids(ids[0]));
    if are_pairs || is_a_description || ids.iter().chain([&key]).any(|&at| sheet.columns[at].is_list) {
        return None;
    }
    let places = ids
        .iter()
        .enumerate()
        .map(|(at, &id)| Place { id, score: scores.map(|scores| scores[at]) })
        .collect();
    let proviso = layout.is_none().then_some(Proviso::NoKeyRepeats);
    Some(Roles { key: Some(key), places: Places::Listed(places), is_guessed: false, proviso })
}

/// Returns each group of two or more columns whose names differ only in a number that counts up from 0 or 1, in the order
/// of those numbers. Names that a tool has made up, such as `_c1` or a bare number in CSV, show nothing and are left out.
fn all_series(table: &Table) -> Vec<Vec<usize>> {
    let mut groups = BTreeMap::<_, Vec<(usize, usize)>>::new();
    for (at, column) in table.columns.iter().enumerate() {
        let stem = column.name.replace(|letter: char| letter.is_ascii_digit(), "");
        let number = column.name.matches(|letter: char| letter.is_ascii_digit()).collect::<String>().parse();
        let is_made_up = column.meaning.is_some_and(|meaning| meaning.role == Role::Unnamed)
            || ["_", "V", "X"].contains(&&stem[..])
            || (stem.is_empty() && table.delimiter().is_some());
        if let (Ok(number), false) = (number, is_made_up) {
            groups.entry(stem).or_default().push((number, at));
        }
    }
    groups.values_mut().for_each(|group| group.sort_unstable());
    groups.retain(|_, group| group.len() > 1 && group[0].0 <= 1 && group.is_sorted_by(|a, b| a.0 + 1 == b.0));
    groups.into_values().map(|group| group.into_iter().map(|(_, column)| column).collect()).collect()
}
