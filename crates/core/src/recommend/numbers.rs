//! Numbers the distinct ids of one blend, in the order in which they are first read.

use super::long_ids::LongIds;
use crate::list::QuickId;
use ahash::RandomState;

/// The number of an item within one blend. Numbers count from 0, so a lower one was read earlier.
pub type ItemNumber = u32;

/// An id in eight bytes. An id of 1 to 7 bytes is there itself, with its length in the last byte. For any other id the
/// last byte is 0, and the word is the id's place in [`LongIds`].
#[derive(Clone, Copy, PartialEq)]
struct Word([u8; 8]);

impl Word {
    #[inline]
    fn id<'a>(&'a self, long: &'a LongIds) -> &'a [u8] {
        match self.0[7] {
            0 => long.get(u64::from_le_bytes(self.0) as usize),
            len => &self.0[..len.into()],
        }
    }

    #[inline(always)]
    fn hash(self, hasher: &RandomState) -> u32 {
        hasher.hash_one(u64::from_le_bytes(self.0)) as u32
    }
}

/// The distinct ids of one blend, which can be found by their text or by their number.
pub struct ItemNumbers {
    /// The id of each item, by the item's number.
    words: Vec<Word>,
    /// A hash table with linear probing. Each bucket holds an item's number plus 1, or 0 if it is free. Most ids that
    /// a blend reads are new, which suits this table: with `hashbrown::HashTable`, a blend of 40 lists takes 14%
    /// longer.
    buckets: Vec<u32>,
    long: LongIds,
    hasher: RandomState,
}

/// Makes empty buckets, at least four for each item, because a sparse table is quicker to search.
fn buckets_for(items: usize) -> Vec<u32> {
    vec![0; (4 * items).next_power_of_two()]
}

/// Searches the hash table for a word. Gives the word's item number or, as the error, the free bucket where it belongs.
#[inline(always)]
fn search(buckets: &[u32], words: &[Word], word: Word, hash: u32) -> Result<ItemNumber, usize> {
    let mut at = hash as usize;
    loop {
        at &= buckets.len() - 1;
        let Some(number) = buckets[at].checked_sub(1) else { return Err(at) };
        if words[number as usize] == word {
            return Ok(number);
        }
        at += 1;
    }
}

impl ItemNumbers {
    pub fn with_room_for(items: usize) -> Self {
        Self {
            words: Vec::with_capacity(items),
            buckets: buckets_for(items),
            long: LongIds::default(),
            hasher: RandomState::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    pub fn id(&self, item: ItemNumber) -> &[u8] {
        self.words[item as usize].id(&self.long)
    }

    pub fn has(&self, id: &[u8]) -> bool {
        match QuickId::new(id) {
            QuickId::Short(word) => {
                let word = Word(word.to_le_bytes());
                search(&self.buckets, &self.words, word, word.hash(&self.hasher)).is_ok()
            }
            QuickId::Long(id) => self.long.has(id),
        }
    }

    #[inline(always)]
    fn word_of(&mut self, id: QuickId) -> Word {
        let word = match id {
            QuickId::Short(word) => word,
            QuickId::Long(id) => self.long.place_of(id, self.words.capacity()).into(),
        };
        Word(word.to_le_bytes())
    }

    /// Gives an id's number. A new id gets the next one.
    #[inline(always)]
    pub fn number_of(&mut self, id: QuickId) -> ItemNumber {
        self.make_room_for(1);
        let word = self.word_of(id);
        search(&self.buckets, &self.words, word, word.hash(&self.hasher)).unwrap_or_else(|free| {
            self.words.push(word);
            self.buckets[free] = self.words.len() as u32;
            self.buckets[free] - 1
        })
    }

    /// Fills `numbers` with the number of each id, more quickly than calls of [`Self::number_of`] would. `numbers` must
    /// be as long as `ids`.
    #[inline(always)]
    pub fn number_each(&mut self, ids: &[QuickId], numbers: &mut [ItemNumber]) {
        let start = self.len();
        self.make_room_for(ids.len());
        // All the words are stored first, with their hashes in `numbers`, so that no search has to wait for a hash.
        self.words.resize(start + ids.len(), Word([0; 8]));
        for (at, (&id, hash)) in (start..).zip(ids.iter().zip(&mut *numbers)) {
            let word = self.word_of(id);
            (self.words[at], *hash) = (word, word.hash(&self.hasher));
        }
        let (buckets, words, mut count) = (&mut self.buckets[..], &mut self.words[..], start);
        for (at, number) in (start..).zip(numbers) {
            let word = words[at];
            *number = search(buckets, words, word, *number).unwrap_or_else(|free| {
                words[count] = word;
                count += 1;
                buckets[free] = count as u32;
                count as u32 - 1
            });
        }
        self.words.truncate(count);
    }

    #[inline(always)]
    fn make_room_for(&mut self, more: usize) {
        if (self.len() + more) * 2 > self.buckets.len() {
            self.grow_for(self.len() + more);
        }
    }

    #[cold]
    fn grow_for(&mut self, items: usize) {
        self.buckets = buckets_for(items);
        for (number, &word) in self.words.iter().enumerate() {
            if let Err(free) = search(&self.buckets, &self.words, word, word.hash(&self.hasher)) {
                self.buckets[free] = number as u32 + 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashMap;

    #[test]
    fn random_ids_are_numbered_in_the_order_in_which_they_first_come() {
        for mut rng in crate::random::rounds(50) {
            let (mut numbers, mut expected) = (ItemNumbers::with_room_for(16), HashMap::new());
            let distinct = rng.usize(1..1000);
            for _ in 0..50 {
                let len = rng.usize(1..40);
                // The ids are a mix of empty, short and long ones.
                let mut id = || rng.usize(..distinct).to_string().repeat(rng.usize(..6)).into_bytes();
                let ids: Vec<_> = (0..len).map(|_| id()).collect();
                assert!(ids.iter().all(|id| numbers.has(id) == expected.contains_key(id)));

                let quick: Vec<_> = ids.iter().map(|id| QuickId::new(id)).collect();
                let mut given = vec![numbers.number_of(quick[0]); len];
                numbers.number_each(&quick[1..], &mut given[1..]);
                for (id, number) in ids.iter().zip(given) {
                    let next = expected.len() as ItemNumber;
                    assert_eq!(number, *expected.entry(id.clone()).or_insert(next));
                    assert_eq!(numbers.id(number), id);
                }
                assert_eq!(numbers.len(), expected.len());
            }
        }
    }
}
