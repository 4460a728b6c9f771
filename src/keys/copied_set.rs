//! Copies the members of a Redis set, so that they can be probed without a command for each.

use hashbrown::HashTable;
use reco_server::SharedKey;
use std::ops::Range;

/// A copy of the members of a Redis set. It takes two allocations, however many members there are.
pub struct CopiedSet {
    /// All the members, one after another.
    bytes: Vec<u8>,
    /// A hash table from a member to where it is in `bytes`.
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
