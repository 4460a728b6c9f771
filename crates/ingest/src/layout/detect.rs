//! Chooses a file's layout: by the user's options, else by the header, and else by the values.

use super::chosen::{chosen_roles, likeliest_ids};
use super::content::layout_of;
use super::decided::{Layout, Proviso};
use super::guessed::guessed_roles;
use super::named::{comes_before, named_roles};
use super::profile::{holds_lists, is_a_set};
use super::roles::{Roles, undecided};
use super::scores::{role_in_index, with_scores};
use super::spaced::spaced_layout;
use crate::line::{Columns, Content, Scoring, Syntax};
use crate::names::Role;
use crate::options::ReadOptions;
use crate::table::{Sample, Table};
use crate::value::{is_dimension, is_lone_entry, looks_like_a_list, most, trim};
use reco_base::error::{Result, fail};
use reco_protocol::options::LayoutName;
use reco_protocol::presets::Kind;

/// Works out a file's layout from its sample. Fails if the file is in no known layout, or could be read in two ways.
pub fn detect(sample: &Sample, file_name: &str, options: &ReadOptions) -> Result<Layout> {
    let table = Table::of(sample, &options.columns)?;
    if options.layout == Some(LayoutName::Json) && table.delimiter().is_some() && !table.rows.is_empty() {
        fail!("{} is not a JSON object, as LAYOUT JSON needs", table.first_record());
    }
    if let Some(roles) = chosen_roles(&table, options)? {
        return layout_of(&table, roles, options);
    }
    if let Some(other) = options.preset.map(Kind::other)
        && looks_like(other, &table, file_name, options)
    {
        fail!("it looks like an {} file; load it with {}", other.name(), other.load_command());
    }
    unaided_layout(&table, options)
}

/// Works out the layout of a file whose columns the user has not named.
fn unaided_layout(table: &Table, options: &ReadOptions) -> Result<Layout> {
    let named = named_roles(table, options)?;
    let may_be_spaced = matches!(options.layout, None | Some(LayoutName::Lists))
        && named.as_ref().is_none_or(|roles| {
            roles.key == Some(0) && roles.proviso.is_none() && roles.first_place().score.is_none()
        });
    if let Some(layout) = may_be_spaced.then(|| spaced_layout(table, options)).flatten() {
        return Ok(layout);
    }
    if let Some(roles) = named {
        return layout_of(table, roles, options);
    }
    let roles = if table.delimiter().is_some() {
        guessed_roles(table, options)?
    } else {
        in_written_order(table, options)?
    };
    let (key, ids) = (roles.key.unwrap_or(0), roles.first_place().id);
    if comes_before(role_in_index(table, ids), role_in_index(table, key))
        && !holds_lists(table, ids)
        && table.columns.len() > 2
    {
        return Err(undecided(table));
    }
    // A single `id:score` does not count as a list here, since a key such as `age:30` looks the same.
    if options.preset.is_none()
        && table.mostly(key, |key| looks_like_a_list(key) && !is_lone_entry(key) && !is_a_set(key))
    {
        let has_two_columns = table.usual_width() == 2 && !holds_lists(table, ids);
        fail!(
            "the key in {} looks like a list; if the list comes first, add COLUMNS {}, and otherwise put a tab after the key",
            table.first_record(),
            if has_two_columns { "2,1" } else { "key,ids with their numbers" }
        );
    }
    layout_of(table, roles, options)
}

/// Guesses the roles of JSON fields with unusual names: the key comes first, then the ids, and then any scores.
fn in_written_order(table: &Table, options: &ReadOptions) -> Result<Roles> {
    let (lists, scalars): (Vec<_>, Vec<_>) =
        (0..table.columns.len()).partition(|&at| table.columns[at].is_list);
    if table.columns.len() < 2 {
        fail!("its first {} lines have no field of ids; put a line with ids among them", table.records.len());
    }
    // pandas puts a named index last in a Parquet file, so if only one field is not a list, it is the key wherever it stands.
    let is_a_key = |&key: &usize| {
        (key == 0 || scalars.len() == 1) && !role_in_index(table, key).is_some_and(Role::is_measure)
    };
    let key = scalars.first().copied().filter(is_a_key);
    let ids = likeliest_ids(if lists.is_empty() { &scalars[1..] } else { &lists[..] }.iter().copied(), table);
    let (Some(key), Some(ids)) = (key, ids) else { return Err(undecided(table)) };
    let roles = with_scores(table, Some(key), ids, options)?;

    // Any other field of the same sort could be the ids as well, unless it shares an object with them.
    let is_a_rival = |&other: &usize| {
        let is_used = [Some(key), Some(ids), roles.first_place().score].contains(&Some(other));
        let shares_an_object =
            table.columns[ids].path.len() > 1 && table.columns[other].path[0] == table.columns[ids].path[0];
        let is_after_the_score =
            lists.is_empty() && roles.first_place().score.is_some_and(|score| other > score);
        let may_be_ids = role_in_index(table, other)
            .is_none_or(|role| role.is_id() || role == Role::Title && lists.is_empty());
        !is_used && !shares_an_object && !is_after_the_score && may_be_ids && !table.cells(other).is_empty()
    };
    if (if lists.is_empty() { &scalars } else { &lists }).iter().any(is_a_rival) {
        return Err(undecided(table));
    }
    Ok(Roles { proviso: (scalars.len() > 1).then_some(Proviso::FewListsAreReplaced), ..roles })
}

/// Returns true if the file seems to be of the kind `other`, i2i or interest, and not of the kind that the user asked for.
/// An i2i file without items' names and an interest file with scores can have the same lines. Only the file's name then
/// tells them apart.
fn looks_like(other: Kind, table: &Table, file_name: &str, options: &ReadOptions) -> bool {
    let Ok(layout) = unaided_layout(table, &ReadOptions { preset: None, ..options.clone() }) else {
        return false;
    };
    let (has_names, scoring) = match layout.format.syntax {
        Syntax::Columns(Columns {
            key: Some(key), content: Content::List { column, scoring, .. }, ..
        }) => (column > key + 1, scoring),
        Syntax::Spaced(spaced) => {
            let has_a_name = |record: &[u8]| {
                spaced.split(record).is_ok_and(|[key, list]| {
                    trim(record).strip_prefix(&*key).is_some_and(|rest| trim(rest) != &*list)
                })
            };
            (most(&table.records, |record| has_a_name(record)), spaced.scoring)
        }
        _ => return false,
    };
    let is_named_other = file_name.starts_with(other.file_prefix());
    let has_dimensions = most(&table.records, |record| {
        record.split(|byte| b"\t\x01,; ".contains(byte)).take(1).any(is_dimension)
    });
    match other {
        Kind::I2i => scoring == Scoring::Required && (is_named_other || (has_names && !has_dimensions)),
        Kind::Interest => !has_names && (is_named_other || (has_dimensions && scoring == Scoring::Absent)),
    }
}
