//! What orders a board's entries: their sort keys, and then their names.

use std::cmp::Ordering;

#[derive(Clone, Copy)]
pub struct Shape {
    /// Words in a key, and how many of them are the score.
    width: u8,
    score_width: u8,
    names_fall: bool,
}

impl Shape {
    pub fn new(score_width: usize, has_sequence: bool, names_fall: bool) -> Self {
        Self { width: score_width as u8 + u8::from(has_sequence), score_width: score_width as u8, names_fall }
    }

    #[inline]
    pub fn width(self) -> usize {
        self.width.into()
    }

    /// One of several keys that lie end to end.
    #[inline]
    pub fn key_at(self, keys: &[u64], at: usize) -> &[u64] {
        &keys[at * self.width()..][..self.width()]
    }

    #[inline]
    pub fn are_tied(self, one: &[u64], other: &[u64]) -> bool {
        one.iter().take(self.score_width.into()).eq(&other[..self.score_width.into()])
    }

    #[inline]
    pub fn order_of_names(self, one: &[u8], other: &[u8]) -> Ordering {
        if self.names_fall { other.cmp(one) } else { one.cmp(other) }
    }
}
