//! The short path for the usual list, such as `101:0.9,102:0.85`, which it cuts up in one tight loop. Any other list
//! is left to the general parser. Without this path, reading a file of such lists takes 42% more processor time.

use crate::value::len_before;
use reco_base::number;

/// The most entries that are cut from a list at a time.
pub const LONGEST_RUN: usize = 32;

/// Up to [`LONGEST_RUN`] consecutive entries of a list. Each later step handles them all in a loop of its own, so
/// that their cache misses overlap.
pub struct PlainRun<'a> {
    ids: [&'a [u8]; LONGEST_RUN],
    scores: [f64; LONGEST_RUN],
    id_count: usize,
    score_count: usize,
}

impl<'a> PlainRun<'a> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { ids: [&[]; LONGEST_RUN], scores: [0.0; LONGEST_RUN], id_count: 0, score_count: 0 }
    }

    /// Fills this run with the first entries of `rest`, and gives the text that follows them. `separator` stands between
    /// entries, and `mark` between an id and its score. Gives `None` if a score is not a finite number.
    #[inline(always)]
    pub fn cut_from(&mut self, mut rest: &'a [u8], separator: u8, mark: u8) -> Option<&'a [u8]> {
        let (mut id_count, mut score_count) = (0, 0);
        while id_count < LONGEST_RUN && !rest.is_empty() {
            (self.ids[id_count], rest) = rest.split_at(len_before(mark, separator, rest));
            id_count += 1;
            if let Some((&next, score)) = rest.split_first()
                && next == mark
            {
                let (value, len) = plain_score(score, separator)?;
                self.scores[score_count] = value;
                score_count += 1;
                rest = &score[len..];
            }
            rest = rest.get(1..).unwrap_or_default();
        }
        (self.id_count, self.score_count) = (id_count, score_count);
        Some(rest)
    }

    pub fn ids(&self) -> &[&'a [u8]] {
        &self.ids[..self.id_count]
    }

    pub fn scores(&self) -> &[f64] {
        &self.scores[..self.score_count]
    }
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
