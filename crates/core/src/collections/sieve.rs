//! Tells with one read of memory that a hash is not in a set. It is a Bloom filter whose two bits for each hash lie in
//! one word.

/// A set of hashes that may answer yes for one that it lacks, but never no for one that it has. Nothing can be removed.
#[derive(Clone, Default)]
pub struct Sieve {
    words: Box<[u64]>,
}

impl Sieve {
    /// An empty sieve of at least this many bits, or of none for 0. With 16 bits for each hash it errs once in 60
    /// times, and with 64 once in 600.
    pub fn of_bits(bits: usize) -> Self {
        let words = if bits == 0 { 0 } else { bits.div_ceil(64).next_power_of_two() };
        Self { words: vec![0; words].into() }
    }

    #[inline]
    pub fn bits(&self) -> usize {
        64 * self.words.len()
    }

    /// The high bits of a hash choose its word, and the lowest twelve its two bits there.
    #[inline(always)]
    fn index_of(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.words.len() as u64) >> 32) as usize
    }

    /// Adds a hash, unless the sieve has no bits.
    pub fn add(&mut self, hash: u32) {
        let index = self.index_of(hash);
        if let Some(word) = self.words.get_mut(index) {
            *word |= 1 << (hash % 64) | 1 << (hash / 64 % 64);
        }
    }

    #[inline(always)]
    pub fn may_have(&self, hash: u32) -> bool {
        self.words
            .get(self.index_of(hash))
            .is_some_and(|word| (word >> (hash % 64)) & (word >> (hash / 64 % 64)) & 1 == 1)
    }
}
