//! Chooses a file's layout: by the user's options, else by the header, and else by the values.

use super::chosen::chosen_roles;
use super::content::layout_of;
use super::decided::Layout;
use super::fields::roles_in_written_order;
use super::guessed::guessed_roles;
use super::named::{comes_before, named_roles};
use super::roles::{Roles, undecided};
use super::sheet::Sheet;
use super::spaced::spaced_layout;
use crate::line::{Columns, Content, Scoring, Syntax};
use crate::names::Role;
use crate::options::ReadOptions;
use crate::table::{Sample, Table};
use crate::value::{is_dimension, is_lone_entry, is_set, looks_like_a_list, most};
use reco_base::error::{Result, fail};
use reco_protocol::options::LayoutName;
use reco_protocol::presets::Kind;

/// Works out a file's layout from its sample. Fails if the file is in no known layout, or could be read in two ways.
pub fn detect(sample: &Sample, file_name: &str, options: &ReadOptions) -> Result<Layout> {
    let table = Table::of(sample, &options.columns)?;
    if options.layout == Some(LayoutName::Json) && table.delimiter().is_some() && !table.rows.is_empty() {
        fail!("{} is not a JSON object, as LAYOUT JSON needs", table.first_record());
    }
    let sheet = Sheet::new(&table, options);
    if let Some(roles) = chosen_roles(&sheet)? {
        return layout_of(&sheet, roles);
    }
    if let Some(other) = options.preset.map(Kind::other)
        && looks_like(other, file_name, &Sheet::new(&table, &ReadOptions { preset: None, ..options.clone() }))
    {
        fail!("it looks like an {} file; load it with {}", other.name(), other.load_command());
    }
    unaided_layout(&sheet)
}

/// Works out the layout of a file whose columns the user has not named.
fn unaided_layout(sheet: &Sheet) -> Result<Layout> {
    let named = named_roles(sheet)?;
    let is_key_and_list = |roles: &Roles| {
        roles.key == Some(0) && roles.proviso.is_none() && roles.first_place().score.is_none()
    };
    if matches!(sheet.options.layout, None | Some(LayoutName::Lists))
        && named.as_ref().is_none_or(is_key_and_list)
        && let Some(layout) = spaced_layout(sheet)
    {
        return Ok(layout);
    }
    let roles = match named {
        Some(roles) => return layout_of(sheet, roles),
        None if sheet.delimiter().is_some() => guessed_roles(sheet)?,
        None => roles_in_written_order(sheet)?,
    };

    // A header that does not settle the columns may still show that the guess has the wrong ones.
    let (key, ids) = (roles.key.unwrap_or(0), roles.first_place().id);
    let has_lists = sheet.profile(ids).holds_lists;
    let is_recommended = |at| sheet.role(at) == Some(Role::Entry) && sheet.profile(at).holds_lists;
    let has_other_lists = !is_recommended(ids) && sheet.columns_from(ids + 1).any(is_recommended);
    if has_other_lists || (comes_before(sheet, ids, key) && !has_lists && sheet.columns.len() > 2) {
        return Err(undecided(sheet));
    }
    // A single `id:score` does not count as a list here, since a key such as `age:30` looks the same.
    let is_a_list = |key: &[u8]| looks_like_a_list(key) && !is_lone_entry(key) && !is_set(key);
    if sheet.options.preset.is_none() && sheet.mostly(key, is_a_list) {
        fail!(
            "the key in {} looks like a list; if the list comes first, add COLUMNS {}, and otherwise put a tab \
             after the key",
            sheet.first_record(),
            if sheet.usual_width() == 2 && !has_lists { "2,1" } else { "key,ids with their numbers" }
        );
    }
    layout_of(sheet, roles)
}

/// Returns true if a table that is read without a preset seems to be of the kind `other`, i2i or interest. An i2i file
/// without items' names and an interest file with scores can have the same lines. Only the file's name then tells them apart.
fn looks_like(other: Kind, file_name: &str, sheet: &Sheet) -> bool {
    let (has_names, scoring) = match unaided_layout(sheet).map(|layout| layout.format.syntax) {
        Ok(Syntax::Columns(Columns { key, content: Content::List { column, scoring, .. }, .. })) => {
            (key.is_some_and(|key| column > key + 1), scoring)
        }
        Ok(Syntax::Spaced(spaced)) => {
            (most(&sheet.records, |record| spaced.has_a_name(record)), spaced.scoring)
        }
        _ => return false,
    };
    let is_named_other = file_name.starts_with(other.file_prefix());
    let has_dimensions = sheet.mostly(0, is_dimension);
    match other {
        Kind::I2i => scoring == Scoring::Required && (is_named_other || (has_names && !has_dimensions)),
        Kind::Interest => !has_names && (is_named_other || (has_dimensions && scoring == Scoring::Absent)),
    }
}
