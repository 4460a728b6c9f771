//! The start of a row key as a load writes it: no spaces, no escapes and no exponents. For anything else these
//! give `None`, and leave it to the full reader.

use super::head::{Head, HeadJson};
use reco_base::{digits, number};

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

/// The row's own text serves, if its scores are spelled as they would be written.
pub fn read_head_json(row: &[u8], count: usize, json: &mut HeadJson) -> Option<()> {
    let end = each_entry(row, count, |_, score| score.is_none_or(Decimal::is_shortest).then_some(()))?;
    json.extend_from_slice(&row[..end]);
    json.push(b']');
    Some(())
}

/// Digits, a point and digits.
#[derive(Clone, Copy)]
struct Decimal<'a> {
    text: &'a [u8],
}

impl Decimal<'_> {
    /// A double holds 15 digits, and is written with an exponent if it is very small.
    #[inline(always)]
    fn is_shortest(self) -> bool {
        let has_spare_zero = matches!(self.text, [.., b'0'..=b'9', b'0']);
        self.text.len() <= 16 && !has_spare_zero && !self.text.starts_with(b"0.0000")
    }
}

/// Visits the first `count` ids with their scores, and gives where the last one ends. `count` is not 0.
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

#[inline(always)]
fn split_id(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let Some(quoted) = text.strip_prefix(b"\"") else { return split_integer(text) };
    let len =
        quoted.iter().position(|&byte| !matches!(byte, b' '..=b'~') || byte == b'"' || byte == b'\\')?;
    let (id, rest) = quoted.split_at(len);
    Some((id, rest.strip_prefix(b"\"")?))
}

#[inline(always)]
fn split_integer(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (integer, rest) = text.split_at(digits::count(text));
    if matches!(integer, [] | [b'0', _, ..]) { None } else { Some((integer, rest)) }
}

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
