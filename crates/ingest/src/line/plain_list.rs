//! The short path for the usual list, such as `101:0.9,102:0.85`, which it cuts up in one tight loop. Any other list
//! is left to the general parser. Without this path, reading a file of such lists takes over 40% more processor time.

use crate::value::len_before;
use reco_base::{digits, number};
use reco_core::index::{Interner, Tag};

/// The most entries that are cut from a list at a time.
pub const LONGEST_RUN: usize = 32;

/// Up to [`LONGEST_RUN`] consecutive entries of a list. Their ids are looked up afterwards, in a loop of their own, so
/// that the cache misses overlap.
pub struct PlainRun<'a> {
    ids: [&'a [u8]; LONGEST_RUN],
    tags: [Tag; LONGEST_RUN],
    scores: [f64; LONGEST_RUN],
    id_count: usize,
    score_count: usize,
}

/// One entry that has been cut from a list.
struct PlainEntry<'a> {
    id: &'a [u8],
    tag: Tag,
    score: Option<f64>,
    /// The text after the entry and its separator.
    rest: &'a [u8],
}

impl<'a> PlainRun<'a> {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            ids: [&[]; LONGEST_RUN],
            tags: [Tag::default(); LONGEST_RUN],
            scores: [0.0; LONGEST_RUN],
            id_count: 0,
            score_count: 0,
        }
    }

    /// Fills this run with the first entries of `rest`, and gives the text that follows them. `separator` stands between
    /// entries, and `mark` between an id and its score. Gives `None` if a score is not a finite number.
    #[inline(always)]
    pub fn cut_from(
        &mut self,
        mut rest: &'a [u8],
        separator: u8,
        mark: u8,
        interner: &Interner,
    ) -> Option<&'a [u8]> {
        let (mut id_count, mut score_count) = (0, 0);
        while id_count < LONGEST_RUN && !rest.is_empty() {
            let entry = match common_entry(rest, separator, mark) {
                Some(entry) => entry,
                None => any_entry(rest, separator, mark, interner)?,
            };
            interner.warm(entry.tag);
            (self.ids[id_count], self.tags[id_count]) = (entry.id, entry.tag);
            id_count += 1;
            if let Some(score) = entry.score {
                self.scores[score_count] = score;
                score_count += 1;
            }
            rest = entry.rest;
        }
        (self.id_count, self.score_count) = (id_count, score_count);
        Some(rest)
    }

    /// The entries' ids, each with its tag.
    #[inline(always)]
    pub fn ids(&self) -> impl Iterator<Item = (&'a [u8], Tag)> {
        self.ids.iter().copied().zip(self.tags.iter().copied()).take(self.id_count)
    }

    pub fn scores(&self) -> &[f64] {
        &self.scores[..self.score_count]
    }
}

/// Cuts an entry of the commonest form from the start of `text`: an integer of up to seven digits, alone or with a score
/// of `0.` and up to seven decimals. Each number is read as one word. Gives `None` for any other entry, and near the end
/// of the text.
#[inline(always)]
fn common_entry(text: &[u8], separator: u8, mark: u8) -> Option<PlainEntry<'_>> {
    const LONGEST: usize = "1234567:0.1234567,".len();
    let window = text.first_chunk::<LONGEST>()?;
    let digits_at = |at: usize| {
        let word = u64::from_le_bytes(*window[at..].first_chunk()?);
        let count @ 1..8 = digits::count_in_word(word) else { return None };
        Some((digits::value_in_word(word, count), count))
    };
    let (value, id_len) = digits_at(0).filter(|_| window[0] != b'0')?;
    let (id, tag) = (&window[..id_len], Tag::of_integer(value));
    if window[id_len] == separator {
        return Some(PlainEntry { id, tag, score: None, rest: &text[id_len + 1..] });
    }
    if window[id_len..][..3] != [mark, b'0', b'.'] {
        return None;
    }
    let (fraction, decimals) = digits_at(id_len + 3)?;
    let end = id_len + 3 + decimals;
    let score = Some(fraction as i64 as f64 / number::POWERS_OF_TEN[decimals]);
    (window[end] == separator).then(|| PlainEntry { id, tag, score, rest: &text[end + 1..] })
}

/// Cuts an entry of any form from the start of `text`. Gives `None` if its score is not a finite number.
#[inline(always)]
fn any_entry<'a>(text: &'a [u8], separator: u8, mark: u8, interner: &Interner) -> Option<PlainEntry<'a>> {
    let (id, mut rest) = text.split_at(len_before(mark, separator, text));
    let mut score = None;
    if let Some(after_mark) = rest.strip_prefix(&[mark]) {
        let (value, len) = plain_score(after_mark, separator)?;
        (score, rest) = (Some(value), &after_mark[len..]);
    }
    Some(PlainEntry { id, tag: interner.tag(id), score, rest: rest.get(1..).unwrap_or_default() })
}

/// Reads the score that starts `rest` and ends at the next separator. Gives it with the length of its text, or `None`
/// if it is not a finite number.
#[inline(always)]
fn plain_score(rest: &[u8], separator: u8) -> Option<(f64, usize)> {
    if let Some((value, len)) = number::leading_decimal(rest)
        && rest.get(len).is_none_or(|&next| next == separator)
    {
        return Some((value, len));
    }
    let len = memchr::memchr(separator, rest).unwrap_or(rest.len());
    let value = number::parse(&rest[..len])?;
    if value.is_finite() { Some((value, len)) } else { None }
}
