//! Makes a layout from the roles of a table's columns, by working out whether they hold single entries or lists.

use super::decided::{Layout, Proviso};
use super::profile::{
    Evidence, evidence_of_lists, holds_lists, holds_lists_beside_numbers, mark_of_entries, parallel_lists,
};
use super::roles::Roles;
use super::scores::role_in_index;
use super::syntax::{scoring_of, syntax_of};
use crate::line::{Columns, Content, Format, JsonFields, Place, Places, Scoring, Syntax, reads_as_list};
use crate::names::Role;
use crate::options::ReadOptions;
use crate::table::{Cutter, Table};
use crate::text::cells;
use crate::value::{Form, HIVE_VALUES, has_digit, is_phrase, looks_like_a_list, most, with_decimal_point};
use reco_base::error::{Result, fail, quoted};
use reco_protocol::options::{IdMode, LayoutName};
use reco_protocol::presets::Kind;

/// Makes the layout that reads these columns. Fails if the scores are named as ranks and the user gave no order, or if an
/// i2i preset would get no scores.
pub fn layout_of(table: &Table, roles: Roles, options: &ReadOptions) -> Result<Layout> {
    let Place { id: ids, score: scores } = roles.first_place();
    if let Some(scores) =
        scores.filter(|&scores| role_in_index(table, scores) == Some(Role::Rank) && !options.is_order_given)
    {
        fail!(
            "its numbers are headed {}; add ASCENDING if the smallest is the best, or SORT if the largest is",
            quoted(table.name_of(scores))
        );
    }
    let content = content_of(table, &roles, options);
    let has_own_scores = most(table.cells(ids), |cell| cell.contains(&HIVE_VALUES));
    let is_json_list = table.columns.get(ids).is_some_and(|column| column.is_list);
    let (has_scores, mut name) = match content {
        _ if is_json_list => (scores.is_some() || has_own_scores, LayoutName::Json),
        Content::Entries { places: Places::One(_), mark, .. } => {
            (scores.is_some() || mark.is_some(), LayoutName::Pairs)
        }
        Content::Entries { mark, .. } => (scores.is_some() || mark.is_some(), LayoutName::Wide),
        Content::List { syntax, scoring, .. }
            if syntax.form == Form::SPACES && scoring != Scoring::Required =>
        {
            (false, LayoutName::Spaced)
        }
        Content::List { scoring, .. } => (scoring != Scoring::Absent, LayoutName::Lists),
        Content::Lists { .. } => (true, LayoutName::Lists),
    };
    if options.preset == Some(Kind::I2i) && !has_scores && !table.cells(ids).is_empty() {
        fail!("{} has no score, which an i2i index needs; load it with RECO.LOAD", table.first_record());
    }
    let may_be_words = matches!(content, Content::List { syntax, .. } if syntax.form == Form::Unsettled);
    let proviso = roles
        .proviso
        .or((may_be_words && options.layout.is_none()).then_some(Proviso::KeysRepeatOrListsHaveCommas));

    let is_plain_pair = matches!(content, Content::Entries { places: Places::One(_), mark: None, .. });
    let syntax = if table.delimiter().is_none() && (is_json_list || is_plain_pair) {
        let scoring = match options.preset {
            Some(Kind::Interest) if scores.is_none() => Scoring::Allowed,
            _ if has_scores => Scoring::Required,
            _ => Scoring::Absent,
        };
        Syntax::Json(JsonFields::new(table, roles.key, ids, scores, scoring))
    } else {
        let cutter = Cutter::new(table, &columns_used(table, &roles));
        Syntax::Columns(Columns { cutter, key: roles.key, most_cells: most_cells(table, &content), content })
    };
    if table.delimiter().is_none() {
        name = LayoutName::Json;
    }
    let has_coded_keys = roles.key.is_some_and(|key| table.mostly(key, has_digit));
    Ok(Layout {
        format: Format { syntax, has_coded_keys, has_coded_ids: has_coded_ids(table, ids) },
        name,
        columns: roles
            .key
            .into_iter()
            .chain([ids])
            .chain(scores)
            .map(|column| table.name_of(column))
            .collect(),
        headings: table.headings.clone(),
        proviso,
        first_record: table.records.first().copied().unwrap_or_default().into(),
    })
}

/// Returns true if most of a column's ids have digits. Of a list, only what stands before the first separator is examined,
/// since its scores have digits in any case.
fn has_coded_ids(table: &Table, ids: usize) -> bool {
    table.mostly(ids, |list| list.split(|byte| b",:;|=".contains(byte)).take(1).any(has_digit))
}

fn columns_used(table: &Table, roles: &Roles) -> Vec<usize> {
    let places = match &roles.places {
        Places::One(place) => std::slice::from_ref(place),
        Places::Listed(places) => places,
        Places::Onward(first) => return roles.key.into_iter().chain(first.id..table.columns.len()).collect(),
    };
    places.iter().flat_map(|place| [Some(place.id), place.score]).chain([roles.key]).flatten().collect()
}

fn content_of(table: &Table, roles: &Roles, options: &ReadOptions) -> Content {
    let Place { id: ids, score: scores } = roles.first_place();
    let may_be_lists = matches!(roles.places, Places::One(_)) && options.layout != Some(LayoutName::Pairs);
    if let Some(scores) = scores
        && may_be_lists
        && let Some([of_ids, of_scores]) = parallel_lists(table, ids, scores, options)
    {
        return Content::Lists { ids: (ids, of_ids), scores: (scores, of_scores) };
    }
    if scores.is_none() && may_be_lists && !holds_single_texts(table, roles, options) {
        let lists = table.cells(ids);
        let mut syntax = syntax_of(&lists, options);
        if syntax.form == Form::Unsettled
            && options.layout.is_none()
            && roles.key.is_none_or(|key| table.has_repeats(key))
        {
            syntax.form = Form::UnsettledPairs;
        }
        let scoring = scoring_of(&lists, syntax, options.preset);
        return Content::List { column: ids, syntax, scoring, is_guessed: roles.is_guessed };
    }
    // Commas in the scores are decimal commas, unless every one in the sample could separate thousands, as in `1,234`.
    let may_be_thousands = |cell: &[u8]| matches!(cell, [b'1'..=b'9', .., b',', _, _, _]);
    let is_decimal = |cell: &[u8]| with_decimal_point(cell).is_some() && !may_be_thousands(cell);
    Content::Entries {
        places: roles.places.clone(),
        mark: mark_of_entries(table, ids, options)
            .filter(|_| scores.is_none() && table.role(ids) != Some(Role::Title)),
        has_decimal_comma: scores.is_some_and(|scores| table.cells(scores).into_iter().any(is_decimal)),
    }
}

/// Returns true if each cell of ids is one text, in which a comma or a colon is only punctuation. That is so for titles,
/// for JSON strings, and for pairs with an occasional id such as `Mug, blue`, unless the cells clearly are lists.
fn holds_single_texts(table: &Table, roles: &Roles, options: &ReadOptions) -> bool {
    let ids = roles.first_place().id;
    if holds_lists(table, ids)
        || matches!(options.layout, Some(LayoutName::Lists | LayoutName::Spaced))
            && table.delimiter().is_some()
    {
        return false;
    }
    let cells = table.cells(ids);
    let is_a_title = table.role(ids) == Some(Role::Title) && !table.columns[ids].name.ends_with(['s', 'S']);
    let is_a_list = |cell: &&[u8]| looks_like_a_list(cell) || (cell.contains(&b',') && !is_phrase(cell));
    let has_phrases_among_pairs = || {
        evidence_of_lists(table, ids, options) == Evidence::Some
            && !cells.iter().any(is_a_list)
            && !most(&cells, |cell| cell.contains(&b','))
            && roles.key.is_none_or(|key| table.has_repeats(key))
    };
    let syntax = syntax_of(&cells, options);
    let are_unreadable = !cells.is_empty() && !most(&cells, |cell| reads_as_list(cell, syntax, IdMode::Text));
    let are_json_strings =
        table.delimiter().is_none() && !holds_lists_beside_numbers(table, roles.key, ids, options);
    are_json_strings
        || is_a_title
        || are_unreadable
        || (options.preset.is_none() && has_phrases_among_pairs())
}

/// Returns how many cells a record may have. A list with scores shows by itself whether it is whole, so any columns may
/// follow it.
fn most_cells(table: &Table, content: &Content) -> usize {
    let Some(delimiter) = table.delimiter() else { return usize::MAX };
    let width = if table.has_header { table.columns.len() } else { table.usual_width() };
    // Rows are measured without their empty last cells. If most lines do have a further column, only empty, then some lines
    // may fill it.
    let has_room =
        !table.has_header && most(&table.records, |record| cells(record, delimiter).count() > width);
    match *content {
        Content::Entries { places: Places::Onward(_), .. } => usize::MAX,
        Content::List { scoring: Scoring::Required, .. } if delimiter != b' ' => usize::MAX,
        Content::List { column, .. } if delimiter == b',' => width.max(column + 1),
        _ if has_room => usize::MAX,
        _ => width.max(2),
    }
}
