//! Copies the members of a Redis set, so that they can be probed without a command for each.

use hashbrown::HashTable;
use reco_core::list::IdList;

/// A copy of the members of a Redis set. It takes three allocations, however many members there are.
pub struct CopiedSet {
    members: IdList,
    /// A hash table from a member to its place in `members`.
    places: HashTable<usize>,
    hasher: ahash::RandomState,
}

impl CopiedSet {
    pub fn of(members: IdList) -> Self {
        let mut places = HashTable::with_capacity(members.len());
        let hasher = ahash::RandomState::new();
        let hash_at = |&place: &usize| hasher.hash_one(members.get(place));
        for place in 0..members.len() {
            places.insert_unique(hash_at(&place), place, hash_at);
        }
        Self { members, places, hasher }
    }

    pub fn contains(&self, id: &[u8]) -> bool {
        self.places.find(self.hasher.hash_one(id), |&place| self.members.get(place) == id).is_some()
    }
}
