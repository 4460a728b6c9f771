//! Numbers the distinct ids of one call, in the order in which they were first read.

use crate::list::QuickId;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use std::hash::BuildHasher;

pub type ItemNumber = u32;

/// A short id itself, or for a long one its place in `long`, with a length byte of 0.
#[derive(Clone, Copy, PartialEq)]
struct Word([u8; 8]);

impl Word {
    #[inline]
    fn id<'a>(&'a self, long: &'a [Box<[u8]>]) -> &'a [u8] {
        match self.0[7] {
            0 => &long[u64::from_le_bytes(self.0) as usize],
            len => &self.0[..len.into()],
        }
    }

    #[inline(always)]
    fn hash(self, hasher: &RandomState) -> u32 {
        hasher.hash_one(u64::from_le_bytes(self.0)) as u32
    }
}

pub struct ItemNumbers {
    words: Vec<Word>,
    /// Linear probing. Each has an item's number plus 1, or 0. Most ids are new, and with
    /// `hashbrown::HashTable` a blend takes a tenth longer.
    buckets: Vec<u32>,
    long: Vec<Box<[u8]>>,
    long_words: HashTable<Word>,
    /// One multiplication for a word, where `ahash` has two.
    hasher: RandomState,
}

/// The word's number, or else the free bucket where it belongs.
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
            // A sparse table is quicker to search.
            buckets: vec![0; (4 * items).next_power_of_two()],
            long: Vec::new(),
            long_words: HashTable::new(),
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
        let word = match QuickId::new(id) {
            QuickId::Short(word) => Some(Word(word.to_le_bytes())),
            QuickId::Long(id) => {
                self.long_words.find(self.hasher.hash_one(id), |word| word.id(&self.long) == id).copied()
            }
        };
        word.is_some_and(|word| search(&self.buckets, &self.words, word, word.hash(&self.hasher)).is_ok())
    }

    #[inline(always)]
    fn word_of(&mut self, id: QuickId) -> Word {
        match id {
            QuickId::Short(word) => Word(word.to_le_bytes()),
            QuickId::Long(id) => self.word_of_long(id),
        }
    }

    fn word_of_long(&mut self, id: &[u8]) -> Word {
        let Self { long, long_words, hasher, .. } = self;
        let entry = long_words.entry(
            hasher.hash_one(id),
            |word| word.id(long) == id,
            |word| hasher.hash_one(word.id(long)),
        );
        let entry = entry.or_insert_with(|| {
            long.push(id.into());
            Word((long.len() as u64 - 1).to_le_bytes())
        });
        *entry.get()
    }

    pub fn number_of(&mut self, id: QuickId) -> ItemNumber {
        let mut number = [0];
        self.number_each(&[id], &mut number);
        number[0]
    }

    /// Fills `numbers`, which is as long as `ids`. A new id gets the next number.
    #[inline(always)]
    pub fn number_each(&mut self, ids: &[QuickId], numbers: &mut [ItemNumber]) {
        let start = self.len();
        if (start + ids.len()) * 2 > self.buckets.len() {
            self.grow_for(start + ids.len());
        }
        // With all words and hashes in place, one search need not wait for the last.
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

    #[cold]
    fn grow_for(&mut self, items: usize) {
        self.buckets = vec![0; (4 * items).next_power_of_two()];
        for (number, &word) in self.words.iter().enumerate() {
            if let Err(free) = search(&self.buckets, &self.words, word, word.hash(&self.hasher)) {
                self.buckets[free] = number as u32 + 1;
            }
        }
    }
}
