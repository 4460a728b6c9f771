//! Finds the key and the list in a line whose fields are separated by spaces, as when a file's tabs have been turned
//! into spaces. Names, keys and ids can hold spaces too, so the list has to be recognised by its shape.
//!
//! A *wide gap* is two or more spaces in a row. If most of a file's lines have one, the file *has wide gaps*, and a
//! single space is then likely to be inside a field. So in `101  Green tea  BANK CHARGES:0.9,102:0.8`, the first id is
//! `BANK CHARGES`. Without wide gaps it would be `CHARGES`.

use super::entries::Scoring;
use crate::value::{
    Fault, Form, ListSyntax, bad, contains_any, ends_like_a_list, has_digit, is_code, is_scored_entry,
    starts_with_digit, trim,
};
use memchr::{memchr, memmem, memrchr};
use reco_base::error::quoted;
use reco_protocol::presets::Kind;
use std::borrow::Cow;

const WIDE_GAP: &[u8] = b"  ";
const VERY_WIDE_GAP: &[u8] = b"   ";
/// The punctuation that suggests that a word is a list or a part of one.
const LIST_MARKS: &[u8] = b":,;";

/// A line's key and the text of its list, or the reason why the line cannot be split into them.
type Split<'a> = Result<(&'a [u8], &'a [u8]), Fault>;

/// A format for lines that consist of a key, perhaps a name, and a list, with spaces between them.
#[derive(Clone, Copy)]
pub struct Spaced {
    /// The kind of file whose rules the lines follow. Only an i2i line may have a name.
    pub kind: Kind,
    pub syntax: ListSyntax,
    pub scoring: Scoring,
    pub has_wide_gaps: bool,
}

impl Spaced {
    /// Returns true if the line has an item's code as its key, and something between that and its list.
    pub fn has_a_name(&self, line: &[u8]) -> bool {
        let Ok([key, list]) = self.split(line) else { return false };
        is_code(&key) && trim(line).strip_prefix(&*key).is_some_and(|rest| trim(rest) != &*list)
    }

    /// Splits a line into its key and its list. No-break spaces count as spaces, and a tab makes the line bad.
    pub fn split<'a>(&self, line: &'a [u8]) -> Result<[Cow<'a, [u8]>; 2], Fault> {
        const NO_BREAK_SPACE: &str = "\u{a0}";
        if memmem::find(line, NO_BREAK_SPACE.as_bytes()).is_some() {
            let plain = String::from_utf8_lossy(line).replace(NO_BREAK_SPACE, " ");
            return Ok(self.split(plain.as_bytes())?.map(|field| field.into_owned().into()));
        }
        let line = trim(line);
        if line.contains(&b'\t') {
            bad!("{} holds a tab, but the other lines have spaces between fields", quoted(line));
        }
        let (key, list) = match self.kind {
            _ if self.syntax.form == Form::Literal => split_at_bracket(line)?,
            Kind::I2i => split_i2i(line, self.has_wide_gaps)?,
            Kind::Interest => split_interest(line, self.has_wide_gaps)?,
        };
        Ok([trim(key).into(), trim(list).into()])
    }
}

/// Splits a line such as `11 [21, 22]` into its key and its list, at the first `[` or `{` that follows a space.
fn split_at_bracket(line: &[u8]) -> Split<'_> {
    match line.windows(2).position(|pair| matches!(pair, b" [" | b" {")) {
        Some(gap) => Ok(line.split_at(gap)),
        None if is_code(line) => Ok((line, b"")),
        None => bad!("{} lacks a column; expected key and list", quoted(line)),
    }
}

fn last_word_start(text: &[u8]) -> usize {
    memrchr(b' ', text.trim_ascii_end()).map_or(0, |space| space + 1)
}

fn last_word(text: &[u8]) -> &[u8] {
    text[last_word_start(text)..].trim_ascii_end()
}

/// Returns the offset at which the id at the end of `text` starts. The id is usually the last word. In a file with wide
/// gaps, if that word does not start with a digit, the id reaches back to the last wide gap, as in `BANK CHARGES`.
fn last_id_start(text: &[u8], has_wide_gaps: bool) -> usize {
    if has_wide_gaps
        && !starts_with_digit(last_word(text))
        && let Some(gap) = memmem::rfind(text.trim_ascii_end(), WIDE_GAP)
    {
        return gap + WIDE_GAP.len();
    }
    last_word_start(text)
}

/// Returns the offset of the colon, if the text ends with `id:score`.
fn colon_before_score(text: &[u8]) -> Option<usize> {
    let colon = memrchr(b':', text)?;
    let has_score = colon > 0 && is_scored_entry(&text[colon - 1..]);
    if has_score { Some(colon) } else { None }
}

/// Splits a line of an i2i file, such as `101 Green tea 201:0.9,102:0.8`, into the item and the list. The name between
/// them is optional, and is dropped.
fn split_i2i(line: &[u8], has_wide_gaps: bool) -> Split<'_> {
    let (key, rest) = line.split_at(item_len(line, has_wide_gaps));
    if let Some(colon) = colon_of_first_entry(rest, has_wide_gaps) {
        let (name, list) = rest.split_at(last_id_start(&rest[..colon], has_wide_gaps));
        require_no_entry_in(name)?;
        return Ok((key, list));
    }
    if rest.is_empty() && (!has_digit(key) || contains_any(key, LIST_MARKS)) {
        bad!("{} lacks a column; expected item, name and list", quoted(line));
    }
    // The line has no well-formed entry. If its last word looks like a list, it is returned as one, so that its fault
    // is reported. Otherwise the word is the end of the name, and the list is empty.
    let word = last_word(rest);
    let is_list = word.contains(&b':') || (starts_with_digit(word) && contains_any(word, LIST_MARKS));
    Ok((key, if is_list { word } else { b"" }))
}

/// Returns the length of the item at the start of an i2i line. The item is usually the first word. In a file with wide
/// gaps, an item that does not start with a digit reaches to the first wide gap.
fn item_len(line: &[u8], has_wide_gaps: bool) -> usize {
    if has_wide_gaps
        && !starts_with_digit(line)
        && let Some(gap) = memmem::find(line, WIDE_GAP)
    {
        return gap;
    }
    memchr(b' ', line).unwrap_or(line.len())
}

/// Returns the offset of the colon in the list's first entry, given the text of an i2i line after its item. The name
/// may hold commas and colons too, so the first entry is taken to be in the first piece between commas that ends with
/// `id:score`.
fn colon_of_first_entry(name_and_list: &[u8], has_wide_gaps: bool) -> Option<usize> {
    let mut piece_start = if has_wide_gaps { certain_name_len(name_and_list) } else { 0 };
    for piece in name_and_list[piece_start..].split(|&byte| byte == b',') {
        if let Some(colon) = colon_before_score(piece) {
            return Some(piece_start + colon);
        }
        piece_start += piece.len() + 1;
    }
    None
}

/// Returns how many bytes at the start of the text surely belong to the name and not to the list. These are all the
/// bytes before the last gap of three or more spaces, unless an `id:score` stands right before that gap. Otherwise the
/// result is 0.
fn certain_name_len(name_and_list: &[u8]) -> usize {
    match memmem::rfind(name_and_list, VERY_WIDE_GAP) {
        Some(gap) if !is_scored_entry(last_word(&name_and_list[..gap])) => gap,
        _ => 0,
    }
}

/// Fails if the last word of what was taken for the name looks like a broken first entry of the list, such as
/// `201:abc,`. That entry would otherwise be lost without notice. `name` includes the spaces between it and the list.
fn require_no_entry_in(name: &[u8]) -> Result<(), Fault> {
    let word = last_word(name);
    let looks_like_an_entry = word.contains(&b':') && has_digit(word);
    let leads_on = word.ends_with(b",");
    let is_apart_from_list = name[name.trim_ascii_end().len()..].starts_with(WIDE_GAP);
    let is_entry =
        if is_apart_from_list { looks_like_an_entry && leads_on } else { looks_like_an_entry || leads_on };
    if is_entry {
        bad!("{} is not an entry; write id:score,id:score", quoted(word));
    }
    Ok(())
}

/// Splits a line of an interest file, such as `platform:pc 201,101`, into the key and the list. The ids may have
/// scores.
fn split_interest(line: &[u8], has_wide_gaps: bool) -> Split<'_> {
    let mut up_to_first_id = line[..first_comma_of_list(line, has_wide_gaps)].trim_ascii_end();
    // Take off the first id's score, if it has one. A colon in the line's first word belongs to the key, as in
    // `age:30`.
    if let Some(colon) = colon_before_score(up_to_first_id)
        && up_to_first_id[..colon].trim_ascii_end().contains(&b' ')
    {
        up_to_first_id = &up_to_first_id[..colon];
    }
    let (key, list) = line.split_at(last_id_start(up_to_first_id, has_wide_gaps));
    if key.is_empty() {
        let is_key_alone = (line.contains(&b':') || is_code(line)) && !line.contains(&b',');
        if !is_key_alone {
            bad!("{} lacks a column; expected key and list", quoted(line));
        }
        return Ok((line, b""));
    }
    let ends_with_an_id = ends_like_a_list(trim(key)) && !key.ends_with(WIDE_GAP);
    let is_several_fields = memmem::find(trim(key), WIDE_GAP).is_some();
    if ends_with_an_id || is_several_fields {
        bad!("{} is not a key and a list; separate ids with commas", quoted(line));
    }
    Ok((key, list))
}

/// Returns the offset of the first comma of an interest line's list, or the line's length if there is none. In a file
/// with wide gaps, a comma in the first word belongs to the key if a wide gap follows that word.
fn first_comma_of_list(line: &[u8], has_wide_gaps: bool) -> usize {
    let first_space = memchr(b' ', line).unwrap_or(line.len());
    let is_key_certain = has_wide_gaps && line[first_space..].starts_with(WIDE_GAP);
    let start = if is_key_certain { first_space } else { 0 };
    memchr(b',', &line[start..]).map_or(line.len(), |comma| start + comma)
}
