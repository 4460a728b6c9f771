//! Stores the ids of one blend that cannot be packed into a word, because they have over seven bytes or none.

use hashbrown::HashTable;
use std::ops::Range;

/// A set of distinct ids, each at a *place* that counts from 0 in the order in which they were added.
#[derive(Default)]
pub struct LongIds {
    /// The bytes of all the ids, one after another.
    text: Vec<u8>,
    /// Where each id is in `text`, by the id's place.
    ranges: Vec<Range<usize>>,
    /// A hash table from an id to its place.
    places: HashTable<u32>,
    hasher: ahash::RandomState,
}

impl LongIds {
    pub fn get(&self, place: usize) -> &[u8] {
        &self.text[self.ranges[place].clone()]
    }

    pub fn has(&self, id: &[u8]) -> bool {
        self.places.find(self.hasher.hash_one(id), |&place| self.get(place as usize) == id).is_some()
    }

    /// Gives an id's place, and first adds the id if it is new. The first id reserves memory for `likely` ids, since a
    /// shop with one long id usually has only long ones.
    pub fn place_of(&mut self, id: &[u8], likely: usize) -> u32 {
        const USUAL_LEN: usize = 16;
        let Self { text, ranges, places, hasher } = self;
        if ranges.is_empty() {
            *places = HashTable::with_capacity(likely);
            ranges.reserve(likely);
            text.reserve(likely * USUAL_LEN);
        }
        let id_at = |&place: &u32| &text[ranges[place as usize].clone()];
        let entry = places.entry(
            hasher.hash_one(id),
            |place| id_at(place) == id,
            |place| hasher.hash_one(id_at(place)),
        );
        let entry = entry.or_insert_with(|| {
            ranges.push(text.len()..text.len() + id.len());
            text.extend_from_slice(id);
            ranges.len() as u32 - 1
        });
        *entry.get()
    }
}
