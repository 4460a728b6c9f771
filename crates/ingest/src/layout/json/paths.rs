//! Decides which fields of a JSON line hold the key, the ids and the scores. The answer is their paths, in the form in
//! which a user would give them to `COLUMNS`.

use super::outline::Outline;
use crate::layout::foreign::one_json_document;
use crate::line::is_digits;
use crate::names::{is_id_name, is_measure_name, is_score_name};
use reco_base::error::{Result, fail, quoted};
use reco_protocol::options::ChosenColumns;

/// Returns the user's `COLUMNS` with each number, counted from 1, replaced by the name of the line's field in that
/// position. A number that is itself the name of a field is kept.
pub fn with_names(chosen: &ChosenColumns, line: &Outline) -> ChosenColumns {
    let fields = line.fields();
    let name = |path: &String| {
        let is_a_name = fields.iter().any(|(name, _)| name == path);
        let numbered = path.parse::<usize>().ok().and_then(|number| fields.get(number.checked_sub(1)?));
        match numbered {
            Some((name, _)) if !is_a_name => name.clone(),
            _ => path.clone(),
        }
    };
    ChosenColumns { key: name(&chosen.key), ids: name(&chosen.ids), scores: chosen.scores.as_ref().map(name) }
}

/// Guesses the fields of the key, the ids and any scores from their order, types and names, where the user gave no
/// `COLUMNS`. Returns `None` if the line has no entries to go by. Fails if the fields leave a doubt.
pub fn in_written_order(line: &Outline) -> Result<Option<ChosenColumns>> {
    let fields = line.fields();
    let is_list = |(_, value): &&(String, Outline)| matches!(value, Outline::Array(_) | Outline::Object(_));
    let (lists, others): (Vec<_>, Vec<_>) = fields.iter().partition(is_list);
    let chosen = |key: &String, ids: &String, scores: Option<&String>| {
        Ok(Some(ChosenColumns { key: key.clone(), ids: ids.clone(), scores: scores.cloned() }))
    };
    if others.is_empty() && lists.iter().all(|(name, _)| is_digits(name.as_bytes())) && !lists.is_empty() {
        return one_json_document();
    }
    if lists.is_empty() && fields.get(1).is_none_or(|(_, value)| matches!(value, Outline::Empty)) {
        return Ok(None);
    }
    // The key is usually the first field. But pandas puts a named index last in a Parquet file, so if only one field is
    // not a list, it is the key wherever it stands.
    let key = match (fields.first(), &others[..]) {
        (Some((name, value)), _) if value.is_scalar() && !is_measure_name(name.as_bytes()) => name,
        (_, [(name, value)]) if value.is_scalar() => name,
        _ => return undecided(line),
    };
    let holds_numbers = |list: &Outline| matches!(list, Outline::Array(elements) if elements[0].is_numeric());
    match lists[..] {
        [(ids, _)] => chosen(key, ids, None),
        [(ids, _), (scores, numbers)]
            if holds_numbers(numbers)
                && !is_measure_name(ids.as_bytes())
                && !is_id_name(scores.as_bytes()) =>
        {
            chosen(key, ids, Some(scores))
        }
        [] if is_wide(fields) => undecided(line),
        [] => match pair_fields(&fields[1..]) {
            Some((ids, scores)) => chosen(key, ids, scores),
            None => undecided(line),
        },
        _ => undecided(line),
    }
}

/// Returns true if the second and third fields are named as a series to which the first does not belong, as in `user`,
/// `rec1`, `rec2`. They then both hold ids, and are not an id and its score. It is false for `_1`, `_2`, `_3`.
fn is_wide(fields: &[(String, Outline)]) -> bool {
    let stem =
        |at: usize| fields.get(at).map(|(name, _)| name.trim_end_matches(|c: char| c.is_ascii_digit()));
    stem(1) == stem(2) && stem(0) != stem(1)
}

/// Returns the names of the id's field and of the score's, if there is a score. `fields` are those of one entry, or
/// those after the key in a line that is one pair. Returns `None` if their names and types leave a doubt.
pub fn pair_fields(fields: &[(String, Outline)]) -> Option<(&String, Option<&String>)> {
    let is_measure = |(name, _): &(String, Outline)| is_measure_name(name.as_bytes());
    let is_fraction = |(_, value): &(String, Outline)| matches!(value, Outline::Number { is_fraction: true });
    match fields {
        [id] if !is_measure(id) && !is_fraction(id) => Some((&id.0, None)),
        [score, id] if is_measure(score) && !is_measure(id) => Some((&id.0, Some(&score.0))),
        [id, score, later @ ..]
            if score.1.is_numeric() && !is_measure(id) && !is_id_name(score.0.as_bytes()) =>
        {
            let is_rival = |other| is_fraction(other) || is_score_name(other.0.as_bytes());
            let is_evident = later.is_empty() || is_measure(score) || is_fraction(score);
            if is_evident && !later.iter().any(is_rival) { Some((&id.0, Some(&score.0))) } else { None }
        }
        _ => None,
    }
}

/// Returns the error for a line whose fields cannot be told apart. It lists the fields, and asks for `COLUMNS`.
pub fn undecided<T>(line: &Outline) -> Result<T> {
    fail!(
        "its fields cannot be told apart; of {}, name those of the key, the ids and any scores, as in COLUMNS \
         key,ids,scores",
        quoted(line.leaves().join(", "))
    )
}
