//! Gives each distinct id of a file its dictionary number, while a table is being built.
//!
//! Most of the time that parsing takes goes to the cache misses of these look-ups. So this file has a flat hash table
//! of its own, in which a look-up is one miss, and the look-ups of a whole row can be prefetched. With
//! `hashbrown::HashTable`, a file of 300,000 distinct ids takes 45% longer to read.
//!
//! Most shops number their items and users without large gaps. Such ids move from the hash table to an array that is
//! indexed by the id's value, which is several times smaller still.

use super::dictionary::Dictionary;
use crate::budget::rounded_up;
use crate::host::give_way;
use crate::list::{short_integer, short_word};
use reco_base::error::{Result, fail};
use reco_base::prefetch::prefetch;

/// The 64-bit key under which the interner looks an id up. It is one of three things:
///
/// - the id's value, for a positive integer of up to seven digits;
/// - the id's bytes and length, for any other id of up to seven bytes;
/// - a hash with its top bit set, for a longer id.
///
/// The three ranges do not overlap. No id has the tag 0, which marks a free bucket.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Tag(u64);

/// The bit that marks a [`Tag`] as the hash of an id of more than seven bytes. Only such a tag can belong to more than
/// one id.
const HASHED: u64 = 1 << 63;
/// The tags below this are the values of integer ids.
const INTEGERS_END: u64 = 10_000_000;
/// The most places that the array may have for each id in it. At this density the array takes no more memory than the
/// buckets of those ids would.
const MOST_PLACES_FOR_AN_ID: usize = 8;
/// Marks a place in the array whose id has not been seen.
const ABSENT: u32 = u32::MAX;

impl Tag {
    /// The tag of an id that is this integer, spelled with one to seven digits of which the first is not 0.
    #[inline]
    pub fn of_integer(value: u64) -> Self {
        Self(value)
    }

    /// The tag of a short id, from the word that [`short_word`] has packed it into.
    #[inline]
    pub(super) fn of_short(word: u64) -> Self {
        Self(short_integer(word).unwrap_or(word))
    }
}

/// One bucket of the hash table: an id's tag and its dictionary number, in twelve bytes.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Bucket {
    tag: u64,
    number: u32,
}

/// A dictionary that is being built, and that can also find an id's number from its text.
pub struct Interner {
    pub(super) dictionary: Dictionary,
    /// The dictionary number of each integer id, indexed by the id's value. An id whose tag is too large to be an index
    /// here is in `buckets`.
    by_value: Vec<u32>,
    /// A hash table with linear probing. Its length is a power of two, and at most half of its buckets are taken.
    buckets: Vec<Bucket>,
    taken_buckets: usize,
    hasher: ahash::RandomState,
}

impl Default for Interner {
    fn default() -> Self {
        Self {
            dictionary: Dictionary::default(),
            by_value: Vec::new(),
            buckets: vec![Bucket::default(); 16],
            taken_buckets: 0,
            hasher: ahash::RandomState::new(),
        }
    }
}

impl Interner {
    #[inline]
    pub fn tag(&self, id: &[u8]) -> Tag {
        match short_word(id) {
            Some(word) => Tag::of_short(word),
            None => Tag(self.hasher.hash_one(id) | HASHED),
        }
    }

    /// The bucket at which the search for a tag starts.
    #[inline]
    fn home(&self, tag: u64) -> usize {
        self.hasher.hash_one(tag) as usize & (self.buckets.len() - 1)
    }

    /// Starts fetching into the processor's cache the memory that a look-up of this tag will read.
    #[inline(always)]
    pub fn warm(&self, Tag(tag): Tag) {
        if let Some(number) = self.by_value.get(tag as usize) {
            return prefetch(std::slice::from_ref(number));
        }
        let home = self.home(tag);
        prefetch(&self.buckets[home..=home]);
        prefetch(self.buckets.get(home + 2..=home + 2).unwrap_or_default());
    }

    /// Gives the dictionary number of an id, or `None` if the id is new. The tag must be the id's own.
    #[inline(always)]
    pub fn find(&self, Tag(tag): Tag, id: &[u8]) -> Option<u32> {
        if let Some(&number) = self.by_value.get(tag as usize) {
            return if number == ABSENT { None } else { Some(number) };
        }
        let is_id_itself = tag < HASHED;
        let mut at = self.home(tag);
        loop {
            let bucket = self.buckets[at];
            if bucket.tag == tag && (is_id_itself || self.dictionary.get(bucket.number as usize) == id) {
                return Some(bucket.number);
            }
            if bucket.tag == 0 {
                return None;
            }
            at = (at + 1) & (self.buckets.len() - 1);
        }
    }

    /// Gives the dictionary number of an id, and first adds the id to the dictionary if it is new.
    pub(super) fn intern(&mut self, tag: Tag, id: &[u8]) -> Result<u32> {
        if let Some(number) = self.find(tag, id) {
            return Ok(number);
        }
        let number = self.dictionary.len() as u32;
        if number == ABSENT {
            fail!("the file has more than {ABSENT} distinct ids");
        }
        self.dictionary.push(id);
        self.insert(Bucket { tag: tag.0, number });
        if self.taken_buckets * 2 > self.buckets.len() {
            self.grow();
        }
        Ok(number)
    }

    fn insert(&mut self, entry: Bucket) {
        if let Some(place) = self.by_value.get_mut(entry.tag as usize) {
            *place = entry.number;
            return;
        }
        let mut at = self.home(entry.tag);
        while self.buckets[at].tag != 0 {
            at = (at + 1) & (self.buckets.len() - 1);
        }
        self.buckets[at] = entry;
        self.taken_buckets += 1;
    }

    /// Makes room when half of the buckets are taken. If most ids in the buckets are integers, and an array that covers
    /// them would be dense enough, they move to the array. Otherwise the buckets double.
    fn grow(&mut self) {
        let integers =
            || self.buckets.iter().map(|bucket| bucket.tag).filter(|tag| (1..INTEGERS_END).contains(tag));
        let moving = integers().count();
        let in_array = self.dictionary.len() - self.taken_buckets;
        // The array gets a quarter more places than it needs, because ids often rise through a file.
        let len = (integers().max().unwrap_or(0) * 5 / 4 + 1).min(INTEGERS_END) as usize;
        let moves_to_array =
            moving * 2 > self.taken_buckets && len <= (in_array + moving) * MOST_PLACES_FOR_AN_ID;
        if moves_to_array {
            self.by_value.reserve_exact(len - self.by_value.len());
            self.by_value.resize(len, ABSENT);
        }
        let buckets = vec![Bucket::default(); self.buckets.len() * if moves_to_array { 1 } else { 2 }];
        self.taken_buckets = 0;
        for some in std::mem::replace(&mut self.buckets, buckets).chunks(1024) {
            give_way();
            some.iter().filter(|bucket| bucket.tag != 0).for_each(|&bucket| self.insert(bucket));
        }
    }

    /// An upper bound on the bytes that the interner allocates while it takes `ids` more ids. `long_bytes` is the total
    /// length of those among them that are longer than seven bytes.
    pub(super) fn most_growth(&self, ids: usize, long_bytes: usize) -> usize {
        let dictionary = self.dictionary.most_growth(ids, long_bytes);
        let needed_buckets = (self.taken_buckets + ids) * 2;
        if needed_buckets <= self.buckets.len() {
            return dictionary;
        }
        // While the buckets double for the last time, the old and the new ones are both in memory.
        let buckets = 2 * needed_buckets.next_power_of_two() - self.buckets.len();
        let places = ((self.dictionary.len() + ids) * MOST_PLACES_FOR_AN_ID).min(INTEGERS_END as usize);
        dictionary + buckets * size_of::<Bucket>() + rounded_up(places * size_of::<u32>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::rounds;
    use std::collections::HashMap;

    fn bytes_of(interner: &Interner) -> usize {
        interner.dictionary.bytes() + size_of_val(&interner.by_value[..]) + size_of_val(&interner.buckets[..])
    }

    #[test]
    fn random_ids_are_numbered_in_the_order_in_which_they_first_come() {
        for mut rng in rounds(40) {
            let (mut interner, mut expected) = (Interner::default(), HashMap::new());
            let (first, spread) = ([0, 9000, 9_990_000][rng.usize(..3)], [1, 3, 900][rng.usize(..3)]);
            let odd_share = [0, 5, 60][rng.usize(..3)];
            for step in 1..20_000 {
                let value = first + rng.usize(..step) * spread;
                let id = match rng.u8(..100) < odd_share {
                    true => format!("{}{value}", ["0", "-", "x", "a long one "][rng.usize(..4)]),
                    false => value.to_string(),
                };
                let tag = interner.tag(id.as_bytes());
                assert_eq!(interner.find(tag, id.as_bytes()), expected.get(&id).copied());
                let most_bytes = bytes_of(&interner) + interner.most_growth(1, id.len()).max(64);
                let number = interner.intern(tag, id.as_bytes()).unwrap();
                assert!(bytes_of(&interner) <= most_bytes);
                let next = expected.len() as u32;
                assert_eq!(number, *expected.entry(id).or_insert(next));
            }
            assert!(bytes_of(&interner) < 128 * expected.len());
        }
    }
}
