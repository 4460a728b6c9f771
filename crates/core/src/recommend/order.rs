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

/// Most pages need no more than this many.
const FIRST_BATCH: usize = 16;

/// Yields the places of scores, by falling score and then by rising place.
pub struct BestFirst {
    scores: Vec<f64>,
    /// Of the first batch, and once that is used up, of all.
    keys: Vec<u128>,
    sorted: usize,
    next: usize,
}

impl BestFirst {
    pub fn new(scores: Vec<f64>) -> Self {
        let keys = first_batch(&scores);
        Self { scores, sorted: keys.len(), keys, next: 0 }
    }

    pub fn score(&self, place: usize) -> f64 {
        self.scores[place]
    }

    /// For a reader that is about to take this many, which are then sorted in one go.
    #[inline]
    pub fn sort_ahead(&mut self, count: usize) {
        let wanted = self.next.saturating_add(count).min(self.scores.len());
        if wanted > self.sorted {
            self.sort_more(wanted - self.sorted);
        }
    }

    fn sort_more(&mut self, least: usize) {
        if self.keys.len() < self.scores.len() {
            let last = self.keys[self.sorted - 1];
            let keys = self.scores.iter().enumerate().map(|(place, &score)| sort_key(place, score));
            self.keys.reserve(self.scores.len());
            self.keys.extend(keys.filter(|&key| key > last));
        }
        let rest = &mut self.keys[self.sorted..];
        let more = least.max(3 * self.sorted).min(rest.len());
        bring_least_to_front(rest, more);
        rest[..more].sort_unstable();
        self.sorted += more;
    }
}

/// The keys of the best few, in order. Each of `FIRST_BATCH` lanes of the scores has its best, so at least that
/// many reach the least of those. Most of the others are below it, and need no key.
fn first_batch(scores: &[f64]) -> Vec<u128> {
    let mut bests = [f64::NEG_INFINITY; FIRST_BATCH];
    for chunk in scores.as_chunks::<FIRST_BATCH>().0 {
        for (best, &score) in bests.iter_mut().zip(chunk) {
            *best = if score > *best { score } else { *best };
        }
    }
    let bound = bests.into_iter().fold(f64::INFINITY, f64::min);
    let mut keys = Vec::with_capacity(8 * FIRST_BATCH);
    for (place, &score) in scores.iter().enumerate() {
        if score >= bound {
            keys.push(sort_key(place, score));
        }
    }
    bring_least_to_front(&mut keys, FIRST_BATCH);
    keys.truncate(FIRST_BATCH);
    keys.sort_unstable();
    keys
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
        self.sort_ahead(1);
        let key = *self.keys.get(self.next)?;
        self.next += 1;
        Some(key as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn random_scores_come_in_the_order_of_a_stable_sort() {
        for mut rng in crate::random::rounds(300) {
            let (len, distinct) = (rng.usize(..200), rng.i32(1..100));
            let mut score =
                || if rng.u8(..20) == 0 { f64::NEG_INFINITY } else { rng.i32(-1..distinct).into() };
            let scores: Vec<f64> = (0..len).map(|_| score()).collect();
            let mut expected: Vec<_> = (0..len).collect();
            expected.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
            let mut order = BestFirst::new(scores);
            order.sort_ahead(rng.usize(..100));
            assert!(order.eq(expected));
        }
    }
}
