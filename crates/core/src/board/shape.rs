//! Describes a board's sort keys to the code that keeps entries in order, which needs none of the other settings.

use std::cmp::Ordering;

/// The size of a board's sort keys, and the direction in which names order entries whose keys are equal.
#[derive(Clone, Copy)]
pub struct Shape {
    /// The number of words in a sort key.
    width: u8,
    /// How many of a key's first words hold the score. A word after them is the sequence number of `TIES FIRST`.
    score_width: u8,
    /// Whether entries with equal keys are in descending order of their names, as `ZREVRANGE` has them.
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

    /// Returns the sort key with index `at`, from keys that lie end to end.
    #[inline]
    pub fn key_at(self, keys: &[u64], at: usize) -> &[u64] {
        &keys[at * self.width()..][..self.width()]
    }

    /// Returns true if two sort keys hold the same score, whatever their sequence numbers.
    #[inline]
    pub fn are_tied(self, one: &[u64], other: &[u64]) -> bool {
        one.iter().take(self.score_width.into()).eq(&other[..self.score_width.into()])
    }

    /// Compares the names of two members whose sort keys are equal. `Less` means that `one` ranks ahead.
    #[inline]
    pub fn order_of_names(self, one: &[u8], other: &[u8]) -> Ordering {
        if self.names_fall { other.cmp(one) } else { one.cmp(other) }
    }
}
