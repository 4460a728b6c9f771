//! Reads events from JSON Lines. The client also turns Parquet files into this form.
//!
//! Nested objects are flattened, so that each field acts as a column whose name is its path, such as `product.id`.

use super::columns::Sample;
use crate::layout::fields_in_written_order;
use crate::line::{Fault, json_text};
use reco_base::error::{Result, fail, quoted};
use serde_json::value::RawValue;
use std::borrow::Cow;

/// How many levels of nested objects are flattened.
const DEEPEST: usize = 8;
/// How many lines are examined to recognise JSON and to collect the fields' names. One line is not enough, because a
/// field may be missing from some.
const LINES_WITH_NAMES: usize = 100;

/// Flattens a JSON object: returns the path and the unparsed value of each field that is not an object itself, going at
/// most `depth` levels down. Returns `None` if the text is not an object.
fn leaves(json: &str, depth: usize) -> Option<Vec<(String, &RawValue)>> {
    let mut all = Vec::new();
    for (name, value) in fields_in_written_order(json)? {
        if depth > 0 && value.get().starts_with('{') {
            let inner = leaves(value.get(), depth - 1)?;
            all.extend(inner.into_iter().map(|(path, value)| (format!("{name}.{path}"), value)));
        } else {
            all.push((name, value));
        }
    }
    Some(all)
}

fn leaves_of_line(line: &[u8]) -> Option<Vec<(String, &RawValue)>> {
    leaves(str::from_utf8(line).ok()?, DEEPEST)
}

/// Returns true if at least half of the first lines are JSON objects.
pub fn are_objects(lines: &[&[u8]]) -> bool {
    let first = &lines[..lines.len().min(LINES_WITH_NAMES)];
    2 * first.iter().filter(|line| leaves_of_line(line).is_some()).count() >= first.len()
}

/// Makes a sample of the lines, with a column for each field that is not an array. Fails if there are fewer than two
/// such fields, since an event needs a session and an item.
pub fn sample_of(lines: &[&[u8]]) -> Result<Sample> {
    let objects: Vec<_> = lines.iter().filter_map(|line| leaves_of_line(line)).collect();
    let mut names = Vec::new();
    for (path, value) in objects.iter().take(LINES_WITH_NAMES).flatten() {
        if !value.get().starts_with('[') && !names.contains(path) {
            names.push(path.clone());
        }
    }
    if names.len() < 2 {
        fail!("a line such as {} is not one event; write an object for each view", quoted(lines[0]));
    }
    let cell = |leaves: &[(String, &RawValue)], path: &String| {
        let text =
            leaves.iter().find(|(own, _)| own == path).and_then(|(_, value)| json_text(path, value).ok());
        text.unwrap_or_default().into_owned()
    };
    let rows = objects.iter().map(|leaves| names.iter().map(|path| cell(leaves, path)).collect()).collect();
    Ok(Sample { width: names.len(), names: Some(names), rows })
}

/// Returns the text of the line's fields that have these paths, in the order of the paths. Fails if the line is not an
/// object, or if one of the fields is missing or is neither a string nor a number.
pub fn fields<'a>(line: &'a [u8], paths: &[String]) -> Result<Vec<Cow<'a, [u8]>>, Fault> {
    let leaves =
        leaves_of_line(line).ok_or_else(|| Fault::Bad(format!("{} is not a JSON object", quoted(line))))?;
    let field = |path: &String| match leaves.iter().find(|(own, _)| own == path) {
        Some((_, value)) => json_text("the value", value),
        None => Err(Fault::Bad(format!("{} lacks the field {}", quoted(line), quoted(path)))),
    };
    paths.iter().map(field).collect()
}
