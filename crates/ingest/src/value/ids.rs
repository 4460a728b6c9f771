//! Checks whether a piece of text may be a key or an id.
//!
//! Inside a list, the rules are strict, so that a list in an unexpected syntax is reported and never loaded as odd ids.
//! For example, `21;22` is refused as an id in a list with commas. A *lone* id, which has a cell, quotes or a JSON
//! string to itself, may be almost any text.
//!
//! Where a function takes `what`, that is the word by which its messages call the text, such as "key" or "id".

use super::fault::{Fault, bad};
use super::list::only_element;
use super::missing::is_never_an_id;
use super::words::{is_digits, is_fraction, is_scored_entry, starts_with_digit};
use reco_base::error::quoted;
use reco_base::number;
use reco_core::list::LONGEST_ID;
use reco_protocol::options::IdMode;
use reco_protocol::presets::Kind;
use std::borrow::Cow;

/// A key or an id in the form in which it is stored, or the reason why it is refused.
type Checked<'a> = Result<Cow<'a, [u8]>, Fault>;

/// Checks the key of a line that consists of a key and a list, and returns the key as it is stored. It also refuses a
/// key that looks like a list or a piece of one, since the line has then been split in the wrong place.
pub fn check_key(key: &[u8], preset: Option<Kind>, mode: IdMode) -> Checked<'_> {
    if number::is_plain_integer(key) {
        return within_limit("key", key.into());
    }
    require_no_stray_quote("key", key)?;
    let text = as_text("key", key)?;
    let is_entry = text.contains('.') && is_scored_entry(key);
    let is_list = match preset {
        Some(Kind::I2i) => is_entry || text.contains([',', ';', '|']),
        Some(Kind::Interest) => false,
        None => is_entry || (text.starts_with('[') && text.ends_with(']')),
    };
    if is_list {
        bad!("key {} is not one id; the item comes first, and the list last", quoted(key));
    }
    check_lone_key(key, preset, mode)
}

/// Checks a key that has a known column or a JSON field to itself, and returns the key as it is stored.
#[inline]
pub fn check_lone_key(key: &[u8], preset: Option<Kind>, mode: IdMode) -> Checked<'_> {
    if is_plain(key, mode) {
        return within_limit("key", key.into());
    }
    match only_element(key)? {
        Some(key) => Ok(as_key(as_text("key", &key)?, preset, mode)?.into_owned().into()),
        None => as_key(as_text("key", key)?, preset, mode),
    }
}

/// Checks an id from a list, and returns the id as it is stored. It refuses an id that holds the separators of another
/// list syntax. A colon is allowed only if `may_hold_colons` is true and the id has no white space.
pub fn check_id(id: &[u8], mode: IdMode, may_hold_colons: bool) -> Checked<'_> {
    if number::is_plain_integer(id) {
        return within_limit("id", id.into());
    }
    require_no_stray_quote("id", id)?;
    let text = as_text("id", id)?;
    let has_spaces = text.contains(char::is_whitespace);
    let is_unclosed = |(open, close)| text.contains(open) != text.contains(close);
    if text.contains([',', ';', '|', '[', ']', '，', '；', '：', '、'])
        || (text.contains(':') && (has_spaces || !may_hold_colons))
        || [('(', ')'), ('{', '}')].into_iter().any(is_unclosed)
        || text.split_once('=').is_some_and(|(_, score)| is_fraction(score.as_bytes()))
    {
        bad!("id {} holds a separator of another layout; write id:score,id:score or id,id", quoted(id));
    }
    if has_spaces && text.split_whitespace().all(|word| starts_with_digit(word.as_bytes())) {
        bad!("id {} is several numbers; separate them with commas", quoted(id));
    }
    within_limit("id", as_item("id", text, mode)?)
}

/// Checks an id that has a cell, quotes or a JSON string to itself, and returns the id as it is stored. Such an id may
/// hold separators and spaces, and is taken out of a set such as `frozenset({'tea'})`.
#[inline(always)]
pub fn check_lone<'a>(what: &str, id: &'a [u8], mode: IdMode) -> Checked<'a> {
    if is_plain(id, mode) { within_limit(what, id.into()) } else { check_unusual(what, id, mode) }
}

/// Returns true for the usual lone ids, which pass every check as they are: an integer, and ASCII text that starts with a
/// letter, is longer than `NaN`, and cannot be a set.
#[inline(always)]
fn is_plain(id: &[u8], mode: IdMode) -> bool {
    let is_printable = || id.iter().fold(true, |so_far, byte| so_far & (b' '..=b'~').contains(byte));
    match id {
        [first, _, _, .., last] if first.is_ascii_alphabetic() => {
            *last != b')' && !id.starts_with(b"Err:") && mode != IdMode::Int && is_printable()
        }
        _ => number::is_plain_integer(id),
    }
}

fn check_unusual<'a>(what: &str, id: &'a [u8], mode: IdMode) -> Checked<'a> {
    match only_element(id)? {
        Some(id) => within_limit(what, as_item(what, as_text(what, &id)?, mode)?.into_owned().into()),
        None => within_limit(what, as_item(what, as_text(what, id)?, mode)?),
    }
}

fn require_no_stray_quote(what: &str, bytes: &[u8]) -> Result<(), Fault> {
    if bytes.starts_with(b"\"") {
        bad!("{what} {} starts with a stray quote", quoted(bytes));
    }
    Ok(())
}

/// Returns a key or an id as a string. Fails if it is empty, is not UTF-8, holds a control character, or is a word for
/// a missing value.
fn as_text<'a>(what: &str, bytes: &'a [u8]) -> Result<&'a str, Fault> {
    let is_printable_ascii = bytes.iter().all(|byte| (b' '..=b'~').contains(byte));
    if !is_printable_ascii && bytes.contains(&0) {
        bad!("{what} {} holds NUL bytes; the file is not text, or needs ENCODING utf-16le", quoted(bytes));
    }
    // A decoder writes U+FFFD for bytes that are not valid in its encoding, so that character shows a wrong encoding
    // too.
    match str::from_utf8(bytes).ok().filter(|text| is_printable_ascii || !text.contains('\u{fffd}')) {
        None => bad!("{what} {} is not UTF-8; name the file's encoding, as in ENCODING gbk", quoted(bytes)),
        Some("") => bad!("the {what} is empty"),
        Some(text) if !is_printable_ascii && text.contains(char::is_control) => {
            bad!("{what} {} holds a control character", quoted(bytes))
        }
        Some(_) if is_never_an_id(bytes) => bad!("{what} {} is a missing value", quoted(bytes)),
        Some(text) => Ok(text),
    }
}

/// Returns a row's key as it is stored, after applying the rules for items' ids if the key may be an item.
///
/// The keys of an i2i file are items, and those of an interest file are not. Without a preset, a key is treated as an
/// item, except that `IDS INT` lets a key that is no number, such as `platform:pc`, pass.
fn as_key(text: &str, preset: Option<Kind>, mode: IdMode) -> Checked<'_> {
    let is_like_an_item = match preset {
        Some(kind) => kind == Kind::I2i,
        None => mode != IdMode::Int || is_digits(text.as_bytes()) || is_float(text),
    };
    within_limit("key", if is_like_an_item { as_item("key", text, mode)? } else { text.as_bytes().into() })
}

/// Returns true for text such as `12345.0` and `1.2E+11`, which is what pandas, NumPy and spreadsheets make of an integer
/// id.
fn is_float(text: &str) -> bool {
    let has_exponent =
        text.ends_with(|last: char| last.is_ascii_digit()) && text.contains('+') && text.contains(['e', 'E']);
    let is_whole_with_point = text.ends_with('0')
        && text
            .trim_end_matches('0')
            .strip_suffix('.')
            .is_some_and(|whole| is_digits(whole.trim_start_matches('-').as_bytes()));
    is_whole_with_point || (has_exponent && text.parse::<f64>().is_ok())
}

/// Returns the integer that was saved as this float, unless digits may have been lost. `21.0`, `2.1e+01` and R's
/// `1e+06` are exact, but a spreadsheet's `1.23457E+11` is not.
fn integer_in_float(text: &str) -> Option<i64> {
    let integer = number::as_integer(text.parse().ok().filter(|_| is_float(text))?)?;
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    // No program shortens a number to fewer than six digits, unless the rest are zeros.
    let is_exact =
        exponent.parse::<usize>().ok()? <= decimals.max(5) || (decimals == 0 && text.contains('e'));
    is_exact.then_some(integer)
}

/// Returns true for a number that starts with `0.` or `-0.`, such as `0.9`.
fn is_like_a_score(text: &str) -> bool {
    text.trim_start_matches('-').starts_with("0.") && is_fraction(text.as_bytes())
}

/// Applies the `IDS` option to an item's id, and returns the id as it is stored. `INT` demands an integer, and writes it
/// in its plain form. `AUTO` refuses what looks like a float or a score. `TEXT` accepts anything.
fn as_item<'a>(what: &str, text: &'a str, mode: IdMode) -> Checked<'a> {
    match mode {
        IdMode::Int | IdMode::Auto if is_float(text) => match integer_in_float(text) {
            Some(integer) if mode == IdMode::Int => Ok(integer.to_string().into_bytes().into()),
            Some(_) => {
                bad!("{what} {} was saved as a float; add IDS INT to read it as an integer", quoted(text))
            }
            None => bad!(
                "{what} {} was saved as a float, which has lost digits; export ids as text",
                quoted(text)
            ),
        },
        IdMode::Int => {
            let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
            if !is_digits(digits.as_bytes()) {
                bad!("{what} {} is not an integer, as IDS INT requires", quoted(text));
            }
            Ok(match digits.trim_start_matches('0') {
                "" => b"0".into(),
                digits if text.starts_with('-') => format!("-{digits}").into_bytes().into(),
                digits => digits.as_bytes().into(),
            })
        }
        IdMode::Auto if is_like_a_score(text) => bad!("{what} {} looks like a score", quoted(text)),
        _ => Ok(text.as_bytes().into()),
    }
}

/// Returns the id unchanged, unless it is longer than [`LONGEST_ID`] bytes. That fault refuses the whole file.
#[inline]
fn within_limit<'a>(what: &str, id: Cow<'a, [u8]>) -> Checked<'a> {
    if id.len() > LONGEST_ID {
        return Err(past_limit(what, &id));
    }
    Ok(id)
}

#[cold]
fn past_limit(what: &str, id: &[u8]) -> Fault {
    Fault::Fatal(format!("{what} {} is longer than {LONGEST_ID} bytes", quoted(id)))
}
