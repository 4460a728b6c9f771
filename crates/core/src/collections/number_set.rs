//! A bit set.

/// A set of numbers, which takes one bit for every number up to the highest that it has ever held.
#[derive(Clone, Default)]
pub struct NumberSet {
    words: Vec<u64>,
}

fn word_and_bit(number: u32) -> (usize, u64) {
    (number as usize / 64, 1 << (number % 64))
}

impl NumberSet {
    #[inline]
    pub fn contains(&self, number: u32) -> bool {
        let (word, bit) = word_and_bit(number);
        self.words.get(word).is_some_and(|word| word & bit != 0)
    }

    /// True if no number was ever inserted. A set whose numbers have all been removed is not unused.
    pub fn is_unused(&self) -> bool {
        self.words.is_empty()
    }

    pub fn insert(&mut self, number: u32) {
        let (word, bit) = word_and_bit(number);
        if word >= self.words.len() {
            self.words.resize(word + 1, 0);
        }
        self.words[word] |= bit;
    }

    pub fn remove(&mut self, number: u32) {
        let (word, bit) = word_and_bit(number);
        if let Some(word) = self.words.get_mut(word) {
            *word &= !bit;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn random_edits_leave_it_equal_to_a_tree_set() {
        for mut rng in crate::random::rounds(5) {
            let (mut set, mut oracle) = (NumberSet::default(), BTreeSet::new());
            for _ in 0..500 {
                let number = rng.u32(..200);
                if rng.bool() {
                    set.insert(number);
                    oracle.insert(number);
                } else {
                    set.remove(number);
                    oracle.remove(&number);
                }
                assert!((0..300).filter(|&number| set.contains(number)).eq(oracle.iter().copied()));
            }
        }
    }
}
