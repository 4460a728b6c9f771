//! What may be a key or an id. The rules are strict so that another producer's layout is reported,
//! and never loaded as odd ids.

use super::fault::{Fault, bad};
use super::words::{is_scored_entry, starts_with_digit};
use crate::options::IdMode;
use crate::presets::Kind;
use reco_base::error::quoted;
use reco_base::number;
use reco_core::index::LONGEST_ID;
use std::borrow::Cow;

pub fn check_key(key: &[u8], kind: Kind, mode: IdMode) -> Result<Cow<'_, [u8]>, Fault> {
    let text = as_text("key", key)?;
    if kind == Kind::Interest {
        return within_limit("key", key.into());
    }
    let is_list = text.contains([',', ';', '|']) || (text.contains('.') && is_scored_entry(key));
    if is_list {
        bad!("key {} is not one id; the item comes first, and the list last", quoted(key));
    }
    within_limit("key", as_item("key", text, mode)?)
}

pub fn check_id(id: &[u8], mode: IdMode) -> Result<Cow<'_, [u8]>, Fault> {
    if number::is_plain_integer(id) {
        return within_limit("id", id.into());
    }
    let text = as_text("id", id)?;
    let is_unclosed = |(open, close)| text.contains(open) != text.contains(close);
    if text.contains([':', ';', '|', '[', ']', '，', '；', '：', '、'])
        || [('(', ')'), ('{', '}')].into_iter().any(is_unclosed)
    {
        bad!("id {} holds a separator of another layout; write id:score,id:score or id,id", quoted(id));
    }
    if text.contains(char::is_whitespace)
        && text.split_whitespace().all(|word| starts_with_digit(word.as_bytes()))
    {
        bad!("id {} is several numbers; separate them with commas", quoted(id));
    }
    within_limit("id", as_item("id", text, mode)?)
}

fn as_text<'a>(what: &str, bytes: &'a [u8]) -> Result<&'a str, Fault> {
    if bytes.contains(&0) {
        bad!("{what} {} holds NUL bytes; the file is not text, or needs ENCODING utf-16le", quoted(bytes));
    }
    // A decoder leaves U+FFFD for bytes that its encoding lacks.
    match str::from_utf8(bytes).ok().filter(|text| !text.contains('\u{fffd}')) {
        None => bad!("{what} {} is not UTF-8; name the file's encoding, as in ENCODING gbk", quoted(bytes)),
        Some("") => bad!("the {what} is empty"),
        Some(text) if text.contains(char::is_control) => {
            bad!("{what} {} holds a control character", quoted(bytes))
        }
        Some(text) if text.starts_with('"') => bad!("{what} {} starts with a stray quote", quoted(bytes)),
        Some(text) => Ok(text),
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// True for `12345.0` and `1.2E+11`, which is what pandas and spreadsheets make of an id.
fn is_float(text: &str) -> bool {
    let has_exponent = text.contains("E+") || text.contains("e+");
    text.strip_suffix(".0").is_some_and(is_digits) || (has_exponent && text.parse::<f64>().is_ok())
}

fn as_item<'a>(what: &str, text: &'a str, mode: IdMode) -> Result<Cow<'a, [u8]>, Fault> {
    match mode {
        IdMode::Int => {
            let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
            if !is_digits(digits) {
                bad!("{what} {} is not an integer, as IDS INT requires", quoted(text));
            }
            Ok(match digits.trim_start_matches('0') {
                "" => b"0".into(),
                digits if text.starts_with('-') => format!("-{digits}").into_bytes().into(),
                digits => digits.as_bytes().into(),
            })
        }
        IdMode::Auto if is_float(text) => {
            bad!("{what} {} was saved as a float; export ids as text, or keep it with IDS TEXT", quoted(text))
        }
        _ => Ok(text.as_bytes().into()),
    }
}

fn within_limit<'a>(what: &str, id: Cow<'a, [u8]>) -> Result<Cow<'a, [u8]>, Fault> {
    if id.len() > LONGEST_ID {
        return Err(Fault::PastLimit(format!("{what} {} is longer than {LONGEST_ID} bytes", quoted(id))));
    }
    Ok(id)
}
