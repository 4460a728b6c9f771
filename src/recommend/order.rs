//! A sort that does only as much work as its reader asks for.

/// Yields numbers by falling score, and equal scores by rising number.
pub struct BestFirst {
    /// The score's bits, inverted so that the best is the least, and then the number.
    keys: Vec<u128>,
    sorted: usize,
    next: usize,
}

impl BestFirst {
    /// Scores are never NaN.
    pub fn new(scored: impl Iterator<Item = (usize, f64)>) -> Self {
        let key =
            |(number, score): (usize, f64)| u128::from(!crate::number::to_word(score)) << 64 | number as u128;
        Self { keys: scored.map(key).collect(), sorted: 0, next: 0 }
    }
}

impl Iterator for BestFirst {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        if self.next == self.sorted {
            let rest = &mut self.keys[self.sorted..];
            let more = (3 * self.sorted).max(32).min(rest.len());
            if more < rest.len() {
                rest.select_nth_unstable(more);
            }
            rest[..more].sort_unstable();
            self.sorted += more;
        }
        let key = *self.keys.get(self.next)?;
        self.next += 1;
        Some(key as usize)
    }
}
