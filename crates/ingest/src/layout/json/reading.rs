//! Recognises a file of JSON Lines, and chooses its layout by trying lines of the sample as models.

use super::outline::Outline;
use super::paths::{in_written_order, with_names};
use super::picking::{Picker, Role, Wanted};
use crate::layout::decided::{Layout, Proviso};
use crate::layout::foreign::require_no_document;
use crate::layout::syntax::{scoring_of, syntax_of};
use crate::layout::trial::count_rows;
use crate::line::{Format, JsonFields, Pick, Scoring, looks_like_a_list, trim};
use crate::options::ReadOptions;
use reco_base::error::{Result, fail, quoted};
use reco_protocol::options::{ChosenColumns, LayoutName};
use reco_protocol::presets::Kind;

/// The most different formats, each modelled on one line, that are tried on the sample. More than one is needed in case
/// the first line is a bad one.
const MOST_MODELS: usize = 4;

/// Returns true if the sample looks like JSON Lines: at least half of its lines start with `{`, and at least one is a
/// whole object. A first line of only one bracket rules it out, because a JSON document starts that way.
pub fn is_json_lines(sample: &[Vec<u8>]) -> bool {
    let is_object = |line: &Vec<u8>| trim(line).starts_with(b"{");
    let is_whole =
        |line: &Vec<u8>| is_object(line) && serde_json::from_slice::<serde::de::IgnoredAny>(line).is_ok();
    sample.iter().filter(|line| is_object(line)).count() * 2 >= sample.len()
        && trim(&sample[0]).len() > 1
        && sample.iter().any(is_whole)
}

/// Works out the layout of a file of JSON Lines. Of the formats that its lines suggest, the one that reads the most of
/// the sample wins. Fails if no line suggests a format, or if the best one reads fewer than half of the objects and
/// some line's fields could not be made out.
pub fn json_layout(sample: &[Vec<u8>], options: &ReadOptions) -> Result<Layout> {
    let mut lines: Vec<_> = sample.iter().filter_map(|line| Outline::of_line(trim(line))).collect();
    lines.retain(|line| !line.fields().is_empty());
    if lines.is_empty() {
        require_no_document(&sample[0])?;
        fail!("{} is not a JSON object with fields", quoted(&sample[0]));
    }
    let (mut formats, mut first_error) = (Vec::new(), None);
    for line in &lines {
        match format_modelled_on(line, &lines, options) {
            Ok(Some(format)) if formats.len() < MOST_MODELS && !formats.contains(&format) => {
                formats.push(format)
            }
            Ok(_) => {}
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    let counted = formats.into_iter().rev().map(|format| (count_rows(sample, &format, options), format));
    match (counted.max_by_key(|&(rows, _)| rows), first_error) {
        (Some((rows, _)), Some(error)) if rows * 2 < lines.len() => Err(error),
        (Some((_, format)), _) => {
            let layout = Layout::new(format, LayoutName::Json, sample, 0);
            let scalars = lines[0].fields().iter().filter(|(_, value)| value.is_scalar()).count();
            let has_rival_keys = options.columns.is_none() && scalars > 1;
            Ok(if has_rival_keys { layout.with_proviso(Proviso::FewListsAreReplaced) } else { layout })
        }
        (None, Some(error)) => Err(error),
        (None, None) => {
            fail!("its first {} lines have only empty lists; put a full one among them", sample.len())
        }
    }
}

/// Makes the format that reads lines shaped like `line`. `lines` are the outlines of the whole sample. Returns `None`
/// if the line has no entries to go by.
fn format_modelled_on(line: &Outline, lines: &[Outline], options: &ReadOptions) -> Result<Option<Format>> {
    let chosen = match &options.columns {
        Some(chosen) => with_names(chosen, line),
        None => match in_written_order(line)? {
            Some(chosen) => chosen,
            None => return Ok(None),
        },
    };
    let mut wanted =
        vec![Wanted { path: &chosen.key, role: Role::Key }, Wanted { path: &chosen.ids, role: Role::Ids }];
    wanted.extend(chosen.scores.as_ref().map(|path| Wanted { path, role: Role::Scores }));
    let string_pick = pick_of_strings(&chosen, lines, options);
    let has_scored_strings = matches!(string_pick, Pick::List(_, Scoring::Required));
    let mut picker = Picker::new(options, string_pick, chosen.scores.is_some());
    let Some(pick) = picker.pick(line, "", &wanted)? else { return Ok(None) };

    let scoring = match options.preset {
        Some(Kind::Interest) if chosen.scores.is_none() => Scoring::Allowed,
        _ if picker.has_scores || has_scored_strings => Scoring::Required,
        Some(_) => fail!(
            "its field {} has no scores, which an i2i index needs; load it with RECO.LOAD",
            quoted(&chosen.ids)
        ),
        None => Scoring::Absent,
    };
    Ok(Some(Format::Json(JsonFields { pick, scoring, key_path: chosen.key, ids_path: chosen.ids })))
}

/// Decides how the field of ids is read where it is a string. It is one id, unless at least half of the sample's
/// strings clearly are lists, as in a Hive table that was saved as Parquet.
fn pick_of_strings(chosen: &ChosenColumns, lines: &[Outline], options: &ReadOptions) -> Pick {
    let mut strings = Vec::new();
    for (name, value) in lines.iter().flat_map(Outline::fields) {
        if let Outline::Text(text) = value
            && *name == chosen.ids
        {
            strings.push(text.as_bytes());
        }
    }
    let may_be_lists = chosen.scores.is_none() && options.layout != Some(LayoutName::Pairs);
    let are_lists = strings.iter().filter(|text| looks_like_a_list(text)).count() * 2 >= strings.len().max(1);
    if !may_be_lists || !are_lists {
        return Pick::Id;
    }
    let syntax = syntax_of(&strings, options);
    Pick::List(syntax, scoring_of(&strings, syntax, options))
}
