//! Sorts scores lazily, from the best down and only as far as a reader asks. A page needs few of a blend's candidates.

use reco_base::number;

/// Gives the value, or 0 if it is NaN, as infinity times 0 is.
#[inline]
pub fn or_zero(value: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value }
}

/// Packs a score and a number into one integer that sorts by falling score, and then by rising number. The number is in
/// the low 64 bits. The score must not be NaN.
#[inline]
pub fn sort_key(number: usize, score: f64) -> u128 {
    u128::from(!number::to_word(score)) << 64 | number as u128
}

/// How many of the best scores are sorted at the start. Most pages need no more.
const FIRST_BATCH: usize = 16;

/// An iterator over the positions in a list of scores, with the highest score first. Equal scores come in the order of
/// their positions.
pub struct BestFirst {
    scores: Vec<f64>,
    /// The sort keys of the first batch of scores. Once a reader needs more, the keys of all the others are added.
    keys: Vec<u128>,
    /// How many keys at the start of `keys` are in their final order.
    sorted: usize,
    /// How many positions have been given so far.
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

    /// Sorts the next `count` scores in one go, for a reader that is about to take that many.
    #[inline]
    pub fn sort_ahead(&mut self, count: usize) {
        let wanted = self.next.saturating_add(count).min(self.scores.len());
        if wanted > self.sorted {
            self.sort_more(wanted - self.sorted);
        }
    }

    /// Puts at least `least` more keys in their final order. It quadruples the sorted part if that is more, so that a
    /// long read needs few rounds.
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

/// Gives the sort keys of the `FIRST_BATCH` best scores, in order.
///
/// It deals the scores into `FIRST_BATCH` lanes, and takes the best of each. At least `FIRST_BATCH` scores reach the
/// lowest of those bests, so no score below it can be in the batch. That spares most scores the making of a key.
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

/// Moves the `count` least keys to the front, in any order. For a few out of many this is faster than
/// `select_nth_unstable`, because most keys are only compared with one bound.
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
