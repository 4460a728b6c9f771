//! The short path for files with one pair on each line, such as `7,101,0.9`. Such lines are so short that finding each
//! line, and then each cell, would take longer than all else, so this reads straight through the text. Any other line
//! is left to the general parser. Without this path, reading such a file takes 75% more processor time.

use super::columns::{Columns, Content, Place, Places};
use super::entries::Scoring;
use super::padding::is_padding;
use super::row::{Format, Syntax};
use crate::table::Cutter;
use crate::text::DOUBLE_COLON;
use crate::value::Colon;
use reco_base::{digits, number};
use reco_core::index::Batch;
use reco_core::list::LONGEST_ID;
use reco_protocol::options::IdMode;

/// For each byte, whether it is a letter, a digit, `_` or `-`. An id made of those needs no unquoting or trimming.
static IS_PLAIN: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = (byte as u8).is_ascii_alphanumeric() || matches!(byte as u8, b'_' | b'-');
        byte += 1;
    }
    table
};

/// A parser for lines that hold a row's key and an id, in either order, then perhaps a score, and nothing after that.
#[derive(Clone, Copy)]
pub struct PlainPairs {
    delimiter: u8,
    /// Whether each line starts with a column that is ignored, such as a row number.
    skips_a_column: bool,
    /// Whether the id comes before the key.
    has_id_first: bool,
    /// The byte before the score. `None` if the lines have no scores.
    before_score: Option<u8>,
    mode: IdMode,
}

impl PlainPairs {
    /// The parser for a file of this format, or `None` if its lines hold anything but a key, an id and a score.
    pub fn of(format: &Format, mode: IdMode) -> Option<Self> {
        let Syntax::Columns(Columns {
            cutter: Cutter::Delimited(delimiter), key: Some(key), content, ..
        }) = &format.syntax
        else {
            return None;
        };
        let (id, before_score) = match *content {
            Content::Entries { places: Places::One(Place { id, score }), mark, .. } => match score {
                Some(score) if score == id.max(*key) + 1 => (id, Some(*delimiter)),
                None if mark.is_none() || id > *key => (id, mark),
                _ => return None,
            },
            Content::List { column, syntax, scoring, .. } if syntax.form.is_unsettled() => match scoring {
                Scoring::Required if syntax.colon == Colon::None || column < *key => return None,
                Scoring::Required => (column, Some(b':')),
                Scoring::Absent | Scoring::Allowed => (column, None),
            },
            _ => return None,
        };
        let first = id.min(*key);
        let pairs = Self {
            delimiter: *delimiter,
            skips_a_column: first == 1,
            has_id_first: id < *key,
            before_score,
            mode,
        };
        (first <= 1 && id.abs_diff(*key) == 1 && *delimiter != DOUBLE_COLON).then_some(pairs)
    }

    /// Adds the line that starts `text` to the batch, and gives the text after that line. If the line needs the general
    /// parser, this adds nothing and gives `None`.
    #[inline(always)]
    pub fn add_line<'a>(&self, mut text: &'a [u8], batch: &mut Batch) -> Option<&'a [u8]> {
        if self.skips_a_column {
            text = self.id(text)?.1.strip_prefix(&[self.delimiter])?;
        }
        let (first, rest) = self.id(text)?;
        let (second, mut rest) = self.id(rest.strip_prefix(&[self.delimiter])?)?;
        let (key, id) = if self.has_id_first { (second, first) } else { (first, second) };
        let mut score = None;
        if let Some(mark) = self.before_score {
            let value;
            (value, rest) = leading_score(rest.strip_prefix(&[mark])?)?;
            score = Some(value);
        }
        let ([b'\n', next @ ..] | [b'\r', b'\n', next @ ..]) = rest else { return None };
        batch.push_id(id);
        if let Some(score) = score {
            batch.push_score(score);
        }
        batch.end_row(key);
        Some(next)
    }

    /// Splits off the id that starts `text`, if it is an integer or a code such as `85123A`. A code must have a digit,
    /// and no minus sign first, so that `NULL` and the padding `-1` are left to the general parser.
    #[inline(always)]
    fn id<'a>(&self, text: &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
        let digits = digits::count(text);
        let len = digits + text[digits..].iter().take_while(|&&byte| IS_PLAIN[usize::from(byte)]).count();
        let (id, rest) = text.split_at(len);
        let is_integer = len == digits && matches!(id, [b'1'..=b'9', ..] | b"0");
        let is_code = || self.mode != IdMode::Int && id.iter().any(u8::is_ascii_digit) && id[0] != b'-';
        if len <= LONGEST_ID && (is_integer || is_code()) { Some((id, rest)) } else { None }
    }
}

#[inline(always)]
fn leading_score(text: &[u8]) -> Option<(f64, &[u8])> {
    if let Some((score, len)) = number::leading_decimal(text)
        && matches!(text.get(len), Some(b'\n' | b'\r'))
    {
        return Some((score, &text[len..]));
    }
    let (digits, rest) = text.split_at(memchr::memchr2(b'\n', b'\r', text)?);
    number::parse(digits).filter(|&score| score.is_finite() && !is_padding(score)).map(|score| (score, rest))
}
