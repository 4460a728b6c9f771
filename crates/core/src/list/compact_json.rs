//! The short path for reading the first entries of a row key.
//!
//! It knows only the JSON that a load usually writes, without spaces, escapes or exponents. For any other text its
//! functions give `None`, and the caller falls back on the general reader in `json`.

use super::head::{Head, HeadJson};
use reco_base::{digits, number};

/// Adds the first `count` ids of a row key's text to `head`, with their scores if `head` asks for them. Gives `None` if
/// the text needs the general reader, or if a score is wanted and missing.
pub fn read_head<'a>(row: &'a [u8], count: usize, head: &mut Head<'a>) -> Option<()> {
    each_entry(row, count, |id, score| {
        head.ids.push(id);
        if head.with_scores {
            head.scores.push(number::parse_likely_decimal(score?.text)?);
        }
        Some(())
    })?;
    Some(())
}

/// Writes the first `count` entries of a row key as JSON, by copying the start of its text. Gives `None` if the text
/// needs the general reader, or if the general writer might spell one of its scores differently.
pub fn read_head_json(row: &[u8], count: usize, json: &mut HeadJson) -> Option<()> {
    let end = each_entry(row, count, |_, score| score.is_none_or(Decimal::is_shortest).then_some(()))?;
    json.extend_from_slice(&row[..end]);
    json.push(b']');
    Some(())
}

/// The text of a score in its plainest form: digits, a point, and more digits.
#[derive(Clone, Copy)]
struct Decimal<'a> {
    text: &'a [u8],
}

impl Decimal<'_> {
    /// True if the JSON writer is sure to spell this number with the same text. So the text has at most 15 digits,
    /// which a double always holds, ends in no needless zero, and is not so small that it would get an exponent.
    #[inline(always)]
    fn is_shortest(self) -> bool {
        let has_spare_zero = matches!(self.text, [.., b'0'..=b'9', b'0']);
        self.text.len() <= 16 && !has_spare_zero && !self.text.starts_with(b"0.0000")
    }
}

/// Visits the id and score of each of the first `count` entries, and gives the byte offset at which the last of them
/// ends. Gives `None` if the text is not in the compact form, or if `visit` gives `None`. `count` must not be 0.
#[inline(always)]
fn each_entry<'a>(
    row: &'a [u8],
    count: usize,
    mut visit: impl FnMut(&'a [u8], Option<Decimal<'a>>) -> Option<()>,
) -> Option<usize> {
    let mut rest = row.strip_prefix(b"[")?;
    for _ in 0..count {
        if let Some(pair) = rest.strip_prefix(b"[") {
            let (id, after_id) = split_id(pair)?;
            let (score, after_score) = split_decimal(after_id.strip_prefix(b",")?)?;
            visit(id, Some(score))?;
            rest = after_score.strip_prefix(b"]")?;
        } else {
            let (id, after_id) = split_id(rest)?;
            visit(id, None)?;
            rest = after_id;
        }
        if rest == b"]" {
            return Some(row.len() - 1);
        }
        rest = rest.strip_prefix(b",")?;
    }
    Some(row.len() - rest.len() - 1)
}

/// Splits off the id that starts the text: an integer, or a string of printable ASCII without escapes. Gives the id
/// without its quotes, and the rest of the text.
#[inline(always)]
fn split_id(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let Some(quoted) = text.strip_prefix(b"\"") else { return split_integer(text) };
    let len =
        quoted.iter().position(|&byte| !matches!(byte, b' '..=b'~') || byte == b'"' || byte == b'\\')?;
    let (id, rest) = quoted.split_at(len);
    Some((id, rest.strip_prefix(b"\"")?))
}

/// Splits off the digits that start the text. Gives `None` if there are none, or if they have a leading zero.
#[inline(always)]
fn split_integer(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (integer, rest) = text.split_at(digits::count(text));
    if matches!(integer, [] | [b'0', _, ..]) { None } else { Some((integer, rest)) }
}

/// Splits off the unsigned number with a decimal point that starts the text.
#[inline(always)]
fn split_decimal(text: &[u8]) -> Option<(Decimal<'_>, &[u8])> {
    let fraction = match text {
        [b'0', b'.', fraction @ ..] => fraction,
        _ => split_integer(text)?.1.strip_prefix(b".")?,
    };
    let decimals = digits::count(fraction);
    let (text, rest) = text.split_at(text.len() - fraction.len() + decimals);
    if decimals == 0 { None } else { Some((Decimal { text }, rest)) }
}
