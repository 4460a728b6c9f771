//! A copy of a Redis set's members, in two allocations.

use hashbrown::HashTable;
use reco_server::SharedKey;
use std::ops::Range;

pub struct CopiedSet {
    bytes: Vec<u8>,
    places: HashTable<Range<usize>>,
    hasher: ahash::RandomState,
}

impl CopiedSet {
    pub fn of(key: &SharedKey) -> Self {
        const USUAL_BYTES: usize = 16;
        let mut bytes = Vec::with_capacity(USUAL_BYTES * key.len());
        let mut places = HashTable::with_capacity(key.len());
        let hasher = ahash::RandomState::new();
        let mut add = |member: &[u8]| {
            let place = bytes.len()..bytes.len() + member.len();
            bytes.extend_from_slice(member);
            places.insert_unique(hasher.hash_one(member), place, |place| {
                hasher.hash_one(&bytes[place.clone()])
            });
        };
        key.each_name(&mut add);
        Self { bytes, places, hasher }
    }

    pub fn contains(&self, id: &[u8]) -> bool {
        self.places.find(self.hasher.hash_one(id), |place| self.bytes[place.clone()] == *id).is_some()
    }
}
