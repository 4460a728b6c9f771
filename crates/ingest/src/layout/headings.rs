//! Which of the first lines are a title or column names.

use super::keys::{is_dimension, is_key_column};
use super::splitters::try_line;
use crate::line::{Fault, Line, Splitter, has_digit, starts_with_digit, trim};
use crate::presets::Kind;
use ahash::AHashSet;
use reco_base::number::is_plain_integer;

/// Tells a title or column names from a first row, good or bad.
pub fn is_heading(line: &[u8], below: &[&[u8]], splitter: &Splitter) -> bool {
    let key = splitter.key_cell(line);
    if is_key_column(&key) {
        return true;
    }
    let parsed = try_line(line, splitter);
    match (splitter.kind, parsed) {
        (Kind::Interest, _) if is_dimension(&key) => false,
        (Kind::Interest, Ok(Line::Row { .. })) => names_columns(line, below, splitter),
        (Kind::I2i, Ok(Line::Row { .. })) | (_, Err(Fault::PastLimit(_))) => false,
        _ => {
            let is_item = has_digit(&key) && !key.contains(&b' ') && key != trim(line);
            let list = splitter.split(line).map(|fields| fields.list).unwrap_or_default();
            let is_numbered_column = list.len() == 1 && key.len() == 1;
            let has_list = starts_with_digit(&list) && !key.contains(&b' ');
            is_numbered_column || !(is_item || has_list)
        }
    }
}

/// Two words such as `key⇥items` read as a row of an interest file. They are none if neither is
/// like what the rows below hold.
fn names_columns(line: &[u8], below: &[&[u8]], splitter: &Splitter) -> bool {
    let ids = |list: &[u8]| list.split(|&byte| byte == b',').map(|id| trim(id).to_vec()).collect::<Vec<_>>();
    let Ok(ours) = splitter.split(line) else { return true };
    let rows: Vec<_> =
        below.iter().filter(|&&other| other != line).filter_map(|line| splitter.split(line).ok()).collect();
    let keys_differ = rows.iter().filter(|row| is_dimension(&row.key)).count() * 2 >= rows.len().max(1);

    // pandas calls columns without names 0 and 1.
    let is_numbered = *ours.key == *b"0" && *ours.list == *b"1";
    if is_numbered && !rows.is_empty() && !rows.iter().any(|row| is_plain_integer(&row.key)) {
        return true;
    }
    let is_title = splitter.delimiter == b' ' && ours.key.contains(&b' ');
    if is_title && keys_differ {
        return true;
    }

    let our_ids = ids(&ours.list);
    let their_ids: AHashSet<_> = rows.iter().flat_map(|row| ids(&row.list)).collect();
    if our_ids.iter().any(|id| is_plain_integer(id) || their_ids.contains(id)) {
        return false;
    }
    let is_words = our_ids.iter().all(|id| !has_digit(id) || id.contains(&b' '))
        && (our_ids.len() == 1 || ours.list.contains(&b' '));
    let is_a_date = our_ids.len() == 1 && ours.list.iter().filter(|byte| b"-/".contains(byte)).count() == 2;
    let theirs_have_digits =
        their_ids.iter().filter(|id| has_digit(id)).count() * 2 >= their_ids.len().max(1);
    if keys_differ { is_words || is_a_date } else { is_words && theirs_have_digits }
}
