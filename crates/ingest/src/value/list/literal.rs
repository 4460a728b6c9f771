//! Parses *literals*, which are lists as a language prints them: Python's lists, tuples and dicts, and the arrays of
//! NumPy, Spark, PostgreSQL and Mahout.

use super::entry::{Colon, Entry, Visit, split_at_colon};
use super::nesting::{for_each_at_top, for_each_piece, inside_brackets, string_len};
use crate::names::{Role, role_of};
use crate::value::fault::{Fault, bad};
use crate::value::words::{has_digit, is_fraction, is_set, trim};
use reco_base::error::quoted;
use smallvec::SmallVec;
use std::borrow::Cow;

/// The names that Python, NumPy, PyTorch and Scala print before a list in parentheses, as in `array([21, 22])`.
const WRAPPERS: [&str; 9] =
    ["set", "frozenset", "deque", "array", "tensor", "List", "ArraySeq", "WrappedArray", "Map"];

/// Returns the text of a literal's elements, without the brackets or the wrapper around them: `21, 22` for
/// `array([21, 22])`. Returns `None` if the text is not a literal.
fn elements_of(list: &[u8]) -> Option<&[u8]> {
    let unwrapped = WRAPPERS.iter().find_map(|name| list.strip_prefix(name.as_bytes())?.strip_prefix(b"("));
    if let Some(arguments) = unwrapped.and_then(|rest| rest.strip_suffix(b")")) {
        // Arguments after the brackets are dropped, as in `array([21, 22], dtype=int32)`.
        let array = memchr::memrchr(b']', arguments).and_then(|end| inside_brackets(&arguments[..=end]));
        let set = inside_brackets(arguments).filter(|_| list.starts_with(b"frozenset"));
        return Some(array.or(set).unwrap_or(arguments));
    }
    match list {
        [b'\'' | b'"', .., b'\'' | b'"'] => Some(list),
        // `(Red)` and `{a},{b}` are ids, but `(21,0.9),(22,0.8)` is a list of tuples.
        [b'(', ..] if !list.iter().take_while(|&&byte| byte != b')').any(|&byte| byte == b',') => None,
        [b'(', .., b')'] if !is_one_group(list) => Some(list),
        [b'{', ..] if !is_one_group(list) => None,
        _ => inside_brackets(list),
    }
}

/// Returns true if no byte of the text is outside all brackets and quotes. That holds for `(21,0.9)`, but not for
/// `(21,0.9),(22,0.8)`, with its comma in the middle.
fn is_one_group(text: &[u8]) -> bool {
    let mut is_all_inside = true;
    // An unbalanced bracket or quote is ignored here, and reported when the elements are read.
    let _ = for_each_at_top(text, |_| {
        is_all_inside = false;
        Ok(())
    });
    is_all_inside
}

pub fn is_literal(list: &[u8]) -> bool {
    elements_of(list).is_some()
}

/// Returns the one id in a cell that is a printed collection, such as `frozenset({'tea'})` or `tensor(21)`, and `None` for
/// any other cell. Fails if the collection has several ids, or none.
pub fn only_element(cell: &[u8]) -> Result<Option<Vec<u8>>, Fault> {
    if !(is_set(cell) || matches!(cell, [b'a'..=b'z', .., b')'])) || !is_literal(cell) {
        return Ok(None);
    }
    let mut ids = Vec::new();
    for_each_entry(cell, Colon::None, &mut |entry| {
        ids.push(entry.id.to_vec());
        Ok(())
    })?;
    if ids.len() != 1 {
        bad!("{} is a set of {} ids, where one id is needed", quoted(cell), ids.len());
    }
    Ok(ids.pop())
}

/// Calls `visit` with each entry of a literal. Fails if the text is not a literal, or if an element is malformed.
pub fn for_each_entry(list: &[u8], colon: Colon, visit: Visit) -> Result<(), Fault> {
    let Some(elements) = elements_of(list) else {
        bad!("{} is not a list in brackets, as the other lines have", quoted(list));
    };
    for_each_element(elements, |element| match tuple_fields(element) {
        Some(fields) => visit_tuple(fields, visit),
        None => visit_plain(element, colon, visit),
    })
}

/// Calls `visit` with each element, given the text between a literal's brackets. Commas or semicolons separate the
/// elements. If there are none, the text is split at spaces, as NumPy prints arrays, provided that every word looks
/// like a whole element.
fn for_each_element<'a>(
    elements: &'a [u8],
    mut visit: impl FnMut(&'a [u8]) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let is_space = |byte: u8| byte.is_ascii_whitespace();
    let visit_words_if_alone = |element: &'a [u8]| {
        let is_alone = element.len() == elements.trim_ascii().len();
        if !is_alone {
            return visit(element);
        }
        let mut are_all_elements = true;
        for_each_piece(element, is_space, |word| {
            let is_element =
                has_digit(word) || word == b"..." || word == b"nan" || b"'\"[(".contains(&word[0]);
            are_all_elements &= is_element && !word.ends_with(b":");
            Ok(())
        })?;
        if are_all_elements { for_each_piece(element, is_space, &mut visit) } else { visit(element) }
    };
    for_each_piece(elements, |byte| byte == b',' || byte == b';', visit_words_if_alone)
}

/// Returns the text between an element's brackets, if the element is a tuple, a dict or a Spark `Row`. It also accepts
/// a tuple in double quotes, such as `"(21,0.9)"`, which is how PostgreSQL writes them.
fn tuple_fields(element: &[u8]) -> Option<&[u8]> {
    if let [b'"', b'(', fields @ .., b')', b'"'] = element {
        let (_, last) = fields.split_at(memchr::memrchr(b',', fields)? + 1);
        return reco_base::number::parse(last).map(|_| fields);
    }
    inside_brackets(element.strip_prefix(b"Row").unwrap_or(element))
}

/// Calls `visit` with the entry that a tuple's fields make, such as `21, 0.9`, `'id': 21, 'score': 0.9` or
/// `id=21, score=0.9`. The id comes first, unless the first of two fields is named as a score.
fn visit_tuple(text: &[u8], visit: Visit) -> Result<(), Fault> {
    let mut fields = SmallVec::<[_; 2]>::new();
    for_each_element(text, |field| {
        if fields.len() == 2 {
            bad!("{} is more than an id and a score", quoted(text));
        }
        fields.push(name_and_value(field));
        Ok(())
    })?;
    let is_score_name = |name: &[u8]| {
        let is_usual_for_ids = matches!(name, b"" | b"id" | b"item");
        !is_usual_for_ids && role_of(name).is_some_and(|role| role.is_measure() && role != Role::Rank)
    };
    let (id, score) = match fields[..] {
        [(name, score), (_, id)] if is_score_name(&scalar(name)?) => (id, Some(score)),
        [(_, id), (_, score)] => (id, Some(score)),
        [(_, id)] => (id, None),
        _ => bad!("an entry is empty"),
    };
    visit_scalars(id, score, visit)
}

/// Splits a tuple's field, such as `'id': 21` or `id=21`, into its name and its value. The name is empty if the field
/// has none.
fn name_and_value(field: &[u8]) -> (&[u8], &[u8]) {
    let (name_len, mark) = match field {
        [b'\'' | b'"', ..] => (string_len(field).unwrap_or(0), b":"),
        _ => (field.iter().take_while(|byte| byte.is_ascii_alphabetic() || **byte == b'_').count(), b"="),
    };
    let (name, rest) = field.split_at(name_len);
    match rest.trim_ascii_start().strip_prefix(mark) {
        Some(value) => (name, value.trim_ascii_start()),
        None => (b"", field),
    }
}

/// Calls `visit` with the entry of an element that is not a tuple: `21`, `'21'`, `21:0.9`, `'21': 0.9`, `21=0.9` or
/// `21 -> 0.9`.
fn visit_plain(element: &[u8], colon: Colon, visit: Visit) -> Result<(), Fault> {
    if element.iter().all(u8::is_ascii_digit) {
        return visit(Entry { id: element, score: None, is_enclosed: true });
    }
    let mut last_mark = None;
    for_each_at_top(element, |at| {
        if matches!(element[..=at], [.., b':' | b'='] | [.., b'-', b'>']) {
            last_mark = Some(at);
        }
        Ok(())
    })?;
    let (id, score) = match last_mark.map(|at| (&element[..at], element[at], trim(&element[at + 1..]))) {
        Some((id, b'>', score)) => (&id[..id.len() - 1], Some(score)),
        Some((id, b'=', score)) if reco_base::number::parse(score).is_some() => (id, Some(score)),
        Some((id, b':', score)) if matches!(id, [.., b'\'' | b'"' | b')']) => (id, Some(score)),
        Some((_, b':', _)) => split_at_colon(element, colon),
        _ => (element, None),
    };
    visit_scalars(trim(id), score, visit)
}

/// Takes the quotes and wrappers off an id and its score, and calls `visit` with them as an entry. Fails if the id is a
/// missing value, or is the `...` of a list that was shortened for printing.
fn visit_scalars(id: &[u8], score: Option<&[u8]>, visit: Visit) -> Result<(), Fault> {
    match id {
        b"..." => bad!("the list was shortened with \"...\" when it was printed; export it with tolist()"),
        b"None" | b"null" | b"NULL" => bad!("id {} is a missing value", quoted(id)),
        _ => {}
    }
    let id = scalar(id)?;
    let score = score.map(scalar).transpose()?;
    let (id, score) = match (score.as_deref(), split_at_colon(&id, Colon::Last)) {
        // The score may be inside the id's quotes, as in a list of strings such as `'21:0.9'`.
        (None, (id, Some(score))) if is_fraction(score) => (id, Some(score)),
        (score, _) => (&id[..], score),
    };
    visit(Entry { id, score, is_enclosed: true })
}

/// Returns the text of one printed value, without its quotes and without a wrapper such as `Decimal(…)` or the
/// `np.int64(…)` that NumPy 2 prints.
#[inline]
fn scalar(mut text: &[u8]) -> Result<Cow<'_, [u8]>, Fault> {
    if (text.starts_with(b"np.") || text.starts_with(b"Decimal("))
        && let Some(open) = memchr::memchr(b'(', text)
    {
        text = inside_brackets(&text[open..]).unwrap_or(text);
    }
    match text {
        [b'\'' | b'"', ..] => unquoted(text),
        [b'b' | b'u', b'\'' | b'"', ..] => unquoted(&text[1..]),
        _ => Ok(text.into()),
    }
}

/// Returns the text inside a quoted string, trimmed and with its escapes undone. Fails if anything follows the closing
/// quote, or if the string is not JSON and escapes anything but a quote or a backslash.
fn unquoted(string: &[u8]) -> Result<Cow<'_, [u8]>, Fault> {
    if string_len(string) != Some(string.len()) {
        bad!("{} goes on after its closing quote", quoted(string));
    }
    let mut rest = trim(&string[1..string.len() - 1]);
    if !rest.contains(&b'\\') {
        return Ok(rest.into());
    }
    if let Ok(text) = serde_json::from_slice::<String>(string) {
        return Ok(trim(text.as_bytes()).to_vec().into());
    }
    let mut text = Vec::new();
    loop {
        match rest {
            [] => return Ok(text.into()),
            [b'\\', byte @ (b'\'' | b'"' | b'\\'), later @ ..] => {
                text.push(*byte);
                rest = later;
            }
            [b'\\', ..] => {
                bad!("{} holds an escaped character; export the file as JSON Lines", quoted(string))
            }
            [byte, later @ ..] => {
                text.push(*byte);
                rest = later;
            }
        }
    }
}
