//! Decides which of the first lines of a file of lists are titles or column names, and so are skipped.

use super::keys::is_dimension;
use crate::layout::sample::most;
use crate::layout::trial::try_line;
use crate::line::{
    Fault, Format, Line, Splitter, contains_any, has_digit, is_digits, starts_with_digit, trim,
};
use crate::names::{is_key_column, is_usual_name, is_usual_name_of_keys};
use crate::options::ReadOptions;
use ahash::AHashSet;
use reco_base::number::{self, is_plain_integer};
use reco_protocol::presets::Kind;

/// Returns true if a line near the top of the file is a title or a header, and false if it is a row, good or bad.
/// `below` holds the sample's lines after it.
///
/// `has_rows` says whether the splitter reads any line of the sample as a row. If it reads none, nothing shows what the
/// data looks like, and only a line with usual column names is a heading.
pub fn is_heading(
    line: &[u8],
    below: &[Vec<u8>],
    splitter: &Splitter,
    options: &ReadOptions,
    has_rows: bool,
) -> bool {
    let key = splitter.key_cell(line);
    let list_of = |line| splitter.split(line).map(|fields| fields.list).unwrap_or_default();
    let list = list_of(line);
    let has_usual_names =
        |line| is_usual_name_of_keys(&splitter.key_cell(line)) && is_usual_name(&list_of(line));
    // Ids such as `user1` and `item2` pass for usual names too, so such names count only if most lines below lack them.
    if is_key_column(&key) || (has_usual_names(line) && !most(below, |line| has_usual_names(line))) {
        return true;
    }
    if !has_rows {
        return false;
    }
    // A title such as `Exported 12:30` would parse as a key and an `id:score`. It is a heading if most lines below
    // differ from it, by having decimal points or keys with digits.
    let is_unlike = |line| {
        list_of(line).contains(&b'.') || (splitter.delimiter == b' ' && has_digit(&splitter.key_cell(line)))
    };
    if !has_digit(&key) && !is_dimension(&key) && is_clock_time(&list) && most(below, |line| is_unlike(line))
    {
        return true;
    }
    match (splitter.kind, try_line(line, &Format::Lists(*splitter), options)) {
        (Kind::Interest, _) if is_dimension(&key) => false,
        (Kind::Interest, Ok(Line::Row { .. })) => names_columns(line, below, splitter),
        (Kind::I2i, Ok(Line::Row { .. })) | (_, Err(Fault::Fatal(_))) => false,
        _ => {
            let is_item = has_digit(&key) && !key.contains(&b' ') && key != trim(line);
            let is_numbered_column = list.len() == 1 && key.len() == 1;
            let has_list =
                (starts_with_digit(&list) || has_numbers_as_entries(&list)) && !key.contains(&b' ');
            is_numbered_column || !(is_item || has_list)
        }
    }
}

/// Returns true for a time of day, such as `12:30` or `9:05:59`.
fn is_clock_time(text: &[u8]) -> bool {
    let mut parts = text.split(|&byte| byte == b':');
    let has_hour = parts.next().is_some_and(|hour| is_digits(hour) && number::parse(hour) < Some(24.0));
    has_hour && text.contains(&b':') && parts.all(|part| matches!(part, [b'0'..=b'5', b'0'..=b'9']))
}

/// Returns true if the text looks like a list, even a broken one, in which some entry is a number. That holds for
/// `nan,21` and `[21, 22`, but not for `id1:score1,...` or `Jan 1, 2026`, which belong in headings.
fn has_numbers_as_entries(list: &[u8]) -> bool {
    const MARKS: &[u8] = b",;:[]{}()' ";
    let is_list = matches!(list, [b'[' | b'{', ..]) || (contains_any(list, MARKS) && !list.contains(&b' '));
    is_list
        && list
            .split(|byte| MARKS.contains(byte))
            .any(|piece| has_digit(piece) && number::parse(piece).is_some())
}

/// Returns true if a line that parses as a row of an interest file is really a header or a title. Any two words parse
/// as such a row, including column names in another language, such as `维度⇥商品`. So the line counts as a heading if its
/// key and its ids are unlike those of the rows `below`.
fn names_columns(line: &[u8], below: &[Vec<u8>], splitter: &Splitter) -> bool {
    let ids = |list: &[u8]| list.split(|&byte| byte == b',').map(|id| trim(id).to_vec()).collect::<Vec<_>>();
    let Ok(fields) = splitter.split(line) else { return true };
    let rows: Vec<_> =
        below.iter().filter(|&other| other != line).filter_map(|line| splitter.split(line).ok()).collect();
    let are_keys_below_dimensions =
        rows.iter().filter(|row| is_dimension(&row.key)).count() * 2 >= rows.len().max(1);

    // pandas calls two unnamed columns 0 and 1.
    let is_numbered = *fields.key == *b"0" && *fields.list == *b"1";
    if is_numbered && !rows.is_empty() && !rows.iter().any(|row| is_plain_integer(&row.key)) {
        return true;
    }
    let is_title = splitter.delimiter == b' ' && fields.key.contains(&b' ');
    if is_title && are_keys_below_dimensions {
        return true;
    }

    let looks =
        |key: &[u8], list: &[u8]| (is_dimension(key), has_digit(key), has_digit(list), list.contains(&b' '));
    let has_a_code_as_key = has_digit(&fields.key) && !fields.key.contains(&b' ');
    let is_like_the_rest = most(&rows, |row| looks(&row.key, &row.list) == looks(&fields.key, &fields.list));
    if has_a_code_as_key || is_like_the_rest {
        return false;
    }

    let line_ids = ids(&fields.list);
    let ids_below: AHashSet<_> = rows.iter().flat_map(|row| ids(&row.list)).collect();
    if line_ids.iter().any(|id| is_plain_integer(id) || ids_below.contains(id)) {
        return false;
    }
    let is_words = line_ids.iter().all(|id| !has_digit(id) || id.contains(&b' '))
        && (line_ids.len() == 1 || fields.list.contains(&b' '));
    let is_a_date =
        line_ids.len() == 1 && fields.list.iter().filter(|byte| b"-/".contains(byte)).count() == 2;
    let ids_below_have_digits =
        ids_below.iter().filter(|id| has_digit(id)).count() * 2 >= ids_below.len().max(1);
    if are_keys_below_dimensions { is_words || is_a_date } else { is_words && ids_below_have_digits }
}
