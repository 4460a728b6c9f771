//! The distinct ids of one call that do not fit in a word.

use hashbrown::HashTable;
use std::ops::Range;

#[derive(Default)]
pub struct LongIds {
    text: Vec<u8>,
    /// Of each id in `text`, by its place.
    ranges: Vec<Range<usize>>,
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

    /// A new id gets the next place. The first makes room for `likely` ids, since a shop's tend to be all long.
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
