//! A sort that does only as much work as its reader asks for.

use reco_base::number;

/// A NaN, as from infinity times 0, counts as 0.
#[inline]
pub fn or_zero(value: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value }
}

/// The score's bits, inverted so that the best is the least, and then the number. The score is never NaN.
#[inline]
pub fn sort_key(number: usize, score: f64) -> u128 {
    u128::from(!number::to_word(score)) << 64 | number as u128
}

/// Yields numbers by falling score, and equal scores by rising number.
pub struct BestFirst {
    keys: Vec<u128>,
    sorted: usize,
    next: usize,
}

impl BestFirst {
    pub fn new(scored: impl Iterator<Item = (usize, f64)>) -> Self {
        Self { keys: scored.map(|(number, score)| sort_key(number, score)).collect(), sorted: 0, next: 0 }
    }
}

/// `select_nth_unstable`, faster for a few of many: most keys are only compared with a bound.
fn bring_least_to_front(keys: &mut [u128], count: usize) {
    let (mut kept, mut bound) = (0, u128::MAX);
    for at in 0..keys.len() {
        if keys[at] < bound {
            keys.swap(kept, at);
            kept += 1;
            if kept == 3 * count {
                let (_, &mut first_left_out, _) = keys[..kept].select_nth_unstable(count);
                bound = first_left_out;
                kept = count;
            }
        }
    }
    if count < kept {
        keys[..kept].select_nth_unstable(count);
    }
}

impl Iterator for BestFirst {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        if self.next == self.sorted {
            let rest = &mut self.keys[self.sorted..];
            let more = (3 * self.sorted).max(16).min(rest.len());
            bring_least_to_front(rest, more);
            rest[..more].sort_unstable();
            self.sorted += more;
        }
        let key = *self.keys.get(self.next)?;
        self.next += 1;
        Some(key as usize)
    }
}
