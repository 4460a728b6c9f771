//! Makes a layout from the roles of a table's columns, by working out whether they hold single entries or lists.

use super::decided::{Layout, Proviso};
use super::roles::Roles;
use super::sheet::{Evidence, Sheet};
use crate::line::{Columns, Content, Format, JsonFields, Place, Places, Scoring, Syntax, reads_as_list};
use crate::names::Role;
use crate::table::Cutter;
use crate::value::{Form, has_digit, is_phrase, looks_like_a_list, most, with_decimal_point};
use reco_base::error::{Result, fail, quoted};
use reco_protocol::options::{IdMode, LayoutName};
use reco_protocol::presets::Kind;

/// Makes the layout that reads these columns. Fails if the scores are named as ranks and the user gave no order, or if an
/// i2i preset would get no scores.
pub fn layout_of(sheet: &Sheet, roles: Roles) -> Result<Layout> {
    let (options, Place { id: ids, score: scores }) = (sheet.options, roles.first_place());
    if let Some(ranks) =
        scores.filter(|&scores| sheet.role(scores) == Some(Role::Rank) && !options.is_order_given)
    {
        fail!(
            "its numbers are headed {}; add ASCENDING if the smallest is the best, or SORT if the largest is",
            quoted(sheet.name_of(ranks))
        );
    }
    let content = content_of(sheet, &roles);
    let (scoring, name) = match content {
        Content::List { syntax, scoring, .. }
            if syntax.form == Form::SPACES && scoring != Scoring::Required =>
        {
            (scoring, LayoutName::Spaced)
        }
        Content::List { scoring, .. } => (scoring, LayoutName::Lists),
        Content::Lists { .. } => (Scoring::Required, LayoutName::Lists),
        Content::Entries { ref places, mark, .. } => (
            if scores.is_some() || mark.is_some() { Scoring::Required } else { Scoring::Absent },
            if matches!(places, Places::One(_)) { LayoutName::Pairs } else { LayoutName::Wide },
        ),
    };
    if options.preset == Some(Kind::I2i) && scoring == Scoring::Absent && !sheet.cells(ids).is_empty() {
        fail!("{} has no score, which an i2i index needs; load it with RECO.LOAD", sheet.first_record());
    }
    let may_be_words = options.layout.is_none()
        && matches!(content, Content::List { syntax, .. } if syntax.form == Form::Unsettled);

    let is_a_pair = matches!(content, Content::Entries { places: Places::One(_), mark: None, .. });
    let syntax = if sheet.delimiter().is_none() && (is_a_pair || sheet.profile(ids).is_json_list) {
        Syntax::Json(JsonFields::new(sheet, roles.key, ids, scores, scoring))
    } else {
        let cutter = Cutter::new(sheet, &columns_used(sheet, &roles));
        Syntax::Columns(Columns { cutter, key: roles.key, most_cells: most_cells(sheet, &content), content })
    };
    // Of a list, only what stands before the first separator is examined, since its scores have digits in any case.
    let has_coded_ids =
        sheet.mostly(ids, |list| list.split(|byte| b",:;|=".contains(byte)).take(1).any(has_digit));
    let has_coded_keys = roles.key.is_some_and(|key| sheet.mostly(key, has_digit));
    Ok(Layout {
        format: Format { syntax, has_coded_keys, has_coded_ids },
        name: if sheet.delimiter().is_some() { name } else { LayoutName::Json },
        columns: roles
            .key
            .into_iter()
            .chain([ids])
            .chain(scores)
            .map(|column| sheet.name_of(column))
            .collect(),
        headings: sheet.headings.clone(),
        proviso: roles.proviso.or(may_be_words.then_some(Proviso::KeysRepeatOrListsHaveCommas)),
        first_record: sheet.records.first().copied().unwrap_or_default().into(),
    })
}

fn columns_used(sheet: &Sheet, roles: &Roles) -> Vec<usize> {
    let places = match &roles.places {
        Places::One(place) => std::slice::from_ref(place),
        Places::Listed(places) => places,
        Places::Onward(first) => return roles.key.into_iter().chain(first.id..sheet.width).collect(),
    };
    places.iter().flat_map(|place| [Some(place.id), place.score]).chain([roles.key]).flatten().collect()
}

fn content_of(sheet: &Sheet, roles: &Roles) -> Content {
    let (options, Place { id: ids, score: scores }) = (sheet.options, roles.first_place());
    let profile = sheet.profile(ids);
    let may_be_lists = profile.is_json_list
        || (matches!(roles.places, Places::One(_)) && options.layout != Some(LayoutName::Pairs));
    if let Some(scores) = scores.filter(|_| may_be_lists)
        && let Some([of_ids, of_scores]) = sheet.parallel_lists(ids, scores)
    {
        return Content::Lists { ids: (ids, of_ids), scores: (scores, of_scores) };
    }
    if scores.is_none() && may_be_lists && !holds_single_texts(sheet, roles) {
        let mut syntax = profile.syntax;
        if syntax.form == Form::Unsettled && options.layout.is_none() && may_be_pairs(sheet, roles) {
            syntax.form = Form::UnsettledPairs;
        }
        let found = if profile.is_scored { Scoring::Required } else { Scoring::Absent };
        let scoring = options.preset.map_or(found, Scoring::of_preset);
        return Content::List { column: ids, syntax, scoring, is_guessed: roles.is_guessed };
    }
    // Commas in the scores are decimal commas, unless every one in the sample could separate thousands, as in `1,234`.
    let is_decimal =
        |cell: &[u8]| with_decimal_point(cell).is_some() && !matches!(cell, [b'1'..=b'9', .., b',', _, _, _]);
    Content::Entries {
        places: roles.places.clone(),
        mark: profile.mark.filter(|_| scores.is_none() && sheet.role(ids) != Some(Role::Title)),
        has_decimal_comma: scores.is_some_and(|scores| sheet.cells(scores).into_iter().any(is_decimal)),
    }
}

fn may_be_pairs(sheet: &Sheet, roles: &Roles) -> bool {
    roles.key.is_none_or(|key| sheet.has_repeats(key))
}

/// Returns true if each cell of ids is one text, in which a comma or a colon is only punctuation. That is so for titles,
/// for JSON strings, and for pairs with an occasional id such as `Mug, blue`, unless the cells clearly are lists.
fn holds_single_texts(sheet: &Sheet, roles: &Roles) -> bool {
    let ids = roles.first_place().id;
    let (cells, profile) = (sheet.cells(ids), sheet.profile(ids));
    if profile.holds_lists {
        return false;
    } else if sheet.delimiter().is_none() {
        return !sheet.holds_lists_beside_numbers(roles.key, ids);
    }
    let is_a_title = sheet.role(ids) == Some(Role::Title) && !sheet.name_of(ids).ends_with(['s', 'S']);
    let are_unreadable =
        !cells.is_empty() && !most(&cells, |cell| reads_as_list(cell, profile.syntax, IdMode::Text));
    let has_phrases_among_pairs = sheet.options.preset.is_none()
        && profile.evidence == Evidence::Some
        && !cells.iter().any(|cell| looks_like_a_list(cell) || (cell.contains(&b',') && !is_phrase(cell)))
        && !most(&cells, |cell| cell.contains(&b','))
        && may_be_pairs(sheet, roles);
    sheet.options.layout.is_none() && (is_a_title || are_unreadable || has_phrases_among_pairs)
}

/// Returns how many cells a record may have, not counting empty ones at its end. A list with scores shows by itself whether
/// it is whole, so any columns may follow it.
fn most_cells(sheet: &Sheet, content: &Content) -> usize {
    match (content, sheet.delimiter()) {
        (_, None) | (Content::Entries { places: Places::Onward(_), .. }, _) => usize::MAX,
        (Content::List { scoring: Scoring::Required, .. }, Some(delimiter)) if delimiter != b' ' => {
            usize::MAX
        }
        _ => sheet.usual_cells().max(2),
    }
}
