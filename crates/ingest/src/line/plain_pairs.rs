//! The short path for files with one pair on each line, such as `7,101,0.9`. Such lines are so short that finding each
//! line, and then each cell, would take longer than all else, so this reads straight through the text. Any other line
//! is left to the general parser. Without this path, reading such a file takes 75% more processor time.

use super::columns::Content;
use super::entries::Scoring;
use super::format::Format;
use super::list::{Colon, Form};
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

/// A parser for lines that hold a row's key, an id and perhaps a score, in that order and with nothing after them.
#[derive(Clone, Copy)]
pub struct PlainPairs {
    delimiter: u8,
    /// Whether each line starts with a column that is ignored, such as a row number.
    skips_a_column: bool,
    /// The byte between the id and its score. `None` if the lines have no scores.
    before_score: Option<u8>,
    mode: IdMode,
}

impl PlainPairs {
    /// The parser for a file of this format, or `None` if its lines hold anything but a key, an id and a score.
    pub fn of(format: &Format, mode: IdMode) -> Option<Self> {
        let of_list = |form: Form, colon, scoring| match scoring {
            _ if !form.is_unsettled() => None,
            Scoring::Required if colon == Colon::None => None,
            Scoring::Required => Some(Some(b':')),
            Scoring::Absent | Scoring::Allowed => Some(None),
        };
        let (delimiter, key, ids, before_score) = match format {
            Format::Lists(splitter) => {
                let before_score = of_list(splitter.syntax.form, splitter.syntax.colon, splitter.scoring)?;
                (splitter.delimiter, splitter.key_column, splitter.list_column, before_score)
            }
            Format::Columns(columns) => {
                let before_score = match columns.content {
                    Content::Id => None,
                    Content::Entry => Some(b':'),
                    Content::IdWithScoreIn { column, .. } if column == columns.ids + 1 => {
                        Some(columns.delimiter)
                    }
                    Content::List(syntax, scoring) => of_list(syntax.form, syntax.colon, scoring)?,
                    _ => return None,
                };
                (columns.delimiter, columns.key, columns.ids, before_score)
            }
            Format::Json(_) => return None,
        };
        let is_in_order = key <= 1 && ids == key + 1;
        is_in_order.then_some(Self { delimiter, skips_a_column: key == 1, before_score, mode })
    }

    /// Adds the line that starts `text` to the batch, and gives the text after that line. If the line needs the general
    /// parser, this adds nothing and gives `None`.
    #[inline(always)]
    pub fn add_line<'a>(&self, mut text: &'a [u8], batch: &mut Batch) -> Option<&'a [u8]> {
        if self.skips_a_column {
            text = self.id(text)?.1.strip_prefix(&[self.delimiter])?;
        }
        let (key, rest) = self.id(text)?;
        let (id, mut rest) = self.id(rest.strip_prefix(&[self.delimiter])?)?;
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
    /// so that a word for a missing value, such as `NULL`, is left to the general parser.
    #[inline(always)]
    fn id<'a>(&self, text: &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
        let digits = digits::count(text);
        let len = digits + text[digits..].iter().take_while(|&&byte| IS_PLAIN[usize::from(byte)]).count();
        let (id, rest) = text.split_at(len);
        let is_integer = len == digits && matches!(id, [b'1'..=b'9', ..] | b"0");
        let is_code = || self.mode != IdMode::Int && id.iter().any(u8::is_ascii_digit);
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
    number::parse(digits).filter(|score| score.is_finite()).map(|score| (score, rest))
}
