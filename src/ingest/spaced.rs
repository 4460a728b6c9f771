//! Lines whose tabs have become spaces. Names, keys and ids hold spaces too, so the list is found
//! by its shape.

use super::fields::{Fields, is_scored_entry};
use super::ids::{Fault, bad, has_digit, starts_with_digit, trim};
use crate::error::quoted;
use crate::index::Kind;
use memchr::memmem;
use std::borrow::Cow;

pub fn split(line: &[u8], kind: Kind, has_wide_gaps: bool) -> Result<Fields<'_>, Fault> {
    const NO_BREAK_SPACE: &str = "\u{a0}";
    if memmem::find(line, NO_BREAK_SPACE.as_bytes()).is_some() {
        let plain = String::from_utf8_lossy(line).replace(NO_BREAK_SPACE, " ");
        let Fields { key, list } = split(plain.as_bytes(), kind, has_wide_gaps)?;
        return Ok(Fields { key: Cow::Owned(key.into()), list: Cow::Owned(list.into()) });
    }
    let line = trim(line);
    if line.contains(&b'\t') {
        bad!("{} holds a tab, but the other lines have spaces between fields", quoted(line));
    }
    let (key, list) = kind.either(split_i2i as fn(_, _) -> _, split_interest)(line, has_wide_gaps)?;
    Ok(Fields { key: trim(key).into(), list: trim(list).into() })
}

/// True for `platform:pc 12345`, whose last word is more likely an id than part of a key.
pub fn ends_like_a_list(key: &[u8]) -> bool {
    memchr::memrchr(b' ', key).is_some_and(|space| {
        let word = &key[space + 1..];
        starts_with_digit(word) || (has_digit(word) && word.contains(&b':'))
    })
}

/// Where the last word of `text` starts. With wide gaps, a word that is not a number takes along
/// the words that are only one space before it, as in `BANK CHARGES`.
fn last_word(text: &[u8], has_wide_gaps: bool) -> usize {
    let text = text.trim_ascii_end();
    let word = memchr::memrchr(b' ', text).map_or(0, |space| space + 1);
    let wide_gap = memmem::rfind(text, b"  ").filter(|_| has_wide_gaps && !starts_with_digit(&text[word..]));
    wide_gap.map_or(word, |gap| gap + 2)
}

/// The last gap of three spaces or more that does not follow an entry: nothing before it is list.
fn last_wide_gap(text: &[u8], has_wide_gaps: bool) -> Option<usize> {
    memmem::rfind(text, b"   ").filter(|&gap| {
        has_wide_gaps
            && gap > 0
            && !is_scored_entry(text[last_word(&text[..gap], false)..gap].trim_ascii_end())
    })
}

type Split<'a> = Result<(&'a [u8], &'a [u8]), Fault>;

fn split_i2i(line: &[u8], has_wide_gaps: bool) -> Split<'_> {
    let wide_gap = memmem::find(line, b"  ").filter(|_| has_wide_gaps && !starts_with_digit(line));
    let (key, rest) = line.split_at(wide_gap.or_else(|| memchr::memchr(b' ', line)).unwrap_or(line.len()));
    // The list starts in the first piece between commas that ends with a score.
    let mut piece_start = last_wide_gap(rest, has_wide_gaps).unwrap_or(0);
    for piece in rest[piece_start..].split(|&byte| byte == b',') {
        if let Some(colon) = memchr::memrchr(b':', piece)
            && colon > 0
            && is_scored_entry(&piece[colon - 1..])
        {
            let (name, list) = rest.split_at(last_word(&rest[..piece_start + colon], has_wide_gaps));
            let name = name.trim_ascii_end();
            let before = &name[last_word(name, false)..];
            let is_apart = rest[name.len()..].starts_with(b"  ");
            let is_entry = before.contains(&b':') && has_digit(before);
            if before.ends_with(b",") && is_entry || !is_apart && (before.ends_with(b",") || is_entry) {
                bad!("{} is not an entry; write id:score,id:score", quoted(before));
            }
            return Ok((key, list));
        }
        piece_start += piece.len() + 1;
    }
    // No entry is right: the last word is a bad list if it looks like one, and otherwise ends the name.
    let word = &rest[last_word(rest, false)..];
    let is_list =
        starts_with_digit(word) && word.iter().any(|byte| b":,;".contains(byte)) || word.contains(&b':');
    if rest.is_empty() && (!has_digit(key) || key.iter().any(|byte| b":,;".contains(byte))) {
        bad!("{} lacks a column; expected item, name and list", quoted(line));
    }
    Ok((key, if is_list { word } else { b"" }))
}

fn split_interest(line: &[u8], has_wide_gaps: bool) -> Split<'_> {
    // A comma before a wide gap belongs to the key.
    let key_end =
        memmem::find(line, b"  ").filter(|&gap| has_wide_gaps && !line[..gap].contains(&b' ')).unwrap_or(0);
    let first_comma = memchr::memchr(b',', &line[key_end..]).map_or(line.len(), |comma| key_end + comma);
    let mut first_entry = line[..first_comma].trim_ascii_end();
    if let Some(colon) = memchr::memrchr(b':', first_entry)
        && first_entry[..colon].trim_ascii_end().contains(&b' ')
        && is_scored_entry(&first_entry[colon - 1..])
    {
        first_entry = &first_entry[..colon];
    }
    let (key, list) = line.split_at(last_word(first_entry, has_wide_gaps));
    if key.is_empty() {
        if !line.contains(&b':') || line.contains(&b',') {
            bad!("{} lacks a column; expected key and list", quoted(line));
        }
        return Ok((line, b""));
    }
    if ends_like_a_list(trim(key)) && !key.ends_with(b"  ") || memmem::find(trim(key), b"  ").is_some() {
        bad!("{} is not a key and a list; separate ids with commas", quoted(line));
    }
    Ok((key, list))
}
